import type { Int32, VersionedObject } from '../../../apiserver/index.js';

/** @storageVersion */
export interface Pizza extends VersionedObject {
  /** @default {} */
  spec?: PizzaSpec;
  status?: PizzaStatus;
}

export interface PizzaSpec {
  /** The toppings, each named once. With none, the pizza gets salami, mozzarella and tomato. */
  toppings?: PizzaTopping[];
}

export interface PizzaTopping {
  name: string;
  /**
   * How many portions. None, or 0, means 1.
   * @default 1
   */
  quantity?: Int32;
}

export interface PizzaStatus {
  /** @column Cost */
  cost?: number;
}
