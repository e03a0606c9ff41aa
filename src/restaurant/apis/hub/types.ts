/** @group restaurant.programming-kubernetes.info */

import type { Condition, HubObject, Int32, Int64 } from '../../../apiserver/index.js';

/** @minLength 1 @maxLength 253 */
export type Name = string;

/**
 * A pizza on the menu: its toppings, and what they cost together.
 * @shortNames pz @categories restaurant
 */
export interface Pizza extends HubObject {
  /**
   * What goes on the pizza.
   * @protobuf 2
   */
  spec: PizzaSpec;
  /**
   * What the restaurant has worked out about the pizza.
   * @protobuf 3
   */
  status?: PizzaStatus;
}

export interface PizzaSpec {
  /**
   * The toppings, each named once. With none, the pizza gets salami, mozzarella and tomato.
   * @listType map @listMapKeys name @minItems 1 @maxItems 100 @protobuf 1
   */
  toppings: PizzaTopping[];
}

/** Some portions of one topping. */
export interface PizzaTopping {
  /**
   * The name of a Topping.
   * @protobuf 1
   */
  name: Name;
  /**
   * How many portions. None, or 0, means 1.
   * @default 1 @minimum 1 @maximum 100 @protobuf 2
   */
  quantity: Int32;
}

export interface PizzaStatus {
  /**
   * The sum of each topping's cost times its quantity.
   * @column Cost @protobuf 1
   */
  cost?: number;
}

/**
 * Something that can go on a pizza.
 * @scope Cluster @categories restaurant
 */
export interface Topping extends HubObject {
  /**
   * The terms on which the topping is offered.
   * @protobuf 2
   */
  spec: ToppingSpec;
  /**
   * How much of the topping is spoken for.
   * @protobuf 3
   */
  status?: ToppingStatus;
}

export interface ToppingSpec {
  /**
   * The cost of one portion.
   * @minimum 0 @column Cost @protobuf 1
   */
  cost: number;
  /**
   * How many portions orders may hold at one time. If absent, there is no limit.
   * @minimum 0 @column Stock @protobuf 2
   */
  stock?: Int64;
}

export interface ToppingStatus {
  /**
   * The portions that orders hold. Only the server sets it.
   * @minimum 0 @column Reserved @protobuf 1
   */
  reserved?: Int64;
}

/**
 * A request for some pizzas of one kind. It holds their toppings for as long as it exists.
 * @categories restaurant
 */
export interface Order extends HubObject {
  /**
   * What is ordered. It cannot be changed.
   * @protobuf 2
   */
  spec: OrderSpec;
  /**
   * How far the order has come.
   * @protobuf 3
   */
  status?: OrderStatus;
}

export interface OrderSpec {
  /**
   * The name of a Pizza in the order's namespace.
   * @immutable @column Pizza @selectable @protobuf 1
   */
  pizza: Name;
  /**
   * How many pizzas.
   * @default 1 @minimum 1 @maximum 1000 @immutable @column Count @protobuf 2
   */
  count: Int32;
}

export interface OrderStatus {
  /**
   * Pending until the kitchen takes the order up, then Baking, then Ready.
   * @column Phase @selectable @protobuf 1
   */
  phase?: 'Pending' | 'Baking' | 'Ready';
  /**
   * What the order took from stock, and gives back when it is removed. Only the server sets it.
   * @listType map @listMapKeys topping @maxItems 100 @protobuf 2
   */
  reserved?: Reservation[];
  /**
   * Started turns True when baking begins, and Ready when it ends.
   * @listType map @listMapKeys type @maxItems 16 @protobuf 3
   */
  conditions?: Condition[];
  /**
   * The generation of the order that the controller last saw.
   * @minimum 0 @protobuf 4
   */
  observedGeneration?: Int64;
}

/** Portions of one topping that an order holds. */
export interface Reservation {
  /**
   * The name of the Topping.
   * @protobuf 1
   */
  topping: string;
  /**
   * The UID of the Topping. One that is created later under the same name owes the order nothing.
   * @protobuf 2
   */
  uid: string;
  /**
   * How many portions.
   * @minimum 1 @protobuf 3
   */
  portions: Int32;
}

/** Asks what an order would cost, and whether it would be taken. It is only ever created, and nothing is kept. */
export interface PizzaQuote extends HubObject {
  /**
   * An order that has not been placed.
   * @protobuf 2
   */
  spec: PizzaQuoteSpec;
  /**
   * What the order would come to at this moment.
   * @protobuf 3
   */
  status?: PizzaQuoteStatus;
}

export interface PizzaQuoteSpec {
  /**
   * The name of a Pizza in the quote's namespace.
   * @column Pizza @protobuf 1
   */
  pizza: Name;
  /**
   * How many pizzas.
   * @default 1 @minimum 1 @maximum 1000 @column Count @protobuf 2
   */
  count: Int32;
}

export interface PizzaQuoteStatus {
  /**
   * For all the pizzas together. Absent if the pizza or one of its toppings does not exist.
   * @column Cost @protobuf 1
   */
  cost?: number;
  /**
   * Whether the order would be taken.
   * @column Available @protobuf 2
   */
  available: boolean;
  /**
   * Why it would not.
   * @protobuf 3
   */
  reasons?: string[];
}
