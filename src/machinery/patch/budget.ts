import { StatusError } from '../errors/status.js';

/** A patch that is well formed but does not fit the object. Kubernetes says only the part before the colon. */
export const unprocessable = (why: string): StatusError =>
  new StatusError({
    code: 422,
    reason: 'Invalid',
    message: `the server rejected our request due to an error in our request: ${why}`,
    details: {},
  });

/** A bound on work whose cost does not follow from the size of the request. */
export class Budget {
  #left: number;
  readonly #exhausted: () => Error;

  constructor(amount: number, exhausted: () => Error) {
    this.#left = amount;
    this.#exhausted = exhausted;
  }

  spend(amount: number): void {
    this.#left -= amount;
    if (this.#left < 0) throw this.#exhausted();
  }
}
