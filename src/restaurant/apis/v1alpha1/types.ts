import type { VersionedObject } from '../../../apiserver/index.js';
import type { Name, PizzaStatus } from '../hub/types.js';

export type { Topping } from '../hub/types.js';

export interface Pizza extends VersionedObject {
  /** @default {} */
  spec?: PizzaSpec;
  status?: PizzaStatus;
}

export interface PizzaSpec {
  /**
   * The names of Toppings; a repeat is one more portion. With none, the pizza gets salami, mozzarella and tomato.
   * @maxItems 10000 @protobuf 1
   */
  toppings?: Name[];
}
