import type { Program } from '../../../cel/index.js';
import { messageOf } from '../../../machinery/errors/message-of.js';

/** Why an expression has no value, in the words and the classes of Kubernetes. */
export class ExpressionError extends Error {
  readonly type: 'compile_error' | 'invalid_error' | 'out_of_budget';
  /** Whether the cause is a gap or a bound of this server, so that kube-apiserver might have got a value. */
  readonly isOurs: boolean;

  constructor(type: ExpressionError['type'], message: string, isOurs = false) {
    super(message);
    this.type = type;
    this.isOurs = isOurs;
  }
}

/** A CEL expression, compiled when it is first needed. */
export class Expression {
  readonly source: string;
  #program: Program | ExpressionError | undefined;

  constructor(source: string) {
    this.source = source;
  }

  /** Throws an ExpressionError if it does not compile. That is ours, since kube-apiserver compiled it when it was stored. */
  program(compile: (source: string) => Program): Program {
    try {
      this.#program ??= compile(this.source);
    } catch (error) {
      const message = `compilation error: compilation failed: ${messageOf(error)}`;
      this.#program = new ExpressionError('compile_error', message, true);
    }
    if (this.#program instanceof ExpressionError) throw this.#program;
    return this.#program;
  }
}

/** Why this server cannot compile an expression. Undefined if it can. */
export async function findGap(source: string): Promise<string | undefined> {
  const { compile } = await import('./environment.js');
  try {
    compile(source);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
