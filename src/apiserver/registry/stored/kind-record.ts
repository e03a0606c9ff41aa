import { randomUUID } from 'node:crypto';
import { stringAt, stringsAt } from '../../../client/fields.js';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { serviceUnavailable } from '../../../machinery/errors/status.js';
import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';
import { BOOKKEEPING_PREFIX } from '../../storage/key-range.js';
import type { Entry } from '../../storage/records/entry.js';
import type { Transaction } from '../../storage/types.js';
import type { Purpose } from '../../storage/write/quota.js';
import { prefixOf, setAsidePrefixOf } from './keys.js';

/**
 * What the objects of a CRD are stored as, so that a start need not read them to know whether a new CRD fits. It is
 * written in the same transaction as they are, so it holds across crashes, backups and servers with different CRDs.
 */
export interface KindRecord {
  readonly kind: string;
  readonly scope: string;
  /** No object is in any other version. Some of these may have none left. */
  readonly storedVersions: readonly string[];
  /** Those of them that a scan is about to rule out. A write in one takes it off this list. */
  readonly retiring: readonly string[];
}

export const KIND_RECORDS_PREFIX = `${BOOKKEEPING_PREFIX}crds/`;

/** It ends in the name of the CRD. */
export function recordKeyOf(kind: Kind): string {
  const { plural, group } = originalOf(kind);
  return `${KIND_RECORDS_PREFIX}${plural}.${group}`;
}

export const identityOf = ({ name, namespaced }: Kind): Pick<KindRecord, 'kind' | 'scope'> => ({
  kind: name,
  scope: namespaced ? 'Namespaced' : 'Cluster',
});

/** With those that are set aside. */
export const countOf = (kind: Kind, counter: Pick<Transaction, 'count'>): number =>
  counter.count(prefixOf(kind)) + counter.count(setAsidePrefixOf(kind));

/** Every write of an object reads one. */
const PARSED = new WeakMap<object, KindRecord>();

/** A damaged record counts as none, and the next start makes it again. */
export function kindRecordIn(entry: Entry | undefined): KindRecord | undefined {
  const stored = entry?.object;
  if (stored === undefined) return undefined;
  let record = PARSED.get(stored);
  if (record === undefined) {
    const object = parseStored(stored.bytes);
    record = {
      kind: stringAt(object, 'spec', 'kind'),
      scope: stringAt(object, 'spec', 'scope'),
      storedVersions: stringsAt(object, 'spec', 'storedVersions'),
      retiring: stringsAt(object, 'spec', 'retiring'),
    };
    PARSED.set(stored, record);
  }
  return record;
}

export function writeKindRecord(tx: Transaction, kind: Kind, spec: KindRecord, purpose: Purpose | undefined): void {
  const key = recordKeyOf(kind);
  const metadata = { name: key.slice(KIND_RECORDS_PREFIX.length), uid: randomUUID() };
  const object = { apiVersion: 'v1', kind: 'KindRecord', metadata, spec };
  tx.put(key, object, purpose);
}

/** Call it before an object of the kind is put. Throws 503 if another server has stored the kind in another shape. */
export function recordWrite(tx: Transaction, kind: Kind, apiVersion: string, purpose: Purpose | undefined): void {
  const version = apiVersion.slice(apiVersion.indexOf('/') + 1);
  const record = kindRecordIn(tx.peek(recordKeyOf(kind)));
  const own = identityOf(kind);
  const isAlike = record?.kind === own.kind && record.scope === own.scope;
  const isCovered = isAlike && record.storedVersions.includes(version) && !record.retiring.includes(version);
  if (isCovered && record.storedVersions.length === 1) return;

  if (countOf(kind, tx) === 0) {
    writeKindRecord(tx, kind, { ...own, storedVersions: [version], retiring: [] }, purpose);
  } else if (record && !isAlike) {
    const stored = `the kind ${record.kind} with the scope ${record.scope}`;
    throw serviceUnavailable(
      `another server has stored ${kind.plural} as ${stored}, which this server's CRD does not say`,
    );
  } else if (record && !isCovered) {
    const storedVersions = [...new Set([...record.storedVersions, version])];
    const retiring = record.retiring.filter((each) => each !== version);
    writeKindRecord(tx, kind, { ...own, storedVersions, retiring }, purpose);
  }
}
