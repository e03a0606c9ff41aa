const NAMED: Readonly<Record<string, string>> = {
  '\x07': '\\a',
  '\b': '\\b',
  '\f': '\\f',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '\v': '\\v',
  '\\': '\\\\',
  '"': '\\"',
};
const UNPRINTABLE = /["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

/** Escapes only what has a letter of its own, as `strings.quote` does. */
export const quoteLightly = (text: string): string =>
  `"${text.replace(UNPRINTABLE, (character) => NAMED[character] ?? character)}"`;

/** Go's `%q`. */
export const quote = (text: string): string =>
  `"${text.replace(UNPRINTABLE, (character) => NAMED[character] ?? numbered(character.codePointAt(0) ?? 0))}"`;

function numbered(codePoint: number): string {
  const [letter, width] = codePoint < 0x80 ? ['x', 2] : codePoint < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${codePoint.toString(16).padStart(width, '0')}`;
}
