import fc from 'fast-check';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { Schema } from '../../../machinery/scheme/schema.js';
import { patternProblem } from '../../../machinery/validation/patterns.js';

/** fast-check takes tens of milliseconds to set up a pattern. This holds no more of them than the schemas do. */
const preparedPatterns = new Map<string, fc.Arbitrary<string>>();

/** Strings of which many match the pattern. The caller filters them. */
export function matching(pattern: string, { minLength = 0, maxLength }: Schema, path: string): fc.Arbitrary<string> {
  const source = forFastCheck(pattern);
  // A repetition runs to about 10, 100 and 1,000 at these sizes.
  const size = minLength < 8 ? 'small' : minLength < 80 ? 'medium' : 'large';
  const key = JSON.stringify([source, maxLength, size]);
  try {
    const prepared = preparedPatterns.get(key) ?? fc.stringMatching(new RegExp(source, 'u'), { maxLength, size });
    preparedPatterns.set(key, prepared);
    return prepared;
  } catch (error) {
    throw new Error(`cannot generate ${path} from the pattern ${pattern}: ${messageOf(error)}`, { cause: error });
  }
}

const LOOK_AROUND = /\(\?<?[=!](?:\\.|[^()\\]|\((?:\\.|[^()\\])*\))*\)/;
const ESCAPE = /\\Q.*?(?:\\E|$)|\\[pPxu]\{[^}]*\}|\\[pP].|\\./s;
const CLASS = /\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]/s;
/** Flags, a group with flags or a name, and a bracket or a brace that stands for itself. */
const OTHER_PARTS = /\(\?[imsU-]+[:)]|\(\?P<\w+>|\{\d+(?:,\d*)?\}|[\]{}]/;
const PARTS = new RegExp([ESCAPE, CLASS, LOOK_AROUND, OTHER_PARTS].map(({ source }) => source).join('|'), 'gs');
const CLASS_PARTS = new RegExp(`${ESCAPE.source}|\\[:(\\w+):\\]|[[\\]]`, 'gs');

const POSIX_CLASSES: Readonly<Record<string, string>> = {
  alnum: '0-9A-Za-z',
  alpha: 'A-Za-z',
  ascii: '\\x00-\\x7f',
  blank: '\\t ',
  cntrl: '\\x00-\\x1f\\x7f',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-/:-@\\x5b-`\\x7b-~',
  space: '\\t-\\r ',
  upper: 'A-Z',
  word: '\\w',
  xdigit: '0-9A-Fa-f',
};

const ASSERTIONS: Readonly<Record<string, string>> = { A: '^', z: '$', b: '', B: '' };

/** RE2's syntax as JavaScript's. What only forbids, such as a look-around, is left out, and so are flags. */
const forFastCheck = (pattern: string): string =>
  pattern.replace(PARTS, (part) => {
    if (part.startsWith('\\')) return escapeInJavaScript(part);
    if (part.startsWith('[')) return `[${part.slice(1, -1).replace(CLASS_PARTS, partOfClass)}]`;
    if (part.startsWith('(')) return part.endsWith(')') ? '' : '(?:';
    return part.length === 1 ? literal(part) : part;
  });

const partOfClass = (part: string, posixName: string | undefined): string =>
  POSIX_CLASSES[posixName ?? ''] ?? (part.startsWith('\\') ? escapeInJavaScript(part) : literal(part));

function escapeInJavaScript(escape: string): string {
  const [letter = '', argument] = [escape[1], escape.slice(2).replace(/^\{(.*)\}$/, '$1')];
  if (letter === 'Q') return literal(escape.slice(2).replace(/\\E$/, ''));
  if (letter === 'x' && argument) return `\\u{${argument}}`;
  if (/[pP]/.test(letter)) return `\\${letter}{${isScript(argument) ? 'Script=' : ''}${argument}}`;
  if (letter in ASSERTIONS) return ASSERTIONS[letter] ?? '';
  return /[A-Za-z\d]/.test(letter) ? escape : literal(letter);
}

/** RE2 knows a script by its bare name, and a category by one or two letters. */
const isScript = (name: string): boolean => name.length > 2 && patternProblem(`\\p{${name}}`) === undefined;

const literal = (text: string): string =>
  text.replace(/[ -/:-@[-`{-~]/g, (character) => `\\x${character.charCodeAt(0).toString(16)}`);
