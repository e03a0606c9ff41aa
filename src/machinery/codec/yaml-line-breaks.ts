import { FAILSAFE_SCHEMA, load } from 'js-yaml';
import { Malformed } from './document.js';

// Where js-yaml reads line breaks otherwise than Kubernetes does.

const SEPARATOR_BESIDE_SPACE = /[ \t\r\n][\u2028\u2029]|[\u2028\u2029][ \t\r\n]/;
/** Matches every escape, so that `\\` starts none. It captures the empty lines after an escaped line break. */
const ESCAPES = /\\(?:(?:\r\n?|\n)((?:[ \t]*(?:\r\n?|\n))+)|.)/gs;

/** Kubernetes has YAML 1.1's three further line breaks. Throws Malformed where one would change a value. */
export function withPlainLineBreaks(text: string): string {
  const at = text.search(SEPARATOR_BESIDE_SPACE);
  if (at < 0) return text.replace(/^\ufeff/, '').replaceAll('\u0085', '\n');
  const line = text.slice(0, at + 1).split('\n').length;
  throw new Malformed(`line ${line} has a Unicode line or paragraph separator: write it as "\\L" or "\\P", in quotes`);
}

/** The value of the scalar that the loader read from `text` between `start` and `end`. */
export function mendScalar(value: string, text: string, start: number, end: number): string {
  if (end > text.length) return withoutAddedBreak(value, text);
  return text[end - 1] === '"' ? withEmptyLines(value, text.slice(start, end)) : value;
}

/** The loader adds a line break to a text that ends without one, and a block scalar at its end takes that in. */
function withoutAddedBreak(value: string, text: string): string {
  const endsInIndentation = /^ +$/.test(text.slice(Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1));
  const hasIt = endsInIndentation ? /(?:^|\n) *\n$/.test(value) : value.endsWith('\n');
  return hasIt ? value.slice(0, -1) : value;
}

/** In double quotes, the loader drops the empty lines that follow an escaped line break. */
function withEmptyLines(value: string, source: string): string {
  if (!/\\[\r\n]/.test(source)) return value;
  const quoted = source.replace(/^(?:\s|#.*|[!&]\S*)*/, '');
  if (!quoted.startsWith('"')) return value;
  const spelledOut = quoted.replace(ESCAPES, (escape, empty?: string) =>
    empty === undefined ? escape : `${empty.replace(/[ \t]*(?:\r\n?|\n)/g, '\\n')}\\\n`,
  );
  return String(load(spelledOut, { schema: FAILSAFE_SCHEMA }));
}
