import type { Int64, VersionedObject } from '../../../apiserver/index.js';

export interface Pizza extends VersionedObject {
  /**
   * @default {}
   * @protobuf 2
   */
  spec?: PizzaSpec;
  /** @protobuf 3 */
  status?: PizzaStatus;
}

export interface PizzaSpec {
  /**
   * The names of Toppings; a repeat is one more portion. With none, the pizza gets salami, mozzarella and tomato.
   * @maxItems 10000
   * @protobuf 1
   */
  toppings?: ToppingName[];
}

/**
 * @minLength 1
 * @maxLength 253
 */
export type ToppingName = string;

export interface PizzaStatus {
  /**
   * @column Cost
   * @protobuf 1
   */
  cost?: number;
}

export interface Topping extends VersionedObject {
  /** @protobuf 2 */
  spec: ToppingSpec;
  /** @protobuf 3 */
  status?: ToppingStatus;
}

export interface ToppingSpec {
  /**
   * @column Cost
   * @protobuf 1
   */
  cost: number;
  /**
   * @column Stock
   * @protobuf 2
   */
  stock?: Int64;
}

export interface ToppingStatus {
  /**
   * @column Reserved
   * @protobuf 1
   */
  reserved?: Int64;
}
