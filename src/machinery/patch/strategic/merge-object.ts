import { deleteOwn, isList, isRecord, ownValue, setOwn } from '../../json.js';
import { applyMergePatch } from '../merge-patch.js';
import { asNewValue, PATCH, readInstructions, RETAIN_KEYS, retainKeys, SET_ORDER } from './directives.js';
import { arrange, identityOf, positionsIn, refuseContraryOrder } from './list-order.js';
import { mergeList } from './merge-list.js';
import { badPatch, hasStrategy, inside, type Place } from './place.js';

type Fields = Record<string, unknown>;

/** Takes over both `live` and `patch`. */
export function mergeObject(live: Fields, patch: Fields, place: Place): Fields {
  if (Object.hasOwn(patch, PATCH)) return replacementFor(patch, place);
  const instructions = readInstructions(patch, place);
  const { values, orders, deletions } = instructions;
  if (Object.hasOwn(patch, RETAIN_KEYS)) retainKeys(live, patch[RETAIN_KEYS], instructions, place);

  function update(key: string, change: (value: unknown, place: Place) => unknown): void {
    const changed = change(ownValue(live, key), inside(place, key));
    if (changed === undefined) deleteOwn(live, key);
    else setOwn<unknown>(live, key, changed);
  }
  for (const [key, order] of orders) update(key, (list, at) => mergeInOrder(list, values.get(key), order, at));
  for (const [key, value] of values) if (!orders.has(key)) update(key, (old, at) => mergeValue(old, value, at));
  for (const [key, unwanted] of deletions) update(key, (list, at) => withoutValues(list, unwanted, at));
  return live;
}

function replacementFor({ [PATCH]: directive, ...fields }: Fields, place: Place): Fields {
  if (directive === 'replace') return fields;
  if (directive === 'delete') return {};
  throw badPatch(place, `${PATCH} must be "replace" or "delete"`);
}

/** Undefined removes the field. */
function mergeValue(live: unknown, patch: unknown, place: Place): unknown {
  if (patch === null) return undefined;
  if (place.node?.isFreeForm) return applyMergePatch(live, patch);
  if (isList(live) && isList(patch)) return mergeList(live, patch, place, mergeObject).items;
  if (!isRecord(live) || !isRecord(patch)) return asNewValue(patch);
  return hasStrategy(place, 'replace') ? patch : mergeObject(live, patch, place);
}

function mergeInOrder(live: unknown, patch: unknown, order: unknown, place: Place): unknown {
  if (!isList(order)) throw badPatch(place, `${SET_ORDER} must be a list`);
  if ((live !== undefined && !isList(live)) || (patch !== undefined && !isList(patch))) {
    throw badPatch(place, `${SET_ORDER} applies only to a list`);
  }
  if (patch === undefined) return live && arrange(live, { wanted: order, live }, place);
  refuseContraryOrder(patch, order, place);
  if (live === undefined) return asNewValue(patch);
  const { items, liveOrder } = mergeList(live, patch, place, mergeObject);
  return arrange(items, { wanted: order, live: liveOrder }, place);
}

/** Kubernetes takes a null to mean the whole field, and ignores anything else that is no list. */
function withoutValues(live: unknown, unwanted: unknown, place: Place): unknown {
  if (unwanted === null) return undefined;
  if (!isList(live) || !isList(unwanted)) return live;
  const deleted = positionsIn(unwanted, place);
  return live.filter((item) => isRecord(item) || !deleted.has(identityOf(item, place)));
}
