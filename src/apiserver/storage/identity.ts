import { randomUUID } from 'node:crypto';

/** Tells a store from every other and, by `turn` and `run`, from copies of its files. See docs/store-identity.md. */
export interface StoreIdentity {
  readonly id: string;
  /** Counts up while the store is in use, which leaves its copies behind. */
  readonly turn: number;
  /** Random, and names the process that took the turn: two copies may both have counted to the same number. */
  readonly run: string;
}

export const newIdentity = (): StoreIdentity => ({ id: randomUUID(), turn: 0, run: randomUUID() });

export const sameIdentity = (a: StoreIdentity, b: StoreIdentity): boolean =>
  a.id === b.id && a.turn === b.turn && a.run === b.run;

/** For the store that replaces this one. */
export const successorOf = ({ id, turn }: StoreIdentity): StoreIdentity => ({ id, turn: turn + 1, run: randomUUID() });
