import type { HubObject } from '../../machinery/meta/types.js';
import type { Kind } from '../../machinery/scheme/kind.js';

/** Asks for the objects that have a value in one of their kind's `indexes`. */
export interface IndexQuery {
  readonly index: string;
  /** With several, an object matches if it has any of them. */
  readonly value: string | readonly string[];
  /** By default, all namespaces. */
  readonly namespace?: string | undefined;
}

/** Looks up stored objects of any kind that this server stores. */
export interface ObjectReader {
  /**
   * The object's latest state, or undefined if there is none. A write acknowledged before this request shows. The
   * look-ups of one write share the result, so leave it as it is.
   */
  get<Hub extends HubObject>(kind: Kind<Hub>, name: string, namespace?: string): Promise<Hub | undefined>;
  /** The latest state of the objects that match, in the order of a list. */
  list<Hub extends HubObject>(kind: Kind<Hub>, query: IndexQuery): Promise<Hub[]>;
}
