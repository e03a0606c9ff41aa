import fc from 'fast-check';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { toTime } from '../../../machinery/meta/scalars.js';
import type { Schema } from '../../../machinery/scheme/schema.js';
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

const moments = fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
const zones = fc.constantFrom('Z', '+05:30', '-08:00');

const FORMATS = new Map<string, fc.Arbitrary<string>>([
  [
    'date-time',
    fc.oneof(
      moments.map(toTime),
      fc.tuple(moments, zones).map(([moment, zone]) => moment.toISOString().replace('Z', zone)),
    ),
  ],
  ['date', moments.map((moment) => moment.toISOString().slice(0, 10))],
  ['uuid', fc.uuid()],
]);

/** Strings in any script, within the schema's lengths, pattern and format. */
export function strings(schema: Schema, path: string): fc.Arbitrary<string> {
  const { minLength = 0, maxLength = Infinity, pattern = '' } = schema;
  const expression = new RegExp(pattern, 'u');
  return satisfying(candidates(schema, path), path, (text) => {
    const { length } = Array.from(text);
    return length >= minLength && length <= maxLength && expression.test(text);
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
  const formatted = FORMATS.get(format);
  if (formatted !== undefined) return formatted;
  const ordinary =
    pattern === undefined
      ? sequences(characters, { min, max, usualExtra: 8 }).map((text) => text.join(''))
      : matching(pattern, schema, path);
  return fc.oneof({ withCrossShrink: true }, { arbitrary: ordinary, weight: 7 }, awkwardWords);
}

/** An escape, a class, or a look-around with groups one level deep. */
const PATTERN_PARTS = /\\.|\[(?:\\.|[^\]\\])*\]|\(\?<?[=!](?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\)/gu;

/** fast-check takes tens of milliseconds to set up a pattern. This holds no more of them than the schemas do. */
const preparedPatterns = new Map<string, fc.Arbitrary<string>>();

function matching(pattern: string, { minLength = 0, maxLength }: Schema, path: string): fc.Arbitrary<string> {
  // fast-check cannot follow look-arounds or word boundaries. They only forbid, so the filter sees to them.
  const wider = pattern.replace(PATTERN_PARTS, (part) => (/^(?:\(|\\[bB])/.test(part) ? '' : part));
  // A repetition runs to about 10, 100 and 1,000 at these sizes.
  const size = minLength < 8 ? 'small' : minLength < 80 ? 'medium' : 'large';
  const key = JSON.stringify([wider, maxLength, size]);
  try {
    const prepared = preparedPatterns.get(key) ?? fc.stringMatching(new RegExp(wider, 'u'), { maxLength, size });
    preparedPatterns.set(key, prepared);
    return prepared;
  } catch (error) {
    throw new Error(`cannot generate ${path} from the pattern ${pattern}: ${messageOf(error)}`, { cause: error });
  }
}
