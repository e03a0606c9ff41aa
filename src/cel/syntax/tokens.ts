import { UnsupportedError } from '../errors.js';

export interface Token {
  readonly kind: 'symbol' | 'word' | 'quoted-word' | 'int' | 'uint' | 'double' | 'string' | 'bytes' | 'end';
  /** For a string, its value. For bytes, their value in Latin-1. */
  readonly text: string;
  readonly offset: number;
}

const SPACE = /[ \t\r\n\f]+|\/\/[^\n]*/y;
const QUOTE = /([bB]?)([rR]?)("""|'''|"|')/y;
const ESCAPE = /\\(?:([abfnrtv"'\\?`])|([0-3][0-7]{2})|[xX]([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/y;
const CONTROLS: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
/** The first that matches is taken. */
const PATTERNS: readonly (readonly [Token['kind'], RegExp])[] = [
  ['word', /[A-Za-z_]\w*/y],
  ['double', /(?:\d+\.\d+|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+/y],
  ['uint', /(?:0x[\da-fA-F]+|\d+)[uU]/y],
  ['int', /0x[\da-fA-F]+|\d+/y],
  ['symbol', /[=!<>]=|&&|\|\||[-+*/%!<>?:.,()[\]{}]/y],
  ['quoted-word', /`[\w./ -]+`/y],
];

export function syntaxError(source: string, offset: number, problem: string): Error {
  const lines = source.slice(0, offset).split('\n');
  return new UnsupportedError(`${problem} at line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`);
}

function matchAt(pattern: RegExp, source: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(source);
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let offset = 0; offset < source.length;) {
    const space = matchAt(SPACE, source, offset);
    if (space) {
      offset += space[0].length;
      continue;
    }
    const { token, end } = readQuoted(source, offset) ?? readPlain(source, offset);
    tokens.push(token);
    offset = end;
  }
  return tokens;
}

function readPlain(source: string, offset: number): { token: Token; end: number } {
  for (const [kind, pattern] of PATTERNS) {
    const text = matchAt(pattern, source, offset)?.[0];
    if (text !== undefined) return { token: { kind, text, offset }, end: offset + text.length };
  }
  throw syntaxError(source, offset, 'unexpected character');
}

function readQuoted(source: string, offset: number): { token: Token; end: number } | undefined {
  const [opening, bytes, raw, quote] = matchAt(QUOTE, source, offset) ?? [];
  if (opening === undefined || quote === undefined) return undefined;
  let text = '';
  let at = offset + opening.length;
  while (!source.startsWith(quote, at)) {
    const codePoint = source.codePointAt(at);
    const character = codePoint === undefined ? '' : String.fromCodePoint(codePoint);
    if (character === '' || (quote.length === 1 && '\r\n'.includes(character))) {
      throw syntaxError(source, offset, 'unterminated string');
    }
    if (character === '\\' && !raw) {
      const escape = matchAt(ESCAPE, source, at);
      const value = escape && unescape(escape, Boolean(bytes));
      if (!escape || value === null) throw syntaxError(source, at, 'invalid escape');
      text += value;
      at += escape[0].length;
    } else if (character === '\r') {
      text += '\n';
      at += source.startsWith('\r\n', at) ? 2 : 1;
    } else {
      text += bytes ? Buffer.from(character).toString('latin1') : character;
      at += character.length;
    }
  }
  return { token: { kind: bytes ? 'bytes' : 'string', text, offset }, end: at + quote.length };
}

function unescape([, simple, octal, hex, short, long]: RegExpExecArray, isBytes: boolean): string | null {
  if (simple !== undefined) return CONTROLS[simple] ?? simple;
  if (octal !== undefined) return String.fromCharCode(parseInt(octal, 8));
  if (hex !== undefined) return String.fromCharCode(parseInt(hex, 16));
  const codePoint = parseInt(short ?? long ?? '', 16);
  const isValid = codePoint <= 0x10ffff && (codePoint < 0xd800 || codePoint > 0xdfff);
  return isValid && !isBytes ? String.fromCodePoint(codePoint) : null;
}
