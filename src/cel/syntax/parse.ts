import { UnsupportedError } from '../errors.js';
import { codePointCount } from '../values/text.js';
import { isInt64, isUint64, Uint, type Value } from '../values/value.js';
import { syntaxError, tokenize, type Token } from './tokens.js';
import { dottedName, globalName, type Entry, type Item, type Node } from './tree.js';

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
    if (this.#take('?')) {
      const ifTrue = this.#logical('||');
      this.#expect(':');
      node = { kind: 'conditional', condition: node, ifTrue, ifFalse: this.#expression() };
    }
    this.#depth--;
    return node;
  }

  #logical(operator: '&&' | '||'): Node {
    const terms: Node[] = [];
    do terms.push(operator === '||' ? this.#logical('&&') : this.#binary(0));
    while (this.#take(operator));
    return terms.length === 1 && terms[0] ? terms[0] : { kind: 'logical', operator, terms };
  }

  #binary(level: number): Node {
    const operators = BINARY_OPERATORS[level];
    if (!operators) return this.#unary();
    let node = this.#binary(level + 1);
    for (;;) {
      const operator = operators.find((each) => this.#take(each));
      if (operator === undefined) return node;
      const name = operator === 'in' ? '@in' : `_${operator}_`;
      node = { kind: 'call', name, args: [node, this.#binary(level + 1)] };
    }
  }

  #unary(): Node {
    if (this.#isNegativeNumber()) return this.#member();
    const operator = this.#sees('!') ? '!' : '-';
    let count = 0;
    while (this.#take(operator)) count++;
    const operand = this.#member();
    return count % 2 === 0 ? operand : { kind: 'call', name: `${operator}_`, args: [operand] };
  }

  /** The sign belongs to the literal, since the least int has no positive counterpart. */
  #isNegativeNumber(): boolean {
    return this.#sees('-') && ['int', 'double'].includes(this.#peek(1).kind);
  }

  #member(): Node {
    let operand = this.#primary();
    for (;;) {
      const typeName = this.#sees('{') ? dottedName(operand) : undefined;
      if (typeName !== undefined) {
        this.#expect('{');
        const fields = this.#separated('}', () => this.#entry(() => this.#fieldName()));
        operand = { kind: 'struct', typeName: globalName(typeName), fields };
      } else if (this.#take('.')) {
        const isOptional = this.#take('?');
        const field = this.#fieldName();
        operand =
          !isOptional && this.#take('(')
            ? { kind: 'call', name: field, target: operand, args: this.#arguments() }
            : { kind: 'select', operand, field, isOptional };
      } else if (this.#take('[')) {
        const isOptional = this.#take('?');
        operand = { kind: 'index', operand, index: this.#expression(), isOptional };
        this.#expect(']');
      } else {
        return operand;
      }
    }
  }

  #primary(): Node {
    if (this.#take('(')) {
      const node = this.#expression();
      this.#expect(')');
      return node;
    }
    if (this.#take('[')) return { kind: 'list', items: this.#separated(']', () => this.#item()) };
    if (this.#take('{')) {
      return { kind: 'map', entries: this.#separated('}', () => this.#entry(() => this.#expression())) };
    }
    const value = this.#literal(this.#isNegativeNumber() && this.#take('-'));
    if (value !== undefined) {
      this.#at++;
      return { kind: 'literal', value };
    }
    const name = (this.#take('.') ? '.' : '') + this.#word('an expression');
    return this.#take('(') ? { kind: 'call', name: globalName(name), args: this.#arguments() } : { kind: 'name', name };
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

  #arguments(): Node[] {
    return this.#separated(')', () => this.#expression());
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
