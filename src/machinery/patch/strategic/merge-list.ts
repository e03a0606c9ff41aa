import { isRecord } from '../../json.js';
import { hasPatchDirective, PATCH } from './directives.js';
import { arrange, identityOf, positionsIn } from './list-order.js';
import { badPatch, hasStrategy, inside, mergeKeyOf, type Place } from './place.js';

type Fields = Record<string, unknown>;
type MergeItem = (live: Fields, patch: Fields, place: Place) => Fields;

export interface MergedList {
  readonly items: unknown[];
  /** The order that `$setElementOrder` takes to be the server's. */
  readonly liveOrder: readonly unknown[];
}

export function mergeList(live: unknown[], patch: unknown[], place: Place, mergeItem: MergeItem): MergedList {
  if (!hasStrategy(place, 'merge')) return { items: patch, liveOrder: live };
  if (mergeKeyOf(place) !== undefined) return mergeByKey(live, patch, place, mergeItem);
  return { items: arrange([...new Set([...live, ...patch])], { wanted: patch, live }, place), liveOrder: live };
}

function mergeByKey(live: unknown[], patch: unknown[], place: Place, mergeItem: MergeItem): MergedList {
  const { deleted, replaces } = readListDirectives(patch, place);
  const wanted = patch.filter((item) => !hasPatchDirective(item));
  const kept = live.filter((item) => !deleted.has(identityOf(item, place)));
  if (replaces) return { items: arrange(wanted, { wanted, live: [] }, place), liveOrder: kept };

  const merged = [...kept];
  const positions = positionsIn(kept, place);
  const visited = new Set<unknown>();
  for (const item of wanted) {
    const identity = identityOf(item, place);
    const index = positions.get(identity) ?? merged.length;
    const current = merged[index];
    if (visited.has(identity)) place.revisits.spend(JSON.stringify(current).length);
    merged[index] = isRecord(current) && isRecord(item) ? mergeItem(current, item, inside(place, index)) : item;
    positions.set(identity, index);
    visited.add(identity);
  }
  // In Kubernetes new items move into the room that deleted ones left, and then count as the server's own.
  return { items: arrange(merged, { wanted, live: kept }, place), liveOrder: merged.slice(0, live.length) };
}

function readListDirectives(patch: unknown[], place: Place): { deleted: Set<unknown>; replaces: boolean } {
  const deleted = new Set<unknown>();
  let replaces = false;
  for (const item of patch.filter(isRecord).filter(hasPatchDirective)) {
    if (item[PATCH] === 'delete') deleted.add(identityOf(item, place));
    else if (item[PATCH] === 'replace') replaces = true;
    else throw badPatch(place, `${PATCH} must be "replace" or "delete"`);
  }
  return { deleted, replaces };
}
