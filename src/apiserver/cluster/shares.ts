/** How many places one holder, such as a connection or an address, may have at once. */
export interface Share {
  readonly holder: unknown;
  readonly max: number;
}

/** Counts the places in use. A holder with none is forgotten. */
export class Shares {
  readonly #used = new Map<unknown, number>();

  /** Takes a place in each share or, if any of them is full, in none. */
  take(shares: readonly Share[]): boolean {
    if (shares.some(({ holder, max }) => this.#usedBy(holder) >= max)) return false;
    for (const { holder } of shares) this.#used.set(holder, this.#usedBy(holder) + 1);
    return true;
  }

  release(shares: readonly Share[]): void {
    for (const { holder } of shares) {
      const left = this.#usedBy(holder) - 1;
      if (left > 0) this.#used.set(holder, left);
      else this.#used.delete(holder);
    }
  }

  #usedBy(holder: unknown): number {
    return this.#used.get(holder) ?? 0;
  }
}
