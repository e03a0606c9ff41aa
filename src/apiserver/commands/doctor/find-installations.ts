import { hasCode } from '../../../client/api-error.js';
import { stringAt } from '../../../client/fields.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import type { ClusterClient } from '../../cluster/connect.js';
import { CRD_SERVER_NAME, findCrdServers, type CrdServer } from '../../cluster/crd-servers.js';
import type { SourceFile } from '../../config/files.js';
import { crdsOf } from '../../crd/crds.js';
import { crdsIn } from '../../crd/read-crds.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { corePath, Installation } from './installation.js';

/** The servers of CRDs that the chart has installed, and that run this program. Their APIs are not read yet. */
export async function findCrdInstallations(program: ApiDefinition, client: ClusterClient): Promise<Installation[]> {
  // Someone who may not list every Service can still check the program's own installation.
  const servers = await findCrdServers(client).catch((error: unknown): CrdServer[] => {
    if (hasCode(error, 403)) return [];
    throw error;
  });
  const found: Installation[] = [];
  for (const { service, release } of servers) {
    const api = { name: program.name, version: program.version, resources: [] };
    const installation = new Installation({ api, client, namespace: service.namespace, app: CRD_SERVER_NAME, release });
    if ((await installation.findWorkload())?.flag('crd') !== undefined) found.push(installation);
  }
  return found;
}

/** With the kinds of the CRDs that its pods mount. It rejects with the reason for which a server would refuse them. */
export async function withMountedCrds(installation: Installation): Promise<Installation> {
  const workload = await installation.workload();
  const files: SourceFile[] = [];
  for (const name of workload.flagValues('crd').flatMap((dir) => workload.configMapsAt(dir))) {
    const data = valueAt(await installation.get(corePath(installation.namespace, 'configmaps', name)), ['data']);
    for (const key of Object.keys(isRecord(data) ? data : {}))
      files.push({ path: key, bytes: Buffer.from(stringAt(data, key)) });
  }
  return installation.withResources(crdsOf(await crdsIn(files)).resources());
}
