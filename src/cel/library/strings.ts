import { fail } from '../errors.js';
import { quoteLightly } from '../../machinery/go/quote.js';
import { traversalCost, type Meter } from '../meter.js';
import { LIST, listOf, listOfType, type CelList } from '../values/collections.js';
import { codePointCount, search, searchBack, unitOffset } from '../values/text.js';
import { BOOL, INT, STRING, typeOf } from '../values/value.js';
import { func, method, type Library } from './overload.js';
import { formatString } from './string-format.js';

const STRINGS = LIST.of(STRING);
/** Unicode's White_Space, which differs from what JavaScript trims in U+0085 and U+FEFF. */
const SPACE = /\p{White_Space}/u;

export const textCost = (text: string): number => traversalCost(codePointCount(text));
const twiceTextCost = (text: string): number => traversalCost(2 * codePointCount(text));
const searchCost = (text: string): number => Math.floor(Buffer.byteLength(text) * 0.1);
/** Which of the two is counted depends on the version of Kubernetes. */
const affixCost = (text: string, affix: string): number => textCost(text.length < affix.length ? text : affix);

const outOfRange = (index: bigint): never => fail(`index out of range: ${index}`);

function offsetOf(text: string, index: bigint): number {
  return index < 0 || index > codePointCount(text) ? outOfRange(index) : unitOffset(text, Number(index));
}

function charAt(text: string, index: bigint): string {
  const codePoint = text.codePointAt(offsetOf(text, index));
  return codePoint === undefined ? '' : String.fromCodePoint(codePoint);
}

function substring(text: string, start: bigint, end: bigint): string {
  if (start > end) fail(`invalid substring range. start: ${start}, end: ${end}`);
  return text.slice(offsetOf(text, start), offsetOf(text, end));
}

const searching =
  (find: typeof searchBack) =>
  (text: string, needle: string, from: bigint): bigint => {
    if (needle === '') return from;
    if (from < 0) outOfRange(from);
    const at = from < codePointCount(text) ? find(text, needle, offsetOf(text, from)) : -1;
    return at < 0 ? -1n : BigInt(codePointCount(text.slice(0, at)));
  };
const indexFrom = searching(search);
const lastIndexFrom = searching(searchBack);

function lastIndexOf(text: string, needle: string): bigint {
  const count = BigInt(codePointCount(text));
  if (needle === '') return count;
  return count === 0n ? -1n : lastIndexFrom(text, needle, count - 1n);
}

/** At most `limit` parts, of which the last holds the rest. A negative limit is none. */
function split(text: string, separator: string, limit: bigint, meter: Meter): string[] {
  const parts: string[] = [];
  if (limit === 0n || (text === '' && separator === '')) return parts;
  const most = limit < 0 ? Infinity : Number(limit);
  let from = 0;
  while (parts.length + 1 < most) {
    meter.step();
    const at =
      separator === '' ? from + ((text.codePointAt(from) ?? 0) > 0xffff ? 2 : 1) : search(text, separator, from);
    if (at < 0 || at >= text.length) break;
    parts.push(text.slice(from, at));
    from = at + separator.length;
  }
  parts.push(text.slice(from));
  return parts;
}

function replace(text: string, old: string, replacement: string, limit: bigint, meter: Meter): string {
  if (limit === 0n) return text;
  if (old !== '') return joinParts(split(text, old, limit < 0 ? limit : limit + 1n, meter), replacement, meter);
  // The empty string is found before each character, and at the end.
  const parts = ['', ...split(text, '', limit, meter)];
  if (limit < 0 || limit >= parts.length) parts.push('');
  return joinParts(parts, replacement, meter);
}

function joinParts(parts: readonly string[], separator: string, meter: Meter): string {
  meter.buildText(parts.reduce((length, part) => length + part.length + separator.length, 0));
  return parts.join(separator);
}

function join(list: CelList, separator: string, meter: Meter): string {
  meter.step(list.size);
  const parts = list
    .toArray()
    .map((item) => (typeof item === 'string' ? item : fail(`join: invalid input of type ${typeOf(item).name}`)));
  const text = joinParts(parts, separator, meter);
  meter.charge(twiceTextCost(text));
  return text;
}

export function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

const contains = (text: string, part: string): boolean => search(text, part) >= 0;
const lowerAscii = (text: string): string => text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
const upperAscii = (text: string): string => text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());

export const strings: Library = {
  overloads: [
    method('contains', [STRING, STRING], BOOL, contains, (text, part) => textCost(text) * textCost(part)),
    method('startsWith', [STRING, STRING], BOOL, (text, start) => text.startsWith(start), affixCost),
    method('endsWith', [STRING, STRING], BOOL, (text, end) => text.endsWith(end), affixCost),
    method('charAt', [STRING, INT], STRING, charAt),
    method('indexOf', [STRING, STRING], INT, (text, needle) => indexFrom(text, needle, 0n), searchCost),
    method('indexOf', [STRING, STRING, INT], INT, indexFrom, searchCost),
    method('lastIndexOf', [STRING, STRING], INT, lastIndexOf, searchCost),
    method('lastIndexOf', [STRING, STRING, INT], INT, lastIndexFrom, searchCost),
    method('lowerAscii', [STRING], STRING, lowerAscii, textCost),
    method('upperAscii', [STRING], STRING, upperAscii, textCost),
    method('trim', [STRING], STRING, trim, textCost),
    method('substring', [STRING, INT], STRING, (text, start) => text.slice(offsetOf(text, start)), textCost),
    method('substring', [STRING, INT, INT], STRING, substring, textCost),
    method(
      'replace',
      [STRING, STRING, STRING],
      STRING,
      (text, old, by, meter) => replace(text, old, by, -1n, meter),
      twiceTextCost,
    ),
    method('replace', [STRING, STRING, STRING, INT], STRING, replace, twiceTextCost),
    method('split', [STRING, STRING], STRINGS, (text, at, meter) => listOf(split(text, at, -1n, meter)), twiceTextCost),
    method('split', [STRING, STRING, INT], STRINGS, (...args) => listOf(split(...args)), twiceTextCost),
    method(
      'join',
      [listOfType(STRING)],
      STRING,
      (list, meter) => join(list, '', meter),
      () => 0,
    ),
    method('join', [listOfType(STRING), STRING], STRING, join, () => 0),
    method('format', [STRING, LIST], STRING, formatString, textCost),
    func('strings.quote', [STRING], STRING, quoteLightly, textCost),
  ],
};
