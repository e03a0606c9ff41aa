import fc from 'fast-check';
import type { Schema } from '../../../machinery/scheme/schema.js';
import { isDecodable } from '../../../machinery/validation/decodable-formats.js';
import { hasFormat } from '../../../machinery/validation/formats.js';
import { matches } from '../../../machinery/validation/typed-dialect.js';
import { formatted } from './formats.js';
import { matching } from './patterns.js';
import { satisfying } from './satisfying.js';
import { sequences } from './sequences.js';

const between = (min: number, max: number): fc.Arbitrary<string> =>
  fc.integer({ min, max }).map((codePoint) => String.fromCodePoint(codePoint));

// Half a surrogate pair is left out: UTF-8 has no spelling for it.
const characters = fc.oneof(
  { withCrossShrink: true },
  { arbitrary: between(0x61, 0x7a), weight: 4 },
  { arbitrary: between(0x20, 0x7e), weight: 3 },
  fc.constantFrom(...Array.from('"\\\n\t\0 ,./:=~\u2028\uFEFF\u0301éßİЖשع中😀')),
  between(0x80, 0xd7ff),
  between(0xe000, 0x10ffff),
);

/** Words that an object's prototype, its order of keys or a loose parser takes for something else. */
const awkwardWords = fc.constantFrom('constructor', '__proto__', 'toString', 'toJSON', 'length', '0', 'null', 'true');

/** Strings in any script, within the schema's lengths, pattern and format. */
export function strings(schema: Schema, path: string): fc.Arbitrary<string> {
  const { minLength = 0, maxLength = Infinity, pattern } = schema;
  return satisfying(candidates(schema, path), path, (text) => {
    const { length } = Array.from(text);
    return length >= minLength && length <= maxLength && (pattern === undefined || matches(pattern, text));
  });
}

/** Any text, and often the two keys that careless code mishandles most. */
export const mapKeys = fc.oneof(
  { withCrossShrink: true },
  { arbitrary: strings({}, 'a key'), weight: 3 },
  fc.constantFrom('__proto__', 'constructor'),
);

/** The server refuses base64 in which they are set. */
const clearPaddingBits = (base64: string): string => Buffer.from(base64, 'base64').toString('base64');

function candidates(schema: Schema, path: string): fc.Arbitrary<string> {
  const { minLength: min, maxLength: max, format = '', pattern } = schema;
  if (format === 'byte') return fc.base64String({ minLength: min, maxLength: max }).map(clearPaddingBits);
  const inFormat = formatted(format);
  if (inFormat) {
    // A pattern such as ^https:// narrows the format, and one such as ^10\.0\.0\.\d$ leaves little of it.
    const fits = (text: string) => isDecodable(format, text) ?? hasFormat(format, text);
    return pattern === undefined ? inFormat : fc.oneof(inFormat, matching(pattern, schema, path)).filter(fits);
  }
  const ordinary =
    pattern === undefined
      ? sequences(characters, { min, max, usualExtra: 8 }).map((text) => text.join(''))
      : matching(pattern, schema, path);
  return fc.oneof({ withCrossShrink: true }, { arbitrary: ordinary, weight: 7 }, awkwardWords);
}
