// CEL counts and orders text by code points, and JavaScript by UTF-16 units.

const SURROGATE = /[\ud800-\udfff]/;
/** The engine's own search can take the product of the two lengths, and cannot be interrupted. */
const NATIVE_SEARCH_NEEDLE_LENGTH = 64;

const isHighSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xd800;

export function codePointCount(text: string): number {
  if (!SURROGATE.test(text)) return text.length;
  let count = 0;
  for (let at = 0; at < text.length; count++) at += isHighSurrogate(text.charCodeAt(at)) ? 2 : 1;
  return count;
}

/** Where the code point of that index starts. The index may be that of the end. */
export function unitOffset(text: string, index: number): number {
  if (!SURROGATE.test(text)) return index;
  let at = 0;
  for (let count = 0; count < index; count++) at += isHighSurrogate(text.charCodeAt(at)) ? 2 : 1;
  return at;
}

export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  if (!SURROGATE.test(a) && !SURROGATE.test(b)) return a < b ? -1 : 1;
  let at = 0;
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return Math.sign((a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1));
}

/** `indexOf`, in linear time. */
export function search(text: string, needle: string, from = 0): number {
  if (needle.length <= NATIVE_SEARCH_NEEDLE_LENGTH) return text.indexOf(needle, from);
  return occurrences(text, needle, from).next().value ?? -1;
}

/** `lastIndexOf`, in linear time. */
export function searchBack(text: string, needle: string, from: number): number {
  if (needle.length <= NATIVE_SEARCH_NEEDLE_LENGTH) return text.lastIndexOf(needle, from);
  let last = -1;
  for (const at of occurrences(text.slice(0, from + needle.length), needle, 0)) last = at;
  return last;
}

/** Knuth, Morris and Pratt's search. */
function* occurrences(text: string, needle: string, from: number): Generator<number, undefined> {
  const borders = new Int32Array(needle.length);
  const extend = (matched: number, unit: number): number => {
    while (matched > 0 && needle.charCodeAt(matched) !== unit) matched = borders[matched - 1] ?? 0;
    return needle.charCodeAt(matched) === unit ? matched + 1 : 0;
  };
  for (let at = 1; at < needle.length; at++) borders[at] = extend(borders[at - 1] ?? 0, needle.charCodeAt(at));
  for (let at = from, matched = 0; at < text.length; at++) {
    matched = extend(matched, text.charCodeAt(at));
    if (matched === needle.length) yield at + 1 - matched;
  }
  return undefined;
}

export const bufferOf = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
