import { isRecord, setOwn } from '../json.js';
import { fieldSet, LEAF, NO_FIELDS, type FieldSet } from './field-set.js';
import { partsOf, type Typed } from './parts.js';

/** Each filler that was replaced, with its replacement. */
type Swaps = Set<string>;

const swap = (filler: unknown, replacement: unknown): string => JSON.stringify([filler, replacement]);

/**
 * Finds where a conversion has put the fillers of gaps whose path the target lacks, such as the default of a renamed
 * field. It gives them other values in `source`, in place, converts again, and looks for the same changes in the target.
 */
export function movedGaps(gaps: FieldSet, source: Typed, target: Typed, convertAgain: () => unknown): FieldSet {
  const swaps: Swaps = new Set();
  replaceFillers(gaps, source, target, swaps);
  if (swaps.size === 0) return NO_FIELDS;
  try {
    return swappedFields(target, { node: target.node, value: convertAgain() }, swaps);
  } catch {
    // A conversion that refuses the made-up values does more with them than move them.
    return NO_FIELDS;
  }
}

function replaceFillers(
  gaps: FieldSet,
  source: Typed,
  target: Typed | undefined,
  swaps: Swaps,
  keys?: readonly string[],
): void {
  if (gaps.children.size === 0) return;
  const [parts, counterparts] = [partsOf(source), target && partsOf(target)];
  for (const [step, gap] of gaps.children) {
    const [part, counterpart, name] = [parts?.get(step), counterparts?.get(step), step.slice(2)];
    // An item with another key would be another item.
    if (part === undefined || keys?.includes(name)) continue;
    replaceFillers(gap, part, counterpart, swaps, source.node?.schema['x-kubernetes-list-map-keys']);
    const replacement = counterpart === undefined ? anotherScalar(part) : undefined;
    if (replacement === undefined || !isRecord(source.value)) continue;
    swaps.add(swap(part.value, replacement));
    setOwn(source.value, name, replacement);
  }
}

function anotherScalar({ node, value }: Typed): unknown {
  if (node?.schema.enum) return node.schema.enum.find((choice) => choice !== value);
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value + 1;
  return typeof value === 'string' ? `${value}0` : undefined;
}

function swappedFields(first: Typed, second: Typed | undefined, swaps: Swaps): FieldSet {
  if (second === undefined || first.value === second.value) return NO_FIELDS;
  if (typeof first.value !== 'object') return swaps.has(swap(first.value, second.value)) ? LEAF : NO_FIELDS;
  const counterparts = partsOf(second);
  return fieldSet(false, partsOf(first) ?? [], (part, step) => swappedFields(part, counterparts?.get(step), swaps));
}
