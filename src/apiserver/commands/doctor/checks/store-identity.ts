import { hasCode } from '../../../../client/api-error.js';
import { listAt, stringAt } from '../../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import { DEFAULT_OPTIONS } from '../../../server/options.js';
import { fault, ok, orElse, unchecked, type Finding } from '../finding.js';
import { corePath, holds, type Installation } from '../installation.js';
import type { Workload } from '../workload.js';

/** Whether the servers are on the store that the cluster has recorded. */
export async function checkStoreIdentity(installation: Installation): Promise<Finding[]> {
  const workload = await installation.workload();
  const source = workload.objectNamedBy('store-record');
  if (!source) {
    const summary = `${workload.reference} has no --store-record, so nothing keeps a server off the wrong store`;
    return [fault(summary, 'apply the manifests again')];
  }
  const title = `the ConfigMap ${source.namespace}/${source.name}`;
  const configMap = await installation.find(corePath(source.namespace, 'configmaps', source.name));
  if (configMap === undefined) return [fault(`${title} is missing`, 'apply the manifests again')];

  const pods = await installation.pods();
  const findings = await Promise.all(pods.map((pod) => askServer(pod, workload, installation)));
  return orElse(findings.flat(), ok(`no server disagrees with ${title}`));
}

/** Only the server can tell an emptied or cloned directory from the recorded one. A ready server has said so already. */
async function askServer(pod: unknown, workload: Workload, installation: Installation): Promise<Finding[]> {
  const isRunning = listAt(pod, 'status', 'containerStatuses').some((each) => valueAt(each, ['state', 'running']));
  if (!isRunning || holds(pod, 'Ready')) return [];
  const name = stringAt(pod, 'metadata', 'name');
  const port = workload.flag('secure-port') ?? DEFAULT_OPTIONS.securePort;
  const path = corePath(workload.namespace, 'pods', `https:${name}:${port}`, 'proxy', 'readyz', 'store-identity');
  try {
    await installation.get(path);
    return [];
  } catch (error) {
    // The good answer is a bare `ok`, which is not JSON.
    if (error instanceof SyntaxError) return [];
    if (!hasCode(error, 500) || !error.message.includes('[-]store-identity')) return [unchecked(error)];
    return [fault(`${name} says that its store is not the recorded one`, takeOverCure(installation))];
  }
}

const takeOverCure = ({ api, logsCommand }: Installation): string =>
  `put the server back on the recorded store or, to give that up, run "${api.name} store take-over". ` +
  `Its log has the details: ${logsCommand}`;
