import type { HubObject } from '../../machinery/meta/types.js';
import type { Kind } from '../../machinery/scheme/kind.js';

/** Looks up stored objects of any kind that this server stores. */
export interface ObjectReader {
  /**
   * The object's latest state, or undefined if there is none. A write acknowledged before this request shows. The
   * look-ups of one write share the result, so leave it as it is.
   */
  get<Hub extends HubObject>(kind: Kind<Hub>, name: string, namespace?: string): Promise<Hub | undefined>;
}
