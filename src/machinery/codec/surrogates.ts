// A JavaScript string can hold half a surrogate pair, which is no character. Strict parsers refuse a whole reply for one.

const LONE_SURROGATES = /\p{Surrogate}/gu;
const SURROGATE_ESCAPE = /\\u[dD][89a-fA-F]/;
/** Matches every escape, so that `\\ud800` is not taken for one. It captures half a pair. */
const ESCAPES = /\\(?:ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|(ud[89a-f][\da-f]{2})|.)/gi;

/** With U+FFFD for each half of a pair. */
export const wellFormed = (text: string): string => text.replace(LONE_SURROGATES, '\ufffd');

/** JSON text with U+FFFD for each escaped half of a pair, as Go reads it. */
export const wellFormedJson = (json: string): string =>
  json.includes('\\u') && SURROGATE_ESCAPE.test(json)
    ? json.replace(ESCAPES, (escape, half) => (half === undefined ? escape : '\\ufffd'))
    : json;
