// To a custom resource any number is well formed, and it is validation that refuses 2.5 for an int32.
import { isList, isRecord, setOwn } from '../json.js';
import { settleQuantity } from '../quantity.js';
import type { SchemaNode } from '../scheme/schema.js';
import { isQuantity, unmetType } from '../validation/typed-dialect.js';
import { MAX_OBJECT_DEPTH } from './document.js';
import type { Decoded, VersionCodec } from './version-codec.js';

interface UnfitNumber {
  readonly node: SchemaNode;
  readonly value: number;
  readonly replace: (value: number | string) => void;
}

/** The numbers in integer fields that have a fraction or are out of range. Metadata has rules of its own. */
export function unfitNumbers(root: SchemaNode, data: unknown): UnfitNumber[] {
  const found: UnfitNumber[] = [];

  function visit(node: SchemaNode | undefined, value: unknown, depth: number, replace: UnfitNumber['replace']): void {
    if (node === undefined || depth > MAX_OBJECT_DEPTH) return;
    if (typeof value === 'number') {
      const takesIntegers = node.schema.type === 'integer' || node.schema['x-kubernetes-int-or-string'];
      if (takesIntegers && unmetType(node.schema, value)) found.push({ node, value, replace });
    } else if (isList(value)) {
      value.forEach((item, index) => visit(node.items, item, depth + 1, (other) => (value[index] = other)));
    } else if (isRecord(value)) {
      for (const key of Object.keys(value)) {
        if (depth === 0 && key === 'metadata') continue;
        visit(node.child(key), value[key], depth + 1, (other) => setOwn(value, key, other));
      }
    }
  }

  visit(root, data, 0, () => undefined);
  return found;
}

/** Spells each quantity such as 0.5 as decoding does, in place, so that it compares equal to the stored one. */
export function settleQuantities(root: SchemaNode, data: unknown): void {
  for (const { node, value, replace } of root.isCustom ? [] : unfitNumbers(root, data)) {
    if (isQuantity(node.schema)) replace(settleQuantity(value));
  }
}

/** Like `codec.decode`, but leaves unfit numbers in the object for validation to find. */
export function decodeAnyNumbers(codec: VersionCodec, data: unknown): Decoded {
  const unfit = codec.root.isCustom
    ? []
    : unfitNumbers(codec.root, data).filter(({ node }) => !isQuantity(node.schema));
  for (const { replace } of unfit) replace(0);
  const decoded = codec.decode(data);
  for (const { replace, value } of unfit) replace(value);
  return decoded;
}
