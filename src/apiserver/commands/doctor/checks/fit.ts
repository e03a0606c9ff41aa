import { listAt } from '../../../../client/fields.js';
import { CONTROL_PLANE_LABEL } from '../../job/place.js';
import { counted } from '../../terminal.js';
import { fault, ok, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';
import { clashingCrds } from './crds.js';

/** How to install the server on this cluster's nodes. */
export async function checkFit(installation: Installation): Promise<Finding[]> {
  const crds = await clashingCrds(installation);
  if (crds.length > 0) return crds;
  const countNodes = async (query: Record<string, string>) =>
    listAt(await installation.get('/api/v1/nodes', query), 'items').length;
  const controlPlane = await countNodes({ labelSelector: CONTROL_PLANE_LABEL });
  if (controlPlane === 0 && (await countNodes({ limit: '1' })) === 0) {
    return [fault('the cluster has no nodes, so no pod can run', 'add a node, then run doctor again')];
  }
  const nodes =
    controlPlane > 0 ? counted(controlPlane, 'control-plane node') : 'no control-plane nodes, as in a managed cluster';
  const advice = installation.api.installAdvice?.(controlPlane);
  return [advice ? ok(`${nodes}: ${advice.setup}`, advice.command) : ok(nodes, "apply the server's manifests")];
}
