import { formatPath, type FieldPath } from '../../machinery/codec/document.js';
import { isList, isRecord } from '../../machinery/json.js';

function* partsOf(value: unknown, path: FieldPath = []): Generator<[part: unknown, path: FieldPath]> {
  if (!isList(value) && !isRecord(value)) return;
  yield [value, path];
  for (const [step, child] of isList(value) ? value.entries() : Object.entries(value)) {
    yield* partsOf(child, [...path, step]);
  }
}

/** The path of the first list or object in `value` that `other` holds too. */
export function firstSharedPart(value: unknown, other: unknown): string | undefined {
  const others = new Map(partsOf(other));
  for (const [part, path] of partsOf(value)) {
    if (others.has(part)) return formatPath(path) || 'the whole object';
  }
  return undefined;
}
