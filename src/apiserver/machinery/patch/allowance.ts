/** A bound on work whose cost does not follow from the size of the request. */
export class Allowance {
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
