import { wellFormedJson } from '../codec/json-text.js';
import { isRecord, ownValue } from '../json.js';
import type { SchemaNode } from '../scheme/schema.js';

export const fieldElement = (name: string): string => `f:${name}`;

const keyElement = (keys: readonly (readonly [string, unknown])[]): string =>
  `k:{${keys
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `${JSON.stringify(name)}:${JSON.stringify(value)}`)
    .join(',')}}`;

const valueElement = (value: unknown): string => `v:${JSON.stringify(value)}`;

/** The element of an item whose keys are all missing. */
export const KEYLESS_ELEMENT = keyElement([]);

/** What identifies an item in a list of type map or set. A key that is left out counts as its default. */
export function itemElement(list: SchemaNode, item: unknown): string {
  const names = list.schema['x-kubernetes-list-map-keys'];
  if (names === undefined) return valueElement(item);
  const keyOf = (name: string) =>
    (isRecord(item) ? ownValue(item, name) : undefined) ?? list.items?.child(name)?.schema.default;
  return keyElement(names.map((name) => [name, keyOf(name)] as const).filter(([, value]) => value !== undefined));
}

/** The one spelling of a path element that a client wrote in its own way, or undefined if it is no element. */
export function canonicalElement(element: string): string | undefined {
  if (element.startsWith('f:')) return element;
  try {
    const value: unknown = JSON.parse(wellFormedJson(element.slice(2)));
    if (element.startsWith('v:')) return valueElement(value);
    return element.startsWith('k:') && isRecord(value) ? keyElement(Object.entries(value)) : undefined;
  } catch {
    return undefined;
  }
}

/** One step of a field's path in a reply, which can hold a thousand paths that all repeat it. A label's key fits. */
const MAX_DESCRIBED_CHARACTERS = 512;

/** Such as `.spec.ports[name="http"].number`. */
export function describePath(elements: readonly string[]): string {
  let text = '';
  for (const element of elements) {
    text +=
      element.length > MAX_DESCRIBED_CHARACTERS
        ? `.${element.slice(2, MAX_DESCRIBED_CHARACTERS + 2)}`
        : describeElement(element);
    if (text.length > MAX_DESCRIBED_CHARACTERS) return `${text.slice(0, MAX_DESCRIBED_CHARACTERS)}...`;
  }
  return text;
}

function describeElement(element: string): string {
  const text = element.slice(2);
  if (element.startsWith('f:')) return `.${text}`;
  const keys: unknown = JSON.parse(text);
  if (element.startsWith('v:') || !isRecord(keys)) return `[=${text}]`;
  return `[${Object.entries(keys)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(',')}]`;
}
