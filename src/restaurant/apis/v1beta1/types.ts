import type { VersionedObject } from '../../../apiserver/index.js';
import type { PizzaStatus, PizzaTopping } from '../hub/types.js';

export type { Order, PizzaQuote } from '../hub/types.js';

/** @storageVersion */
export interface Pizza extends VersionedObject {
  /** @default {} */
  spec?: PizzaSpec;
  status?: PizzaStatus;
}

export interface PizzaSpec {
  toppings?: PizzaTopping[];
}
