import { listAt } from '../../../../client/fields.js';
import { counted } from '../../store/terminal.js';
import { fault, ok, type Finding } from '../finding.js';
import type { Installation } from '../installation.js';

/** Only its presence counts: kubeadm leaves it empty, and k3s sets it to `true`. */
const CONTROL_PLANE_LABEL = 'node-role.kubernetes.io/control-plane';

/** Which of the shipped deployments suits the cluster's nodes. */
export async function checkFit(installation: Installation): Promise<Finding[]> {
  const countNodes = async (query: Record<string, string>) =>
    listAt(await installation.get('/api/v1/nodes', query), 'items').length;
  const controlPlane = await countNodes({ labelSelector: CONTROL_PLANE_LABEL });
  const nodes = counted(controlPlane, 'control-plane node');
  if (controlPlane === 1) {
    return [ok(`${nodes}: a DaemonSet with level on the host`, 'kubectl apply -k artifacts/deployment')];
  }
  if (controlPlane > 1) {
    const install = 'create the Secret "database", then kubectl apply -k artifacts/variants/daemonset-postgres';
    return [ok(`${nodes}: a DaemonSet with PostgreSQL`, install)];
  }
  if ((await countNodes({ limit: '1' })) === 0) {
    return [fault('the cluster has no nodes, so no pod can run', 'add a node, then run doctor again')];
  }
  return [
    ok(
      'no control-plane nodes, as in a managed cluster: a one-pod StatefulSet with level on a volume claim, or a Deployment with PostgreSQL',
      'kubectl apply -k artifacts/variants/statefulset-level, or artifacts/variants/deployment-postgres',
    ),
  ];
}
