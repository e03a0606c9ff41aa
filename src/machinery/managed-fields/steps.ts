import { wellFormedJson } from '../codec/surrogates.js';
import { isRecord, ownValue } from '../json.js';
import type { SchemaNode } from '../scheme/schema-node.js';

export const fieldStep = (name: string): string => `f:${name}`;

const keyStep = (keys: readonly (readonly [string, unknown])[]): string =>
  `k:{${keys
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => `${JSON.stringify(name)}:${JSON.stringify(value)}`)
    .join(',')}}`;

const valueStep = (value: unknown): string => `v:${JSON.stringify(value)}`;

/** The step of an item whose keys are all missing. */
export const KEYLESS_STEP = keyStep([]);

/** What identifies an item in a list of type map or set. A key that is left out counts as its default. */
export function itemStep(list: SchemaNode, item: unknown): string {
  const names = list.schema['x-kubernetes-list-map-keys'];
  if (names === undefined) return valueStep(item);
  const keyOf = (name: string) =>
    (isRecord(item) ? ownValue(item, name) : undefined) ?? list.items?.child(name)?.schema.default;
  return keyStep(names.map((name) => [name, keyOf(name)] as const).filter(([, value]) => value !== undefined));
}

/** The one spelling of a step that a client wrote in its own way, or undefined if it is no step. */
export function canonicalStep(step: string): string | undefined {
  if (step.startsWith('f:')) return step;
  try {
    const value: unknown = JSON.parse(wellFormedJson(step.slice(2)));
    if (step.startsWith('v:')) return valueStep(value);
    return step.startsWith('k:') && isRecord(value) ? keyStep(Object.entries(value)) : undefined;
  } catch {
    return undefined;
  }
}

/** Each path under a key repeats it, and a reply can hold a thousand paths. A label's key fits. */
const MAX_DESCRIBED_CHARACTERS = 512;

/** Such as `.spec.ports[name="http"].number`. */
export function describePath(steps: readonly string[]): string {
  let text = '';
  for (const step of steps) {
    text +=
      step.length > MAX_DESCRIBED_CHARACTERS ? `.${step.slice(2, MAX_DESCRIBED_CHARACTERS + 2)}` : describeStep(step);
    if (text.length > MAX_DESCRIBED_CHARACTERS) return `${text.slice(0, MAX_DESCRIBED_CHARACTERS)}...`;
  }
  return text;
}

function describeStep(step: string): string {
  const text = step.slice(2);
  if (step.startsWith('f:')) return `.${text}`;
  const keys: unknown = JSON.parse(text);
  if (step.startsWith('v:') || !isRecord(keys)) return `[=${text}]`;
  return `[${Object.entries(keys)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(',')}]`;
}
