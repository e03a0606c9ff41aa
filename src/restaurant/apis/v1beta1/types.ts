import type { Int32, Int64, Time, VersionedObject } from '../../../apiserver/index.js';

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

export interface Order extends VersionedObject {
  spec: OrderSpec;
  status?: OrderStatus;
}

export interface OrderSpec {
  /**
   * @column Pizza
   * @selectable
   */
  pizza: string;
  /** @column Count */
  count?: Int32;
}

export interface OrderStatus {
  /**
   * @column Phase
   * @selectable
   */
  phase?: 'Pending' | 'Baking' | 'Ready';
  reserved?: Reservation[];
  conditions?: Condition[];
  observedGeneration?: Int64;
}

export interface Reservation {
  topping: string;
  uid: string;
  portions: Int32;
}

export interface Condition {
  type: string;
  status: 'True' | 'False' | 'Unknown';
  observedGeneration?: Int64;
  lastTransitionTime: Time;
  reason: string;
  message: string;
}
