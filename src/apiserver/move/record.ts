import { parseStored } from '../../machinery/codec/json-text.js';
import { valueAt } from '../../machinery/json.js';
import { BOOKKEEPING_PREFIX } from '../storage/key-range.js';
import type { Entry } from '../storage/records/entry.js';
import type { Store } from '../storage/store.js';
import type { Transaction } from '../storage/types.js';
import type { Action, Direction } from './move.js';

/** Gives the next state, or none for a move that is over. */
export type Transition<State> = (state: State | undefined, body: unknown, tx: Transaction) => State | undefined;

/**
 * How far a move has come. It is in the store so that it is committed with the objects, and so that a backup of half a
 * copy is never served. It is not encrypted, and holds no object's content.
 */
export class MoveRecord<State> {
  readonly #store: Store;
  readonly #key: string;
  readonly #parse: (state: unknown) => State;
  /** Every request for the group reads it. */
  readonly #parsed = new WeakMap<Entry, State>();

  constructor(store: Store, direction: Direction, group: string, parse: (state: unknown) => State) {
    this.#store = store;
    this.#key = `${BOOKKEEPING_PREFIX}moves-${direction}/${group}`;
    this.#parse = parse;
  }

  /** As far as this server has heard. Throws 500 if it is damaged. */
  read(): State | undefined {
    return this.#stateOf(this.#store.getBookkeeping(this.#key));
  }

  in(tx: Transaction): State | undefined {
    return this.#stateOf(tx.peek(this.#key));
  }

  write(tx: Transaction, state: State): void {
    const object = { apiVersion: 'v1', kind: 'MoveRecord', metadata: {}, state };
    tx.put(this.#key, object, 'bookkeeping');
  }

  delete(tx: Transaction): void {
    tx.delete(this.#key);
  }

  /** The action that makes a transition, in one transaction. */
  actionFor(transition: Transition<State>): Action {
    return async ({ body, signal }) => {
      const run = (tx: Transaction) => {
        const next = transition(this.in(tx), body, tx);
        if (next) this.write(tx, next);
        else this.delete(tx);
      };
      await this.#store.transact(run, { signal });
      return {};
    };
  }

  #stateOf(entry: Entry | undefined): State | undefined {
    if (entry === undefined) return undefined;
    const state = this.#parsed.get(entry) ?? this.#parse(valueAt(parseStored(entry.head.bytes), ['state']));
    this.#parsed.set(entry, state);
    return state;
  }
}
