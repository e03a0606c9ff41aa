import { homedir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { parseNamespacedName, type NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import { connectToCluster, type ClusterClient } from '../../cluster/connect.js';
import { parseStoreRecord, readRecord, type StoreRecord } from '../../store-identity/record.js';

/** What the flags say about the cluster's record of its backend. */
export interface RecordFlags {
  readonly storeRecord: string;
  readonly kubeconfig?: string | undefined;
}

export function recordNameIn(text: string): NamespacedName {
  const name = parseNamespacedName(text);
  if (name === undefined) throw new Error(`--store-record must be NAMESPACE/NAME, not ${JSON.stringify(text)}`);
  return name;
}

/** As kubectl does or, in a pod, as its service account. */
export function connectAsUser({ kubeconfig }: Pick<RecordFlags, 'kubeconfig'>): Promise<ClusterClient> {
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  const byDefault = KUBECONFIG || (KUBERNETES_SERVICE_HOST ? undefined : join(homedir(), '.kube', 'config'));
  return connectToCluster(kubeconfig ?? byDefault);
}

export async function recordedStore(flags: RecordFlags): Promise<StoreRecord | undefined> {
  const name = recordNameIn(flags.storeRecord);
  const client = await connectAsUser(flags);
  try {
    return parseStoreRecord(await readRecord(client, name));
  } catch (cause) {
    throw new Error(`cannot read the ConfigMap ${flags.storeRecord}: ${messageOf(cause)}`, { cause });
  } finally {
    client.close();
  }
}
