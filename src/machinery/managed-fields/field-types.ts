import { shortened } from '../errors/field-errors.js';
import { goText } from '../go/values.js';
import { isList, isRecord } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';
import { itemElement, KEYLESS_ELEMENT } from './path-element.js';
import { isGranular } from './typed-value.js';

/**
 * Why field management cannot read a CRD's object, if it cannot. Decoding has refused no type there, and field management
 * is laxer than validation: it takes a null anywhere, and any field below one that preserves unknown fields.
 */
export function fieldTypeProblem(node: SchemaNode | undefined, value: unknown, isOpen = false): string | undefined {
  if (node === undefined || value === null || value === undefined) return undefined;
  const expected = unmetShape(node, value);
  if (expected !== undefined) return `: expected ${expected}, got ${shortened(goText(value))}`;
  // Metadata has a type of its own, wherever it is.
  const isOpenHere = node.isFreeForm || (isOpen && node.isCustom);
  if (isList(value)) return itemProblem(node, value, isOpenHere);
  if (!isRecord(value)) return undefined;
  const { properties, additionalProperties } = node.schema;
  const isClosed =
    additionalProperties === undefined ? !isOpenHere && (properties ?? node.isResource) : !additionalProperties;
  for (const key in value) {
    const field = node.child(key);
    const problem =
      !field && isClosed ? ': field not declared in schema' : fieldTypeProblem(field, value[key], isOpenHere);
    if (problem !== undefined) return `.${key}${problem}`;
  }
  return undefined;
}

function unmetShape({ schema: { type, format } }: SchemaNode, value: unknown): string | undefined {
  switch (type) {
    case 'object':
      return isRecord(value) ? undefined : 'map';
    case 'array':
      return isList(value) ? undefined : 'list';
    case 'integer':
    case 'number':
      return typeof value === 'number' ? undefined : 'numeric (int or float)';
    case 'boolean':
      return typeof value === 'boolean' ? undefined : 'boolean';
    case 'string':
      if (format === undefined || format === 'byte') return typeof value === 'string' ? undefined : 'string';
      return typeof value === 'object' ? 'any scalar' : undefined;
    case undefined:
      return undefined;
  }
}

function itemProblem(list: SchemaNode, items: readonly unknown[], isOpen: boolean): string | undefined {
  const isAssociative = isGranular(list, 'list');
  for (const [index, item] of items.entries()) {
    const unfit = isAssociative ? elementProblem(list, item) : undefined;
    if (unfit !== undefined) return `: element ${index}: ${unfit}`;
    const problem = fieldTypeProblem(list.items, item, isOpen);
    if (problem !== undefined) return `[${index}]${problem}`;
  }
  return undefined;
}

function elementProblem(list: SchemaNode, item: unknown): string | undefined {
  if (list.schema['x-kubernetes-list-type'] === 'set') {
    return typeof item === 'object' ? 'associative list without keys has an element that is not a scalar' : undefined;
  }
  if (!isRecord(item)) return 'associative list with keys may not have non-map elements';
  return itemElement(list, item) === KEYLESS_ELEMENT
    ? 'associative list with keys has an element that omits all key fields'
    : undefined;
}
