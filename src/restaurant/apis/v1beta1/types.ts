import type { Condition, Int32, Int64, VersionedObject } from '../../../apiserver/index.js';

/** @storageVersion */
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
   * The toppings, each named once. With none, the pizza gets salami, mozzarella and tomato.
   * @protobuf 1
   */
  toppings?: PizzaTopping[];
}

export interface PizzaTopping {
  /** @protobuf 1 */
  name: string;
  /**
   * How many portions. None, or 0, means 1.
   * @default 1
   * @protobuf 2
   */
  quantity?: Int32;
}

export interface PizzaStatus {
  /**
   * @column Cost
   * @protobuf 1
   */
  cost?: number;
}

export interface Order extends VersionedObject {
  /** @protobuf 2 */
  spec: OrderSpec;
  /** @protobuf 3 */
  status?: OrderStatus;
}

export interface OrderSpec {
  /**
   * @column Pizza
   * @selectable
   * @protobuf 1
   */
  pizza: string;
  /**
   * @column Count
   * @protobuf 2
   */
  count?: Int32;
}

export interface OrderStatus {
  /**
   * @column Phase
   * @selectable
   * @protobuf 1
   */
  phase?: 'Pending' | 'Baking' | 'Ready';
  /** @protobuf 2 */
  reserved?: Reservation[];
  /** @protobuf 3 */
  conditions?: Condition[];
  /** @protobuf 4 */
  observedGeneration?: Int64;
}

export interface Reservation {
  /** @protobuf 1 */
  topping: string;
  /** @protobuf 2 */
  uid: string;
  /** @protobuf 3 */
  portions: Int32;
}

export interface PizzaQuote extends VersionedObject {
  /** @protobuf 2 */
  spec: PizzaQuoteSpec;
  /** @protobuf 3 */
  status?: PizzaQuoteStatus;
}

export interface PizzaQuoteSpec {
  /**
   * @column Pizza
   * @protobuf 1
   */
  pizza: string;
  /**
   * @column Count
   * @protobuf 2
   */
  count?: Int32;
}

export interface PizzaQuoteStatus {
  /**
   * @column Cost
   * @protobuf 1
   */
  cost?: number;
  /**
   * @column Available
   * @protobuf 2
   */
  available: boolean;
  /** @protobuf 3 */
  reasons?: string[];
}
