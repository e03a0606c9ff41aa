import type { Int64, VersionedObject } from '../../../apiserver/index.js';

export interface Pizza extends VersionedObject {
  /** @default {} */
  spec?: PizzaSpec;
  status?: PizzaStatus;
}

export interface PizzaSpec {
  /**
   * The names of Toppings; a repeat is one more portion. With none, the pizza gets salami, mozzarella and tomato.
   * @maxItems 10000
   */
  toppings?: ToppingName[];
}

/**
 * @minLength 1
 * @maxLength 253
 */
export type ToppingName = string;

export interface PizzaStatus {
  /** @column Cost */
  cost?: number;
}

export interface Topping extends VersionedObject {
  spec: ToppingSpec;
  status?: ToppingStatus;
}

export interface ToppingSpec {
  /** @column Cost */
  cost: number;
  /** @column Stock */
  stock?: Int64;
}

export interface ToppingStatus {
  /** @column Reserved */
  reserved?: Int64;
}
