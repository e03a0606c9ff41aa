import { ownValue, setOwn } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import { itemElement } from './path-element.js';
import { isGranularList, isGranularRecord, itemsByElement, membersOf } from './typed-value.js';

/** The applied value laid over the live one. Nothing is removed, neither is changed, and the result shares with both. */
export function merge(node: SchemaNode | undefined, live: unknown, applied: unknown): unknown {
  // A null says nothing about the members of a container.
  if (applied === null && membersOf({ node, value: live })?.size) return live;
  if (node && isGranularList(node, live) && isGranularList(node, applied)) return mergeLists(node, live, applied);
  if (!isGranularRecord(node, live) || !isGranularRecord(node, applied)) return applied;
  const merged = { ...live };
  for (const [name, value] of Object.entries(applied)) {
    setOwn(merged, name, merge(node?.child(name), ownValue(live, name), value));
  }
  return merged;
}

/**
 * The applied items keep the applied order. Other items stay ahead of the shared item that they stood before, and so
 * new items come after them.
 */
function mergeLists(node: SchemaNode, live: readonly unknown[], applied: readonly unknown[]): unknown[] {
  const [liveItems, appliedItems] = [itemsByElement(node, live), itemsByElement(node, applied)];
  const upcomingShared = [...appliedItems.keys()].filter((element) => liveItems.has(element)).reverse();
  const unvisited = live.map((item) => ({ element: itemElement(node, item), item })).reverse();
  const merged: unknown[] = [];

  function keepOthersUpTo(shared: string | undefined): void {
    for (let next = unvisited.at(-1); next !== undefined && next.element !== shared; next = unvisited.at(-1)) {
      unvisited.pop();
      if (!appliedItems.has(next.element)) merged.push(next.item);
    }
  }

  for (const [element, [item]] of appliedItems) {
    keepOthersUpTo(upcomingShared.at(-1));
    const counterparts = liveItems.get(element);
    if (counterparts !== undefined) upcomingShared.pop();
    merged.push(counterparts?.length === 1 ? merge(node.items, counterparts[0], item) : item);
  }
  keepOthersUpTo(undefined);
  return merged;
}
