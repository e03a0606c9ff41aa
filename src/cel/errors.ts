import { StacklessError } from '../machinery/errors/stackless-error.js';

/** An error as the language has it, in Kubernetes' words. `||`, `&&`, `all` and `exists` may absorb it, and nothing else. */
export class CelError extends StacklessError {}

/** The expression cost more than Kubernetes allows. */
export class CostLimitError extends Error {
  constructor() {
    super('operation cancelled: actual cost limit exceeded');
  }
}

/** This implementation cannot compile or finish the expression, though Kubernetes perhaps could. */
export class UnsupportedError extends Error {}

export function fail(message: string): never {
  throw new CelError(message);
}

export const noSuchOverload = (): never => fail('no such overload');

/** For a `catch` that may absorb errors of the language. Any other goes on up. */
export function absorbable(error: unknown): CelError {
  if (error instanceof CelError) return error;
  throw error;
}
