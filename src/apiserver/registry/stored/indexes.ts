import { quote } from '../../../machinery/errors/field-errors.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { forbidden } from '../../../machinery/errors/status.js';
import { ownValue } from '../../../machinery/json.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import type { Search, StoredObject, Transaction } from '../../storage/types.js';
import type { IndexQuery } from '../object-reader.js';
import type { Index, Resource } from '../resource.js';
import { prefixOf } from './keys.js';

/** Each once. */
export function valuesIn(index: Index<HubObject>, object: HubObject): string[] {
  // JavaScript may give anything.
  const values: unknown[] = [callValues(index, object)]
    .flat()
    .filter((value: unknown) => value !== undefined && value !== null);
  if (values.every((value) => typeof value === 'string')) return [...new Set(values)];
  throw new TypeError('the values of an index must be strings');
}

/** The object may be another user's, so only the cause names it, which goes to the log alone. */
function callValues(index: Index<HubObject>, object: HubObject): unknown {
  try {
    return index.values(object);
  } catch (error) {
    const { namespace = '', name = '' } = object.metadata;
    const cause = new Error(`for the object ${namespace}/${name}`, { cause: error });
    // eslint-disable-next-line preserve-caught-error -- it is the cause of the cause
    throw new Error(`the values of an index cannot be worked out: ${messageOf(error)}`, { cause });
  }
}

/** What to ask the Store for, and the test that rules out the rest of what it finds. */
export function searchFor({ kind, strategy }: Resource, { index: name, value, namespace }: IndexQuery) {
  const index = ownValue(strategy.indexes, name);
  if (index === undefined) throw new Error(`${kind.name} has no index named ${quote(name)}`);
  const wanted = new Set([value].flat());
  const search: Search = { prefix: prefixOf(kind, namespace), index: name, values: [...wanted] };
  return { search, matches: (object: HubObject) => valuesIn(index, object).some((each) => wanted.has(each)) };
}

export const hasUniqueIndex = ({ strategy: { indexes } }: Resource): boolean =>
  indexes !== undefined && Object.values(indexes).some(({ unique }) => unique);

/**
 * Throws 403 if the write gives its object a value that another one has in a unique index. Values that it had before are
 * not checked, so objects that clashed before the rule existed can still be changed and deleted.
 */
export function refuseTakenValues(
  tx: Transaction,
  resource: Resource,
  { before, after }: { before: HubObject | undefined; after: HubObject },
  hubOf: (object: StoredObject) => HubObject,
): void {
  for (const [name, index] of Object.entries(resource.strategy.indexes ?? {})) {
    if (!index.unique) continue;
    const added = new Set(valuesIn(index, after));
    for (const value of before ? valuesIn(index, before) : []) added.delete(value);
    if (added.size === 0) continue;
    const namespace = index.unique === 'namespace' ? after.metadata.namespace : undefined;
    for (const other of tx.find(searchFor(resource, { index: name, value: [...added], namespace }).search)) {
      const taken = valuesIn(index, hubOf(other)).find((value) => added.has(value));
      // The other object goes unnamed, since the user may have no right to see it.
      if (taken !== undefined)
        throw forbidden(resource.kind, after.metadata.name ?? '', `the ${name} ${quote(taken)} is taken`);
    }
  }
}
