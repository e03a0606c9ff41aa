import { scaledTo } from '../../object-size.js';
import { Malformed } from '../document.js';
import { flowTokenAt, matchAt, parentAt, propertiesAt } from './tokens.js';

/**
 * The keys and values in a YAML body, under the default size limit. Enough for lines such as `replicas: 10`. Denser
 * text would keep other requests waiting for seconds.
 */
export const MAX_NODES = 500_000;
/**
 * The indentation that is added to a YAML body before it is parsed. One deeply indented key could otherwise make each
 * of a million short lines long.
 */
const MAX_ADDED_SPACES = 8 * 1024 * 1024;

export const tooManyNodes = (maxNodes: number): Malformed =>
  new Malformed(`the YAML holds more than ${maxNodes} keys and values: send it as JSON`);

const MARKER = /(?<=\n)(?:---|\.\.\.|%[^\n]*)(?![^ \t\n])/y;
const SPACE_OR_COMMENT = /[ \t\n]+|#[^\n]*/y;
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
export function indentContinuations(text: string, maxObjectBytes: number): string {
  const [maxNodes, maxAddedSpaces] = [scaledTo(maxObjectBytes, MAX_NODES), scaledTo(maxObjectBytes, MAX_ADDED_SPACES)];
  let [output, at, lineStart, parentColumn, openBrackets, entries, addedSpaces] = ['', 0, 0, -1, 0, 0, 0];

  const peek = (pattern: RegExp): string => matchAt(pattern, text, at);
  const take = (token: string, rewritten = token): void => {
    if (token.includes('\n')) lineStart = at + token.lastIndexOf('\n') + 1;
    output += rewritten;
    at += token.length;
  };
  const indented = (token: string): string =>
    token.replace(/\n *(?![ \n])/g, (start) => {
      addedSpaces += Math.max(0, parentColumn + 2 - start.length);
      if (addedSpaces <= maxAddedSpaces) return start.padEnd(parentColumn + 2);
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
    } else if (openBrackets === 0 && (token = parentAt(text, at))) {
      parentColumn = at - lineStart;
      entries++;
      take(token);
    } else if (openBrackets === 0 && (token = propertiesAt(text, at))) {
      take(token);
    } else if (openBrackets > 0 || `[{"'`.includes(text.charAt(at))) {
      token = flowTokenAt(text, at);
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
    if (entries > maxNodes) throw tooManyNodes(maxNodes);
  }
  return output;
}
