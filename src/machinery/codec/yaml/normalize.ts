import { Malformed } from '../document.js';

/** Enough for 3 MiB of lines such as `replicas: 10`. Denser text would keep other requests waiting for seconds. */
export const MAX_NODES = 500_000;
/** One deeply indented key could otherwise make each of a million short lines long. */
const MAX_ADDED_SPACES = 8 * 1024 * 1024;

export const tooManyNodes = (): Malformed =>
  new Malformed(`the YAML holds more than ${MAX_NODES} keys and values: send it as JSON`);

export const lineAt = (text: string, position: number): number => text.slice(0, position + 1).split('\n').length;

/**
 * Kubernetes reads YAML 1.1, and leniently; js-yaml holds to the syntax of YAML 1.2. This rewrites the one as the other,
 * line for line, and puts an empty line first. Above all it indents lines that continue a `[`, a `{` or a quoted string:
 *
 *     args: [
 *       --verbose,
 *     ]
 *
 * Throws Malformed.
 */
export function normalizeYaml(written: string): string {
  const text = written.replace(/^\ufeff/, '').replace(/\r\n?|\u0085/g, '\n');
  const separator = text.search(/[ \t\n][\u2028\u2029]|[\u2028\u2029][ \t\n]/);
  if (separator >= 0) {
    const line = lineAt(text, separator);
    throw new Malformed(`line ${line} has a Unicode line or paragraph separator: write it as "\\L" or "\\P", in quotes`);
  }
  const mark = text.search(/^\ufeff/m);
  if (mark >= 0) throw new Malformed(`line ${lineAt(text, mark)} starts with a stray byte order mark`);
  // js-yaml does not measure the indentation of the first line.
  return new Scanner(`\n${text}`).rewrite();
}

// Each of these finds where a token ends.
const LINE_END = /\n/g;
const NAME_END = /[ \t\n,[\]{}]/g;
const VERBATIM_TAG_END = /(?<=>)/g;
const BLOCK_PLAIN_END = /\n|:(?![^ \t\n])|[ \t]#/g;
const FLOW_PLAIN_END = /[,[\]{}]|:(?![^ \t\n,[\]{}])|[ \t\n]#/g;

const DOCUMENT_MARKER = /(?:---|\.\.\.)(?![^ \t\n])/y;
const BLOCK_INDICATOR = /[-?:](?![^ \t\n])/y;
const FLOW_INDICATOR = /,|\?(?![^ \t\n])|:(?![^ \t\n,[\]{}])/y;
const BLOCK_SCALAR_HEADER = /[|>][-+\d]*/y;
const SPACES = / */y;

/** Follows the tokens just far enough to know what is inside brackets and quotes. Errors are left to js-yaml. */
class Scanner {
  readonly #text: string;
  #at = 0;
  #lineStart = 0;
  /** The column of the last key or `-` outside brackets. Its value must be indented further. */
  #parentColumn = -1;
  /** The column of what will be a key, if a `:` follows on this line. */
  #keyColumn: number | undefined;
  #lineHasKey = false;
  #openBrackets = 0;
  #isAfterNode = false;
  #indicators = 0;

  #output = '';
  #copiedUpTo = 0;
  #addedSpaces = 0;

  constructor(text: string) {
    this.#text = text;
  }

  rewrite(): string {
    while (this.#at < this.#text.length) this.#next(this.#text.charAt(this.#at));
    return this.#output + this.#text.slice(this.#copiedUpTo);
  }

  #next(char: string): void {
    const inFlow = this.#openBrackets > 0;
    if (char === ' ') this.#at++;
    else if (char === '\n') this.#lineBreak(inFlow);
    else if (char === '\t') this.#tab(inFlow);
    else if (char === '#') this.#comment();
    else if (inFlow ? this.#flowIndicator(char) : this.#blockIndicator(char)) this.#countIndicator();
    else this.#node(char, inFlow);
  }

  #lineBreak(inFlow: boolean): void {
    this.#lineStart = ++this.#at;
    this.#keyColumn = undefined;
    this.#lineHasKey = false;
    if (inFlow) this.#indentLine(this.#at);
  }

  /** js-yaml takes any tab on the line of a `[` for indentation. */
  #tab(inFlow: boolean): void {
    if (inFlow || this.#lineHasKey) this.#replace(this.#at, this.#at + 1, ' ');
    this.#at++;
  }

  /** Kubernetes needs no space before it. */
  #comment(): void {
    if (!' \t\n'.includes(this.#text.charAt(this.#at - 1))) this.#replace(this.#at, this.#at, ' ');
    this.#at = this.#find(LINE_END);
  }

  #flowIndicator(char: string): boolean {
    if (!(char === ':' && this.#isAfterNode) && !this.#startsWith(FLOW_INDICATOR, this.#at)) return false;
    this.#at++;
    return true;
  }

  #blockIndicator(char: string): boolean {
    if (this.#at === this.#lineStart && this.#startsWith(DOCUMENT_MARKER, this.#at)) {
      this.#parentColumn = -1;
      this.#at += 3;
      return true;
    }
    if (!this.#startsWith(BLOCK_INDICATOR, this.#at)) return false;
    this.#lineHasKey = this.#keyColumn !== undefined;
    this.#parentColumn = (char === ':' ? this.#keyColumn : undefined) ?? this.#at - this.#lineStart;
    this.#keyColumn = undefined;
    this.#at++;
    return true;
  }

  /** js-yaml cannot be stopped halfway, so what would fill the memory is refused before it starts. */
  #countIndicator(): void {
    this.#isAfterNode = false;
    if (++this.#indicators > MAX_NODES) throw tooManyNodes();
  }

  #node(char: string, inFlow: boolean): void {
    if (!inFlow) this.#keyColumn ??= this.#at - this.#lineStart;
    this.#isAfterNode = char !== '&' && char !== '!';
    if (char === '[' || char === '{') {
      this.#openBrackets++;
      this.#at++;
      this.#countIndicator();
    } else if (inFlow && (char === ']' || char === '}')) {
      this.#openBrackets--;
      this.#at++;
    } else if (char === '&' || char === '*' || char === '!') {
      this.#at = this.#find(this.#text.startsWith('!<', this.#at) ? VERBATIM_TAG_END : NAME_END);
    } else if (char === '"' || char === "'") {
      this.#quoted(char);
    } else if (inFlow) {
      const end = this.#find(FLOW_PLAIN_END);
      while (this.#at < end) if (this.#text[this.#at++] === '\n') this.#indentLine(this.#at);
    } else if (char === '%' && this.#at === this.#lineStart) {
      this.#at = this.#find(LINE_END);
    } else if (this.#startsWith(BLOCK_SCALAR_HEADER, this.#at)) {
      this.#at = BLOCK_SCALAR_HEADER.lastIndex;
      if (this.#text[this.#at] === '#') this.#comment();
      this.#at = this.#find(LINE_END, this.#at);
      this.#skipIndentedLines();
    } else {
      this.#at = this.#find(BLOCK_PLAIN_END);
      this.#skipIndentedLines();
    }
  }

  /** In single quotes, `''` reads here as the end of one string and the start of the next, which does as well. */
  #quoted(quote: string): void {
    const text = this.#text;
    let followsEscapedBreak = false;
    for (this.#at++; this.#at < text.length && text[this.#at] !== quote; this.#at++) {
      const isEscaped = quote === '"' && text[this.#at] === '\\';
      if (isEscaped) this.#at++;
      if (text[this.#at] !== '\n') continue;
      let content = this.#at + 1;
      while (text[content] === ' ' || text[content] === '\t') content++;
      followsEscapedBreak = (isEscaped || followsEscapedBreak) && text[content] === '\n';
      // js-yaml drops the empty lines after an escaped line break, so they are spelled out.
      if (followsEscapedBreak) this.#replace(this.#at + 1, content, `${this.#spaces(this.#parentColumn + 1)}\\n\\`);
      else this.#indentLine(this.#at + 1);
    }
    this.#at++;
  }

  /** From the end of a line, passes the further lines of a block scalar or of a plain one. */
  #skipIndentedLines(): void {
    while (this.#text[this.#at] === '\n') {
      const start = this.#at + 1;
      const indent = this.#indentAt(start);
      const isEmpty = this.#text[start + indent] === '\n';
      if (!isEmpty && (indent <= this.#parentColumn || this.#startsWith(DOCUMENT_MARKER, start))) return;
      this.#at = this.#find(LINE_END, start);
    }
  }

  #indentLine(start: number): void {
    const indent = this.#indentAt(start);
    if (indent > this.#parentColumn || this.#text[start + indent] === '\n') return;
    if (this.#startsWith(DOCUMENT_MARKER, start)) return;
    this.#replace(start, start, this.#spaces(this.#parentColumn + 1 - indent));
  }

  #spaces(count: number): string {
    this.#addedSpaces += count;
    if (this.#addedSpaces <= MAX_ADDED_SPACES) return ' '.repeat(count);
    throw new Malformed('too many lines inside brackets or quotes are indented less than their key');
  }

  #replace(start: number, end: number, replacement: string): void {
    this.#output += this.#text.slice(this.#copiedUpTo, start) + replacement;
    this.#copiedUpTo = end;
  }

  #indentAt(start: number): number {
    this.#startsWith(SPACES, start);
    return SPACES.lastIndex - start;
  }

  #startsWith(pattern: RegExp, position: number): boolean {
    pattern.lastIndex = position;
    return pattern.test(this.#text);
  }

  /** The position of the next match, or the end of the text. */
  #find(pattern: RegExp, from = this.#at + 1): number {
    pattern.lastIndex = from;
    return pattern.exec(this.#text)?.index ?? this.#text.length;
  }
}
