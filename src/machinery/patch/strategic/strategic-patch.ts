import { Malformed } from '../../codec/document.js';
import { tooLarge } from '../../errors/status.js';
import { deleteOwn, isList, isRecord, ownValue, setOwn } from '../../json.js';
import type { SchemaNode } from '../../scheme/schema.js';
import { Budget } from '../budget.js';
import { applyMergePatch } from '../merge-patch.js';
import {
  asNewValue,
  hasPatchDirective,
  PATCH,
  readDirectives,
  RETAIN_KEYS,
  retainKeys,
  SET_ORDER,
} from './directives.js';
import { normalizeElementOrder, identityOf, positionsIn, validateElementOrder } from './list-order.js';
import { badPatch, hasStrategy, inside, mergeKeyOf, type Location } from './location.js';

/** The list items that a strategic merge patch names again, each counted every time. Real patches hardly repeat. */
const MAX_REVISITED_BYTES = 3 * 1024 * 1024;

type Fields = Record<string, unknown>;

/**
 * Throws Malformed for a patch of the wrong form. The function that it returns takes over its target, and gives a
 * result that shares nothing with the patch.
 */
export function parseStrategicPatch(patch: unknown, root: SchemaNode): (target: unknown) => unknown {
  const fields = patch ?? {};
  if (!isRecord(fields)) throw new Malformed('a strategic merge patch must be an object');
  return (target) => {
    const revisits = new Budget(MAX_REVISITED_BYTES, () =>
      tooLarge(`list items whose merge key the patch repeats may add up to at most ${MAX_REVISITED_BYTES} bytes`),
    );
    return mergeObject(isRecord(target) ? target : {}, structuredClone(fields), { node: root, revisits });
  };
}

/** Takes over both `live` and `patch`. */
function mergeObject(live: Fields, patch: Fields, location: Location): Fields {
  if (Object.hasOwn(patch, PATCH)) return replacementFor(patch, location);
  const directives = readDirectives(patch, location);
  const { values, orders, deletions } = directives;
  if (Object.hasOwn(patch, RETAIN_KEYS)) retainKeys(live, patch[RETAIN_KEYS], directives, location);

  function update(key: string, change: (value: unknown, location: Location) => unknown): void {
    const changed = change(ownValue(live, key), inside(location, key));
    if (changed === undefined) deleteOwn(live, key);
    else setOwn<unknown>(live, key, changed);
  }
  for (const [key, order] of orders) update(key, (list, at) => mergeInOrder(list, values.get(key), order, at));
  for (const [key, value] of values) if (!orders.has(key)) update(key, (old, at) => mergeValue(old, value, at));
  for (const [key, unwanted] of deletions) update(key, (list, at) => withoutValues(list, unwanted, at));
  return live;
}

function replacementFor({ [PATCH]: directive, ...fields }: Fields, location: Location): Fields {
  if (directive === 'replace') return fields;
  if (directive === 'delete') return {};
  throw badPatch(location, `${PATCH} must be "replace" or "delete"`);
}

/** Undefined removes the field. */
function mergeValue(live: unknown, patch: unknown, location: Location): unknown {
  if (patch === null) return undefined;
  if (location.node?.isFreeForm) return applyMergePatch(live, patch);
  if (isList(live) && isList(patch)) return mergeList(live, patch, location).items;
  if (!isRecord(live) || !isRecord(patch)) return asNewValue(patch);
  return hasStrategy(location, 'replace') ? patch : mergeObject(live, patch, location);
}

function mergeInOrder(live: unknown, patch: unknown, order: unknown, location: Location): unknown {
  if (!isList(order)) throw badPatch(location, `${SET_ORDER} must be a list`);
  if ((live !== undefined && !isList(live)) || (patch !== undefined && !isList(patch))) {
    throw badPatch(location, `${SET_ORDER} applies only to a list`);
  }
  if (patch === undefined) return live && normalizeElementOrder(live, { wanted: order, live }, location);
  validateElementOrder(patch, order, location);
  if (live === undefined) return asNewValue(patch);
  const { items, liveOrder } = mergeList(live, patch, location);
  return normalizeElementOrder(items, { wanted: order, live: liveOrder }, location);
}

/** Kubernetes takes a null to mean the whole field, and ignores anything else that is no list. */
function withoutValues(live: unknown, unwanted: unknown, location: Location): unknown {
  if (unwanted === null) return undefined;
  if (!isList(live) || !isList(unwanted)) return live;
  const deleted = positionsIn(unwanted, location);
  return live.filter((item) => isRecord(item) || !deleted.has(identityOf(item, location)));
}

interface MergedList {
  readonly items: unknown[];
  /** The order that `$setElementOrder` takes to be the server's. */
  readonly liveOrder: readonly unknown[];
}

function mergeList(live: unknown[], patch: unknown[], location: Location): MergedList {
  if (!hasStrategy(location, 'merge')) return { items: patch, liveOrder: live };
  if (mergeKeyOf(location) !== undefined) return mergeByKey(live, patch, location);
  return {
    items: normalizeElementOrder([...new Set([...live, ...patch])], { wanted: patch, live }, location),
    liveOrder: live,
  };
}

function mergeByKey(live: unknown[], patch: unknown[], location: Location): MergedList {
  const { deleted, replaces } = readListDirectives(patch, location);
  const wanted = patch.filter((item) => !hasPatchDirective(item));
  const kept = live.filter((item) => !deleted.has(identityOf(item, location)));
  if (replaces) return { items: normalizeElementOrder(wanted, { wanted, live: [] }, location), liveOrder: kept };

  const merged = [...kept];
  const positions = positionsIn(kept, location);
  const visited = new Set<unknown>();
  for (const item of wanted) {
    const identity = identityOf(item, location);
    const index = positions.get(identity) ?? merged.length;
    const current = merged[index];
    if (visited.has(identity)) location.revisits.spend(JSON.stringify(current).length);
    merged[index] = isRecord(current) && isRecord(item) ? mergeObject(current, item, inside(location, index)) : item;
    positions.set(identity, index);
    visited.add(identity);
  }
  // In Kubernetes new items move into the room that deleted ones left, and then count as the server's own.
  return {
    items: normalizeElementOrder(merged, { wanted, live: kept }, location),
    liveOrder: merged.slice(0, live.length),
  };
}

function readListDirectives(patch: unknown[], location: Location): { deleted: Set<unknown>; replaces: boolean } {
  const deleted = new Set<unknown>();
  let replaces = false;
  for (const item of patch.filter(isRecord).filter(hasPatchDirective)) {
    if (item[PATCH] === 'delete') deleted.add(identityOf(item, location));
    else if (item[PATCH] === 'replace') replaces = true;
    else throw badPatch(location, `${PATCH} must be "replace" or "delete"`);
  }
  return { deleted, replaces };
}
