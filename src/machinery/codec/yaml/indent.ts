import { Malformed } from '../document.js';

/**
 * The keys and values in a YAML body. Enough for 3 MiB of lines such as `replicas: 10`. Denser text would keep other
 * requests waiting for seconds.
 */
export const MAX_NODES = 500_000;
/**
 * The indentation that is added to a YAML body before it is parsed. One deeply indented key could otherwise make each
 * of a million short lines long.
 */
const MAX_ADDED_SPACES = 8 * 1024 * 1024;

export const tooManyNodes = (): Malformed =>
  new Malformed(`the YAML holds more than ${MAX_NODES} keys and values: send it as JSON`);

const QUOTED = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^']*(?:''[^']*)*'/.source;
const ANCHOR_OR_TAG = /!<[^<> \t\n]*>|(?:&|!(?!<))[^ \t\n,[\]{}]*/.source;
const PROPERTIES = `(?:(?:${ANCHOR_OR_TAG})(?:[ \\t]+|(?=\\n)))*`;
const PLAIN_KEY = /[^ \t\n"'[{#|>&!](?:[^\n:#]|:(?![ \t\n])|(?<![ \t])#)*/.source;
const PLAIN_IN_BRACKETS = /(?:[^,[\]{}:#]|:(?![ \t\n,[\]{}])|(?<![ \t\n])#)+(?<![ \t\n])/.source;

const MARKER = /(?<=\n)(?:---|\.\.\.|%[^\n]*)(?![^ \t\n])/y;
const SPACE_OR_COMMENT = /[ \t\n]+|#[^\n]*/y;
/** A `-`, or a key with its `:`. */
const PARENT = new RegExp(`(?:[-?:]|${PROPERTIES}(?:(?:${QUOTED})[ \\t]*|${PLAIN_KEY}):)(?=[ \\t\\n])`, 'y');
const VALUE_PROPERTIES = new RegExp(PROPERTIES, 'y');
const FLOW_TOKEN = new RegExp(`${QUOTED}|${ANCHOR_OR_TAG}|[,[\\]{}:?]|${PLAIN_IN_BRACKETS}`, 'y');
const LINE = /[^\n]*\n?/y;
const INDENT = / */y;

/**
 * Indents the lines that continue a `[`, a `{` or a quoted string further than their key. YAML 1.2 demands that, and so
 * does js-yaml. Kubernetes does not, and people write:
 *
 *     args: [
 *       --verbose,
 *     ]
 *
 * The text must start with a line break. Lines keep their numbers, and syntax errors are left to js-yaml.
 * Throws Malformed.
 */
export function indentContinuations(text: string): string {
  let [output, at, lineStart, parentColumn, openBrackets, entries, addedSpaces] = ['', 0, 0, -1, 0, 0, 0];

  const peek = (pattern: RegExp): string => {
    pattern.lastIndex = at;
    return pattern.exec(text)?.[0] ?? '';
  };
  const take = (token: string, rewritten = token): void => {
    if (token.includes('\n')) lineStart = at + token.lastIndexOf('\n') + 1;
    output += rewritten;
    at += token.length;
  };
  const indented = (token: string): string =>
    token.replace(/\n *(?![ \n])/g, (start) => {
      addedSpaces += Math.max(0, parentColumn + 2 - start.length);
      if (addedSpaces <= MAX_ADDED_SPACES) return start.padEnd(parentColumn + 2);
      throw new Malformed('too many lines inside brackets or quotes are indented less than their key');
    });
  const continuesScalar = (): boolean => {
    const { length } = peek(INDENT);
    return at < text.length && !peek(MARKER) && (length > parentColumn || text[at + length] === '\n');
  };

  while (at < text.length) {
    let token: string;
    if ((token = peek(SPACE_OR_COMMENT))) {
      // js-yaml takes any tab on the line of a `[` for indentation, and needs a space before a comment.
      if (token.startsWith('#')) take(token, ` ${token}`);
      else if (openBrackets > 0) take(token, indented(token.replaceAll('\t', ' ')));
      else take(token, at === lineStart || token.includes('\n') ? token : token.replaceAll('\t', ' '));
    } else if (openBrackets === 0 && (token = peek(MARKER))) {
      parentColumn = -1;
      take(token);
    } else if (openBrackets === 0 && (token = peek(PARENT))) {
      parentColumn = at - lineStart;
      entries++;
      take(token);
    } else if (openBrackets === 0 && (token = peek(VALUE_PROPERTIES))) {
      take(token);
    } else if (openBrackets > 0 || `[{"'`.includes(text.charAt(at))) {
      token = peek(FLOW_TOKEN);
      if (token === '[' || token === '{') openBrackets++;
      if (token === ']' || token === '}') openBrackets--;
      if (token === '[' || token === '{' || token === ',') entries++;
      take(token, indented(token));
    } else {
      // A plain or a block scalar, in which brackets and quotes are only text.
      do take(peek(LINE));
      while (continuesScalar());
    }
    // js-yaml cannot be stopped halfway, so what would fill the memory is refused before it starts.
    if (entries > MAX_NODES) throw tooManyNodes();
  }
  return output;
}
