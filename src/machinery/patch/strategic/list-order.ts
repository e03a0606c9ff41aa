import { isList, isRecord, ownValue } from '../../json.js';
import { unprocessable } from '../budget.js';
import { hasPatchDirective, SET_ORDER } from './directives.js';
import { badPatch, patchErrorMessage, mergeKeyOf, type Location } from './location.js';

type Items = readonly unknown[];

/** What tells an item from the others in the list at `location`: its merge key, or else the item itself. */
export function identityOf(item: unknown, location: Location): unknown {
  if (isList(item)) throw unprocessable(patchErrorMessage(location, 'lists of lists cannot be merged'));
  const mergeKey = mergeKeyOf(location);
  if (mergeKey === undefined) {
    if (isRecord(item)) throw badPatch(location, 'the list has no merge key to tell its objects apart');
    return item;
  }
  const identity = isRecord(item) ? ownValue(item, mergeKey) : undefined;
  if (identity === undefined) throw badPatch(location, `an item does not contain the merge key "${mergeKey}"`);
  if (isList(identity) || isRecord(identity)) throw badPatch(location, `the merge key "${mergeKey}" must be a scalar`);
  return identity;
}

/** The index at which each identity first appears. */
export function positionsIn(items: Items, location: Location): Map<unknown, number> {
  const positions = new Map<unknown, number>();
  items.forEach((item, index) => {
    const identity = identityOf(item, location);
    if (!positions.has(identity)) positions.set(identity, index);
  });
  return positions;
}

/**
 * Puts the items that `wanted` names in its order. The others keep the order of `live`, and each goes ahead of the
 * next named item only if it was ahead of it in `live`. So a new item comes as early as it can.
 */
export function normalizeElementOrder(
  items: Items,
  { wanted, live }: { wanted: Items; live: Items },
  location: Location,
): unknown[] {
  const wantedAt = positionsIn(wanted, location);
  const liveAt = positionsIn(live, location);
  const entries = items.map((item) => {
    const identity = identityOf(item, location);
    return { item, wanted: wantedAt.get(identity) ?? -1, live: liveAt.get(identity) ?? -1 };
  });
  const named = entries.filter((entry) => entry.wanted >= 0).sort((a, b) => a.wanted - b.wanted);
  const others = entries.filter((entry) => entry.wanted < 0).sort((a, b) => a.live - b.live);

  const arranged: unknown[] = [];
  let placed = 0;
  for (const entry of named) {
    for (let other = others[placed]; other && other.live < entry.live; other = others[++placed]) {
      arranged.push(other.item);
    }
    arranged.push(entry.item);
  }
  return arranged.concat(others.slice(placed).map(({ item }) => item));
}

/** The items that a patch sets must appear in its `$setElementOrder`, and in the same order. */
export function validateElementOrder(patch: Items, order: Items, location: Location): void {
  if (order.length === 0) return;
  const identities = order.map((item) => identityOf(item, location));
  let next = 0;
  for (const item of patch) {
    if (hasPatchDirective(item)) continue;
    next = identities.indexOf(identityOf(item, location), next) + 1;
    if (next === 0) throw badPatch(location, `the items do not follow the order in ${SET_ORDER}`);
  }
}
