import { parseStored } from '../../../machinery/codec/json-text.js';
import { valueAt } from '../../../machinery/json.js';
import type { ObjectMeta } from '../../../machinery/meta/types.js';
import { BOOKKEEPING_PREFIX } from '../../storage/key-range.js';
import type { Store } from '../../storage/store.js';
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

/** Every request reads one. */
const PARSED = new WeakMap<object, NamespaceRecord>();

/** A damaged record counts as none, and is written again. */
export function readRecord(from: Store | Transaction, namespace: string): NamespaceRecord | undefined {
  const key = RECORDS_PREFIX + namespace;
  const stored = ('peek' in from ? from.peek(key) : from.getBookkeeping(key))?.object;
  if (stored === undefined) return undefined;
  const record = PARSED.get(stored) ?? parseRecord(stored.bytes);
  PARSED.set(stored, record);
  return record;
}

function parseRecord(bytes: Buffer): NamespaceRecord {
  const object = parseStored(bytes);
  return { uid: object.metadata.uid ?? '', clusterUid: String(valueAt(object, ['clusterUid'])) };
}

export function writeRecord(tx: Transaction, namespace: string, { uid, clusterUid }: NamespaceRecord): void {
  const object = { apiVersion: 'v1', kind: 'NamespaceRecord', metadata: { name: namespace, uid }, clusterUid };
  tx.put(RECORDS_PREFIX + namespace, object);
}

export const deleteRecord = (tx: Transaction, namespace: string): void => tx.delete(RECORDS_PREFIX + namespace);

/** Objects and namespaces get their times from different machines. */
const MAX_CLOCK_SKEW_MS = 60_000;

/** A namespace as the cluster has it. */
export interface LiveNamespace {
  readonly uid: string;
  readonly createdMs: number;
  readonly isTerminating: boolean;
}

export interface Evidence {
  /** Undefined for objects that were stored with no cluster, or by a release that kept no records. */
  readonly record: NamespaceRecord | undefined;
  /** The namespace that has the name now, if any. */
  readonly live: LiveNamespace | undefined;
  /** `kube-system`, which is as old as the cluster. */
  readonly cluster: LiveNamespace;
}

/**
 * The test for those of a namespace's objects that belong to a namespace which this cluster has deleted, or undefined if
 * none does. In another cluster every namespace is new, and none was deleted, so the objects go to whichever has their
 * namespace's name. `objects` is read only if there is no record.
 */
export async function leftBehind(
  objects: AsyncIterable<readonly { readonly metadata: ObjectMeta }[]>,
  { record, live, cluster }: Evidence,
): Promise<((metadata: ObjectMeta) => boolean) | undefined> {
  if (record === undefined) {
    if (live === undefined) return undefined;
    let lastWriteMs = 0;
    for await (const run of objects) {
      lastWriteMs = run.reduce((latest, { metadata }) => Math.max(latest, lastWriteMsOf(metadata)), lastWriteMs);
      if (live.createdMs <= lastWriteMs + MAX_CLOCK_SKEW_MS) return undefined;
    }
    return cluster.createdMs <= lastWriteMs ? () => true : undefined;
  }
  if (record.clusterUid !== cluster.uid || record.uid === live?.uid) return undefined;
  // Controllers may finish their cleanup for as long as nobody else has the name.
  if (live === undefined) return ({ finalizers }) => !finalizers?.length;
  // A server that was not following namespaces may have stored objects for the new one.
  return ({ creationTimestamp }) => !(Date.parse(creationTimestamp ?? '') > live.createdMs);
}

export const lastWriteMsOf = ({ creationTimestamp, managedFields = [] }: ObjectMeta): number =>
  Math.max(...[creationTimestamp, ...managedFields.map(({ time }) => time)].map((time) => Date.parse(time ?? '') || 0));
