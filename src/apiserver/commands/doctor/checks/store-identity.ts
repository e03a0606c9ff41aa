import { hasCode } from '../../../../client/api-error.js';
import { listAt, stringAt } from '../../../../client/fields.js';
import { valueAt } from '../../../../machinery/json.js';
import { holds } from '../../../cluster/objects.js';
import { DEFAULT_OPTIONS } from '../../../server/options.js';
import { describeStore, parseStoreRecord } from '../../../store-identity/record.js';
import { fault, ok, orElse, unchecked, type Finding } from '../finding.js';
import { corePath, type Installation } from '../installation.js';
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

  const record = parseStoreRecord(configMap);
  if (!record) {
    const cure = `a server records its store as it starts, so read why none has: ${installation.logsCommand}`;
    return [fault(`${title} records no store`, cure)];
  }

  const recorded = `the cluster records ${describeStore(record)}`;
  const wrong = (why: string) => fault(`${recorded}, but ${why}`, takeOverCure(installation));
  if (record.storage !== undefined && record.storage.startsWith('level:') !== workload.isOnLevel) {
    return [wrong(`${workload.reference} is ${workload.isOnLevel ? 'on' : 'not on'} level`)];
  }
  async function checkPod(pod: unknown): Promise<Finding[]> {
    const [name, node] = [stringAt(pod, 'metadata', 'name'), stringAt(pod, 'spec', 'nodeName')];
    if (record?.node && node && node !== record.node) return [wrong(`${name} is on node ${node}`)];
    return (await reportsAnotherIdentity(pod, workload, installation))
      ? [wrong(`${name} says that it has another`)]
      : [];
  }
  const pods = await installation.pods();
  const findings = await Promise.all(pods.map((pod) => checkPod(pod).catch(unchecked)));
  return orElse(findings.flat(), ok(recorded));
}

/** Only the server can tell an emptied or cloned directory from the recorded one. A ready server has said so already. */
async function reportsAnotherIdentity(pod: unknown, workload: Workload, installation: Installation): Promise<boolean> {
  const isRunning = listAt(pod, 'status', 'containerStatuses').some((each) => valueAt(each, ['state', 'running']));
  if (!isRunning || holds(pod, 'Ready')) return false;
  const name = stringAt(pod, 'metadata', 'name');
  const port = workload.flag('secure-port') ?? DEFAULT_OPTIONS.securePort;
  // The proxy sends no credentials, and anyone may read this path, unlike that of a single check.
  const path = corePath(workload.namespace, 'pods', `https:${name}:${port}`, 'proxy', 'readyz');
  try {
    await installation.get(path);
  } catch (error) {
    if (hasCode(error, 500) && error.message.includes('readyz check failed'))
      return error.message.includes('[-]store-identity');
    // The good answer is a bare `ok`, which is not JSON.
    if (!(error instanceof SyntaxError)) throw error;
  }
  return false;
}

const takeOverCure = ({ api, logsCommand }: Installation): string =>
  `put the server back on the recorded store or, if that is lost, run "${api.name} maintain restore". To go on with the store that it has, run "${api.name} store take-over". ` +
  `Its log has the details: ${logsCommand}`;
