/** Finds an informer's objects by something other than their name. */
export interface Index<T> {
  /** The objects filed under a term, in no fixed order. */
  get(term: string): T[];
}

export class ObjectIndex<T> implements Index<T> {
  readonly #termsOf: (value: T) => readonly string[];
  readonly #objectsByTerm = new Map<string, Map<string, T>>();
  /** Remembered, because asking again would give other terms for an object that its reader has changed. */
  readonly #termsByKey = new Map<string, readonly string[]>();

  constructor(termsOf: (value: T) => readonly string[]) {
    this.#termsOf = termsOf;
  }

  get(term: string): T[] {
    return [...(this.#objectsByTerm.get(term)?.values() ?? [])];
  }

  /** If `termsOf` throws, the object is left under no term. */
  set(key: string, value: T): void {
    this.delete(key);
    const terms = [...this.#termsOf(value)];
    this.#termsByKey.set(key, terms);
    for (const term of terms) {
      this.#objectsByTerm.set(term, (this.#objectsByTerm.get(term) ?? new Map<string, T>()).set(key, value));
    }
  }

  delete(key: string): void {
    for (const term of this.#termsByKey.get(key) ?? []) {
      const objects = this.#objectsByTerm.get(term);
      objects?.delete(key);
      if (objects?.size === 0) this.#objectsByTerm.delete(term);
    }
    this.#termsByKey.delete(key);
  }
}
