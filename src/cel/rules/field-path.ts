import { ownValue } from '../../machinery/json.js';
import type { SchemaNode } from '../../machinery/scheme/schema.js';
import { fieldPath } from '../../machinery/scheme/walk.js';

const STEP = /\.([^.[\]]+)|\['((?:[^'\\]|\\[abfnrtv'\\])*)'\]/gy;
const CONTROLS: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** A rule's `fieldPath`, such as `.limits['a.b']`, as an error shows it. Undefined if the schema has no such field. */
export function resolveFieldPath(start: SchemaNode, text: string): string | undefined {
  let node: SchemaNode | undefined = start;
  let [path, length] = ['', 0];
  for (const [step, name, quoted = ''] of text.matchAll(STEP)) {
    const key = name ?? quoted.replace(/\\(.)/g, (_, letter: string) => CONTROLS[letter] ?? letter);
    if (!node) return undefined;
    const { properties, additionalProperties } = node.schema;
    if (properties ? !ownValue(properties, key) : additionalProperties === undefined) return undefined;
    path = properties ? fieldPath(path, key) : `${path}[${key}]`;
    node = node.declared(key);
    length += step.length;
  }
  return length === text.length ? path : undefined;
}
