/** A user may hold this many seats for each one that it leaves free: alone, three quarters of them. */
const HELD_PER_FREE_SEAT = 3;

/**
 * A number of requests that may run at once, shared so that no user can take them all. The fuller it gets, the fewer
 * one user may hold, and the last seat is always for someone who has none.
 */
export class Seats {
  readonly #limit: number;
  readonly #heldBy = new Map<string, number>();
  #taken = 0;

  /** 0 means no limit. */
  constructor(limit: number) {
    this.#limit = limit || Infinity;
  }

  get taken(): number {
    return this.#taken;
  }

  /** Whether the user got one. */
  take(user: string): boolean {
    const held = this.#heldBy.get(user) ?? 0;
    const leftFree = this.#limit - this.#taken - 1;
    if (held > HELD_PER_FREE_SEAT * leftFree) return false;
    this.#heldBy.set(user, held + 1);
    this.#taken++;
    return true;
  }

  release(user: string): void {
    const held = this.#heldBy.get(user) ?? 0;
    if (held > 1) this.#heldBy.set(user, held - 1);
    else this.#heldBy.delete(user);
    this.#taken--;
  }
}
