import { messageOf } from '../../../machinery/errors/message-of.js';
import type { Program } from './environment.js';

/** Why an expression has no value, in the words and the classes of Kubernetes. */
export class ExpressionError extends Error {
  readonly type: 'compile_error' | 'invalid_error' | 'out_of_budget';

  constructor(type: ExpressionError['type'], message: string) {
    super(message);
    this.type = type;
  }
}

/** A CEL expression, compiled when it is first needed. */
export class Expression {
  readonly source: string;
  #program: Program | ExpressionError | undefined;

  constructor(source: string) {
    this.source = source;
  }

  /** Throws an ExpressionError if it does not compile. */
  program(compile: (source: string) => Program): Program {
    try {
      this.#program ??= compile(this.source);
    } catch (error) {
      this.#program = new ExpressionError('compile_error', `compilation error: compilation failed: ${causeOf(error)}`);
    }
    if (this.#program instanceof ExpressionError) throw this.#program;
    return this.#program;
  }
}

/** The library's messages start with a capital, and go on to quote the rewritten source over several lines. */
export const causeOf = (error: unknown): string =>
  messageOf(error)
    .replace(/\n[^]*/, '')
    .replace(/^No such/, 'no such');
