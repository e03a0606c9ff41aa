import { isRecord } from '../json.js';
import type { JsonObject } from '../meta/scalars.js';
import type { ManagedFieldsEntry } from '../meta/types.js';
import { identityOf } from './entries.js';
import { childOf, isEmpty } from './field-set.js';
import type { Changes, FieldWrite } from './field-write.js';

/** Fewer paths than this are quick to decode and encode again. */
const MIN_ABRIDGED_PATHS = 1000;

interface Abridged {
  readonly entries: readonly ManagedFieldsEntry[];
  /** Puts back what was taken out of that manager's entry. */
  readonly restore: (entry: ManagedFieldsEntry) => ManagedFieldsEntry;
}

/**
 * The entries with a leaf in place of each large top-level field that the write leaves alone. Whoever made a keyed list of
 * 10,000 items owns 40,000 paths, and a change to a label has no need to read them.
 */
export function abridged(write: FieldWrite, entries: readonly ManagedFieldsEntry[], changes: Changes): Abridged {
  const takenOut = new Map<string, JsonObject>();

  function abridge(entry: ManagedFieldsEntry): ManagedFieldsEntry {
    const { apiVersion = '', fieldsV1 = {} } = entry;
    const large = Object.entries(fieldsV1).filter(([, tree]) => pathsLeft(tree, MIN_ABRIDGED_PATHS) <= 0);
    // Of entries with one identity, the last counts.
    if (takenOut.size > 0) takenOut.delete(identityOf(entry));
    if (large.length === 0 || !write.codecs.some(({ version }) => version.apiVersion === apiVersion)) return entry;
    const { changed, removed } = changes(apiVersion);
    const untouched = large.filter(([element]) => [changed, removed].every((set) => isEmpty(childOf(set, element))));
    takenOut.set(identityOf(entry), Object.fromEntries(untouched));
    return { ...entry, fieldsV1: { ...fieldsV1, ...Object.fromEntries(untouched.map(([element]) => [element, {}])) } };
  }

  return {
    entries: entries.map(abridge),
    restore: (entry) =>
      takenOut.size === 0 ? entry : { ...entry, fieldsV1: { ...entry.fieldsV1, ...takenOut.get(identityOf(entry)) } },
  };
}

/** Counts down from `budget`, and stops at 0. */
function pathsLeft(tree: unknown, budget: number): number {
  let left = budget;
  if (!isRecord(tree)) return left;
  for (const element in tree) {
    left = pathsLeft(tree[element], left - 1);
    if (left <= 0) break;
  }
  return left;
}
