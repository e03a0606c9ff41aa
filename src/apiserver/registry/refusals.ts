/**
 * The refusals that an author's code has asked for. One counts from the moment that it is made, or a forgotten `throw`
 * would let the request through. Throwing it at once would break `reject(refuse(why))` in a callback.
 */
export class Refusals {
  #first: Error | undefined;

  get first(): Error | undefined {
    return this.#first;
  }

  note(refusal: Error): Error {
    this.#first ??= refusal;
    return refusal;
  }

  throwIfAny(): void {
    if (this.#first) throw this.#first;
  }

  /** What the code gave, unless it made a refusal on the way. */
  async unlessAny<T>(outcome: T | Promise<T>): Promise<T> {
    const result = await outcome;
    this.throwIfAny();
    return result;
  }
}
