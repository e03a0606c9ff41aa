import { UnsupportedError } from '../errors.js';
import { codePointCount } from '../values/text.js';
import { isInt64, isUint64, Uint, type Value } from '../values/value.js';
import { expandMacro } from './macros.js';
import { syntaxError, tokenize, type Token } from './tokens.js';
import { dottedName, globalName, type Entry, type Item, type Node, type NodeOf } from './tree.js';

/** The characters in an expression, as in Kubernetes. */
const MAX_SOURCE_LENGTH = 100_000;
/** How deep an expression's brackets may nest. Kubernetes allows 250. */
const MAX_NESTING = 300;

/** From the loosest to the tightest. */
const BINARY_OPERATORS = [
  ['<', '<=', '>=', '>', '==', '!=', 'in'],
  ['+', '-'],
  ['*', '/', '%'],
];
const KEYWORDS = new Map<string, Value>([
  ['true', true],
  ['false', false],
  ['null', null],
]);
/** The words that cannot be the name of a variable. */
export const RESERVED_WORDS: ReadonlySet<string> = new Set([
  ...KEYWORDS.keys(),
  ...'as break const continue else for function if import in let loop namespace package return var void while'.split(
    ' ',
  ),
]);

export function parse(source: string): Node {
  if (codePointCount(source) > MAX_SOURCE_LENGTH) throw new UnsupportedError('the expression is too long');
  return new Parser(source).whole();
}

/** Recursive descent, with a method for each level of precedence. */
class Parser {
  readonly #source: string;
  readonly #tokens: readonly Token[];
  #at = 0;
  #depth = 0;

  constructor(source: string) {
    this.#source = source;
    this.#tokens = tokenize(source);
  }

  whole(): Node {
    const node = this.#expression();
    if (this.#peek().kind !== 'end') throw this.#error('expected an operator');
    return node;
  }

  #expression(): Node {
    if (++this.#depth > MAX_NESTING) throw this.#error('the expression nests too deeply');
    let node = this.#logical('||');
    const { offset } = this.#peek();
    if (this.#take('?')) {
      const ifTrue = this.#logical('||');
      this.#expect(':');
      node = { kind: 'conditional', offset, condition: node, ifTrue, ifFalse: this.#expression() };
    }
    this.#depth--;
    return node;
  }

  #logical(operator: '&&' | '||'): Node {
    const term = (): Node => (operator === '||' ? this.#logical('&&') : this.#binary(0));
    const first = term();
    const { offset } = this.#peek();
    const terms = [first];
    while (this.#take(operator)) terms.push(term());
    return terms.length === 1 ? first : { kind: 'logical', offset, operator, terms };
  }

  #binary(level: number): Node {
    const operators = BINARY_OPERATORS[level];
    if (!operators) return this.#unary();
    let node = this.#binary(level + 1);
    for (;;) {
      const { text: operator, offset } = this.#peek();
      if (!operators.includes(operator) || !this.#take(operator)) return node;
      const name = operator === 'in' ? '@in' : `_${operator}_`;
      node = { kind: 'call', offset, name, args: [node, this.#binary(level + 1)] };
    }
  }

  #unary(): Node {
    if (this.#isNegativeNumber()) return this.#member();
    const operator = this.#sees('!') ? '!' : '-';
    const { offset } = this.#peek();
    let count = 0;
    while (this.#take(operator)) count++;
    const operand = this.#member();
    return count % 2 === 0 ? operand : { kind: 'call', offset, name: `${operator}_`, args: [operand] };
  }

  /** The sign belongs to the literal, since the least int has no positive counterpart. */
  #isNegativeNumber(): boolean {
    return this.#sees('-') && ['int', 'double'].includes(this.#peek(1).kind);
  }

  #member(): Node {
    let operand = this.#primary();
    for (;;) {
      const { offset } = this.#peek();
      const typeName = this.#sees('{') ? dottedName(operand) : undefined;
      if (typeName !== undefined) {
        this.#expect('{');
        const fields = this.#separated('}', () => this.#entry(() => this.#fieldName()));
        operand = { kind: 'struct', offset, typeName: globalName(typeName), fields };
      } else if (this.#take('.')) {
        const isOptional = this.#take('?');
        const field = this.#fieldName();
        operand =
          !isOptional && this.#sees('(')
            ? this.#call(field, operand)
            : { kind: 'select', offset, operand, field, isOptional };
      } else if (this.#take('[')) {
        const isOptional = this.#take('?');
        operand = { kind: 'index', offset, operand, index: this.#expression(), isOptional };
        this.#expect(']');
      } else {
        return operand;
      }
    }
  }

  #primary(): Node {
    const { offset } = this.#peek();
    if (this.#take('(')) {
      const node = this.#expression();
      this.#expect(')');
      return node;
    }
    if (this.#take('[')) return { kind: 'list', offset, items: this.#separated(']', () => this.#item()) };
    if (this.#take('{')) {
      return { kind: 'map', offset, entries: this.#separated('}', () => this.#entry(() => this.#expression())) };
    }
    const value = this.#literal(this.#isNegativeNumber() && this.#take('-'));
    if (value !== undefined) {
      this.#at++;
      return { kind: 'literal', offset, value };
    }
    const name = (this.#take('.') ? '.' : '') + this.#word('an expression');
    if (RESERVED_WORDS.has(name)) throw syntaxError(this.#source, offset, `reserved identifier: ${name}`);
    return this.#sees('(') ? this.#call(globalName(name)) : { kind: 'name', offset, name };
  }

  #literal(isNegative: boolean): Value | undefined {
    const { kind, text } = this.#peek();
    const inRange = <T>(value: T, isInRange: (value: T) => boolean): T => {
      if (!isInRange(value)) throw this.#error(`the ${kind} is out of range`);
      return value;
    };
    switch (kind) {
      case 'int':
        return inRange(isNegative ? -BigInt(text) : BigInt(text), isInt64);
      case 'uint':
        return new Uint(inRange(BigInt(text.slice(0, -1)), isUint64));
      case 'double':
        return inRange(isNegative ? -Number(text) : Number(text), Number.isFinite);
      case 'string':
        return text;
      case 'bytes':
        return Buffer.from(text, 'latin1');
      default:
        return kind === 'word' ? KEYWORDS.get(text) : undefined;
    }
  }

  #call(name: string, target?: Node): Node {
    const { offset } = this.#peek();
    this.#expect('(');
    const args = this.#separated(')', () => this.#expression());
    const call: NodeOf<'call'> = { kind: 'call', offset, name, target, args };
    return expandMacro(call, (at, problem) => syntaxError(this.#source, at.offset, problem)) ?? call;
  }

  #item(): Item {
    const isOptional = this.#take('?');
    return { value: this.#expression(), isOptional };
  }

  #entry<K>(readKey: () => K): Entry<K> {
    const isOptional = this.#take('?');
    const key = readKey();
    this.#expect(':');
    return { key, value: this.#expression(), isOptional };
  }

  /** Reads up to and including the closing bracket. A comma may come before that. */
  #separated<T>(closing: string, read: () => T): T[] {
    const items: T[] = [];
    if (!this.#take(',')) {
      while (!this.#sees(closing)) {
        items.push(read());
        if (!this.#take(',')) break;
      }
    }
    this.#expect(closing);
    return items;
  }

  #fieldName(): string {
    const { kind, text } = this.#peek();
    if (kind !== 'quoted-word') return this.#word('a field name');
    this.#at++;
    return text.slice(1, -1);
  }

  #word(wanted: string): string {
    const { kind, text } = this.#peek();
    if (kind !== 'word' || text === 'in' || KEYWORDS.has(text)) throw this.#error(`expected ${wanted}`);
    this.#at++;
    return text;
  }

  #peek(ahead = 0): Token {
    return this.#tokens[this.#at + ahead] ?? { kind: 'end', text: '', offset: this.#source.length };
  }

  #sees(symbol: string): boolean {
    const { kind, text } = this.#peek();
    return text === symbol && (kind === 'symbol' || kind === 'word');
  }

  #take(symbol: string): boolean {
    const isThere = this.#sees(symbol);
    if (isThere) this.#at++;
    return isThere;
  }

  #expect(symbol: string): void {
    if (!this.#take(symbol)) throw this.#error(`expected '${symbol}'`);
  }

  #error(problem: string): Error {
    return syntaxError(this.#source, this.#peek().offset, problem);
  }
}
