import type { HubObject } from '../machinery/meta/types.js';
import type { Kind } from '../machinery/scheme/kind.js';

/** A write that is about to be stored. A create has no `before`, and a removal no `after`. */
export interface Transition<Hub extends HubObject> {
  readonly before: Hub | undefined;
  /** A change to it, in place, is stored. */
  readonly after: Hub | undefined;
}

/**
 * The stored objects, with no other write in between, on any server. All of a transaction's writes are stored or none.
 * They are the server's own: they pass the markers' bounds and their kind's `commit`, and no admission or other hook.
 */
export interface Transaction {
  /** A copy of the object, which shows this transaction's earlier writes. */
  get<Hub extends HubObject>(kind: Kind<Hub>, name: string, namespace?: string): Hub | undefined;
  /** Throws 409 if the name is taken. */
  create<Hub extends HubObject>(kind: Kind<Hub>, object: Hub): void;
  /** Replaces the object, status included. Throws 404 if there is none. */
  update<Hub extends HubObject>(kind: Kind<Hub>, object: Hub): void;
  /** Removes the object, if there is one, with no grace period. One that has finalizers is marked, and waits for them. */
  delete(kind: Kind, name: string, namespace?: string): void;
  /** The 403 to throw in order to turn the write in hand down. */
  refuse(why: string): Error;
}
