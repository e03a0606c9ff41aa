import { parseStored } from '../../../machinery/codec/json-text.js';
import { valueAt } from '../../../machinery/json.js';
import { BOOKKEEPING_PREFIX } from '../../storage/key-range.js';
import type { Transaction } from '../../storage/types.js';

/**
 * Which namespace the objects under a name belong to. A name can be used again, and a UID cannot. The record is in the
 * store so that it goes along with a backup.
 */
export interface NamespaceRecord {
  readonly uid: string;
  /** The UID of `kube-system`, which is what tells one cluster from another. */
  readonly clusterUid: string;
}

export const RECORDS_PREFIX = `${BOOKKEEPING_PREFIX}namespaces/`;

export function readRecord(from: Pick<Transaction, 'get'>, namespace: string): NamespaceRecord | undefined {
  const stored = from.get(RECORDS_PREFIX + namespace);
  if (stored === undefined) return undefined;
  const object = parseStored(stored.bytes);
  return { uid: object.metadata.uid ?? '', clusterUid: String(valueAt(object, ['clusterUid'])) };
}

export function writeRecord(tx: Transaction, namespace: string, { uid, clusterUid }: NamespaceRecord): void {
  const object = { apiVersion: 'v1', kind: 'NamespaceRecord', metadata: { name: namespace, uid }, clusterUid };
  tx.put(RECORDS_PREFIX + namespace, object);
}

export const deleteRecord = (tx: Transaction, namespace: string): void => tx.delete(RECORDS_PREFIX + namespace);
