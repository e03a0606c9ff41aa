// Keeps a server from starting with CRDs under which it could not serve what it has stored.
import { parseStored } from '../../machinery/codec/json-text.js';
import { quote } from '../../machinery/errors/field-errors.js';
import { jsonEqual } from '../../machinery/json.js';
import type { Logger } from '../../machinery/logger.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import { allVersionsOf, originalOf, type Kind } from '../../machinery/scheme/kind.js';
import { prefixOf, servedKeyOf } from '../registry/stored/keys.js';
import {
  countOf,
  identityOf,
  KIND_RECORDS_PREFIX,
  kindRecordIn,
  recordKeyOf,
  writeKindRecord,
  type KindRecord,
} from '../registry/stored/kind-record.js';
import type { Backend, ObjectRecord } from '../storage/backends/backend.js';
import { headsOf, openHead } from '../storage/backup/heads.js';
import type { Encryption } from '../storage/encryption/encryption.js';
import { kindPrefixOf } from '../storage/key-range.js';
import type { Store } from '../storage/store.js';
import type { Transaction } from '../storage/types.js';

export interface Stored {
  readonly store: Store;
  readonly backend: Backend;
  readonly encryption: Encryption;
  readonly kinds: readonly Kind[];
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** Reads no object, unless a version in which some were stored has been removed. Throws what to do. */
export async function refuseStranding(stored: Stored): Promise<void> {
  const { store, kinds } = stored;
  refuseMissingCrds(stored);
  for (const kind of kinds) {
    const record = kindRecordIn(store.getBookkeeping(recordKeyOf(kind)));
    if (record && countOf(kind, store) > 0) refuseOtherIdentity(kind, record);
  }
  await confineTo((kind) => allVersionsOf(kind).map(({ name }) => name), stored);
  // The writes of a kind that has become a typed one are not recorded, so its record would go stale.
  const stale = kinds
    .filter(({ crd }) => !crd)
    .map(recordKeyOf)
    .filter((key) => store.getBookkeeping(key));
  if (stale.length > 0) await tryToWrite(stored, (tx) => stale.forEach((key) => tx.delete(key)));
}

/** For after a migration, so that the start which removes the other versions has nothing to read. */
export const retireOldVersions = (stored: Stored): Promise<void> =>
  confineTo(({ storageVersion }) => [storageVersion], stored);

function refuseMissingCrds({ store, kinds }: Stored): void {
  const served = new Set(kinds.map((kind) => prefixOf(kind)));
  for (const prefix of store.kinds()) {
    const [group, plural] = prefix.split(/[/:]/);
    if (served.has(`${group}/${plural}/`) || !store.getBookkeeping(`${KIND_RECORDS_PREFIX}${plural}.${group}`))
      continue;
    throw new Error(
      `the store holds objects of the CRD ${plural}.${group}, which is not given. Give it with --crd. ` +
        'To give it up, first delete its objects, and drop any that are set aside',
    );
  }
}

function refuseOtherIdentity(kind: Kind, stored: Pick<KindRecord, 'kind' | 'scope'>): void {
  const own = identityOf(kind);
  const field = stored.kind === own.kind ? 'scope' : 'kind';
  if (stored[field] === own[field]) return;
  throw new Error(
    `the CRD ${nameOf(kind)} has the ${field} ${own[field]}, and its objects are stored with ${stored[field]}. ` +
      `Go back to the ${field} ${stored[field]}. To change it, first delete the objects, and drop any that are set aside`,
  );
}

const nameOf = (kind: Kind): string => recordKeyOf(kind).slice(KIND_RECORDS_PREFIX.length);

/** One kind whose record does not show that its objects are all in `versions`. */
interface Check {
  readonly kind: Kind;
  readonly versions: readonly string[];
  /** Of the record, once it lists the other versions as retiring. Undefined if there is none. */
  readonly revision: number | undefined;
}

/** Throws if an object is in another version than the given ones. Otherwise the records say so from here on. */
async function confineTo(versionsOf: (kind: Kind) => string[], stored: Stored): Promise<void> {
  const { store, log } = stored;
  const kinds = stored.kinds.filter((kind) => kind === originalOf(kind) && countOf(kind, store) > 0);
  const unproven = kinds.filter((kind) => {
    const record = kindRecordIn(store.getBookkeeping(recordKeyOf(kind)));
    return record ? record.storedVersions.some((version) => !versionsOf(kind).includes(version)) : kind.crd;
  });
  if (unproven.length === 0) return;

  const checks = await tryToWrite(stored, (tx) => unproven.map((kind) => markRetiring(tx, kind, versionsOf(kind))));
  log.info({ crds: unproven.map(nameOf) }, 'reading the stored objects, to see which versions they are in');
  const unread = await scan(unproven, versionsOf, stored);
  await tryToWrite(stored, (tx) => {
    for (const check of checks ?? []) if (!unread.has(check.kind)) settle(tx, check);
  });
}

/** A store that takes no writes can still be served. The next start then reads the objects again. */
const tryToWrite = <T>({ store, log, signal }: Stored, run: (tx: Transaction) => T) =>
  store.transact(run, { signal }).catch((err: unknown) => log.warn({ err }, 'cannot record the stored versions'));

function markRetiring(tx: Transaction, kind: Kind, versions: readonly string[]): Check {
  const key = recordKeyOf(kind);
  const record = kindRecordIn(tx.peek(key));
  const retiring = record?.storedVersions.filter((version) => !versions.includes(version)) ?? [];
  // Servers that start together leave each other's mark as it is.
  if (record && !jsonEqual(record.retiring, retiring))
    writeKindRecord(tx, kind, { ...record, retiring }, 'bookkeeping');
  return { kind, versions, revision: tx.peek(key)?.revision };
}

/** A record that changed during the scan stays as it is: another server may have written in a retiring version. */
function settle(tx: Transaction, { kind, versions, revision }: Check): void {
  const entry = tx.peek(recordKeyOf(kind));
  if (entry?.revision !== revision) return;
  const storedVersions = kindRecordIn(entry)?.storedVersions.filter((each) => versions.includes(each)) ?? versions;
  writeKindRecord(tx, kind, { ...identityOf(kind), storedVersions, retiring: [] }, 'bookkeeping');
}

/** Throws at the first object that does not fit. Gives the kinds of which some object cannot be read. */
async function scan(kinds: readonly Kind[], versionsOf: (kind: Kind) => string[], stored: Stored): Promise<Set<Kind>> {
  const byPrefix = new Map(kinds.map((kind) => [prefixOf(kind), { kind, versions: versionsOf(kind) }]));
  const unread = new Set<Kind>();
  await headsOf(stored.backend).snapshot((records) => {
    stored.signal.throwIfAborted();
    for (const record of records) {
      const wanted = byPrefix.get(kindPrefixOf(servedKeyOf(record.key)));
      const object = wanted && headOf(record, stored.encryption);
      if (object) refuseMisfit(wanted.kind, wanted.versions, object);
      else if (wanted) unread.add(wanted.kind);
    }
  });
  return unread;
}

function headOf(record: ObjectRecord, encryption: Encryption): VersionedObject | undefined {
  try {
    return parseStored(openHead(record, encryption));
  } catch {
    // Damage is for `store verify` to report, and costs no more than that object.
    return undefined;
  }
}

function refuseMisfit(kind: Kind, versions: readonly string[], object: VersionedObject): void {
  const { namespace, name } = object.metadata;
  refuseOtherIdentity(kind, { kind: object.kind, scope: namespace ? 'Namespaced' : 'Cluster' });
  const version = object.apiVersion.slice(kind.group.length + 1);
  if (versions.includes(version)) return;
  const example = quote(namespace ? `${namespace}/${name}` : name);
  throw new Error(
    `objects of the CRD ${nameOf(kind)}, such as ${example}, are still stored in ${version}. Keep that version in ` +
      `spec.versions, served or not, until all servers store another and "store migrate" has run with that CRD`,
  );
}
