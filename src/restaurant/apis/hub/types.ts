/** @group restaurant.programming-kubernetes.info */

import type { Condition, HubObject, Int32, Int64 } from '../../../apiserver/index.js';

/**
 * A pizza on the menu: its toppings, and what they cost together.
 * @shortNames pz
 * @categories restaurant
 */
export interface Pizza extends HubObject {
  /** What goes on the pizza. */
  spec: PizzaSpec;
  /** What the restaurant has worked out about the pizza. */
  status?: PizzaStatus;
}

/** What goes on a pizza. */
export interface PizzaSpec {
  /**
   * The toppings, each named once.
   * @listType map
   * @listMapKeys name
   * @minItems 1
   * @maxItems 100
   */
  toppings: PizzaTopping[];
}

/** Some portions of one topping. */
export interface PizzaTopping {
  /**
   * The name of a Topping.
   * @minLength 1
   * @maxLength 253
   */
  name: string;
  /**
   * How many portions.
   * @minimum 1
   * @maximum 100
   */
  quantity: Int32;
}

/** What the restaurant has worked out about a pizza. */
export interface PizzaStatus {
  /** The sum of each topping's cost times its quantity. */
  cost?: number;
}

/**
 * Something that can go on a pizza.
 * @scope Cluster
 * @categories restaurant
 */
export interface Topping extends HubObject {
  /** The terms on which the topping is offered. */
  spec: ToppingSpec;
  /** How much of the topping is spoken for. */
  status?: ToppingStatus;
}

/** The terms on which a topping is offered. */
export interface ToppingSpec {
  /**
   * The cost of one portion.
   * @minimum 0
   */
  cost: number;
  /**
   * How many portions orders may hold at one time. If absent, there is no limit.
   * @minimum 0
   */
  stock?: Int64;
}

/** How much of a topping is spoken for. */
export interface ToppingStatus {
  /**
   * The portions that orders hold. Only the server sets it.
   * @minimum 0
   */
  reserved?: Int64;
}

/**
 * A request for some pizzas of one kind. It holds their toppings for as long as it exists.
 * @categories restaurant
 */
export interface Order extends HubObject {
  /** What is ordered. It cannot be changed. */
  spec: OrderSpec;
  /** How far the order has come. */
  status?: OrderStatus;
}

/** What is ordered. */
export interface OrderSpec {
  /**
   * The name of a Pizza in the order's namespace.
   * @minLength 1
   * @maxLength 253
   */
  pizza: string;
  /**
   * How many pizzas.
   * @default 1
   * @minimum 1
   * @maximum 1000
   */
  count: Int32;
}

/** How far an order has come. */
export interface OrderStatus {
  /** Pending until the kitchen takes the order up, then Baking, then Ready. */
  phase?: 'Pending' | 'Baking' | 'Ready';
  /**
   * What the order took from stock, and gives back when it is removed. Only the server sets it.
   * @listType map
   * @listMapKeys topping
   * @maxItems 100
   */
  reserved?: Reservation[];
  /**
   * Started turns True when baking begins, and Ready when it ends.
   * @listType map
   * @listMapKeys type
   * @maxItems 16
   */
  conditions?: Condition[];
  /**
   * The generation of the order that the controller last saw.
   * @minimum 0
   */
  observedGeneration?: Int64;
}

/** Portions of one topping that an order holds. */
export interface Reservation {
  /** The name of the Topping. */
  topping: string;
  /** The UID of the Topping. One that is created later under the same name owes the order nothing. */
  uid: string;
  /**
   * How many portions.
   * @minimum 1
   */
  portions: Int32;
}

/** Asks what an order would cost, and whether it would be taken. It is only ever created, and nothing is kept. */
export interface PizzaQuote extends HubObject {
  /** The order to ask about. */
  spec: PizzaQuoteSpec;
  /** The answer. */
  status?: PizzaQuoteStatus;
}

/** An order that has not been placed. */
export interface PizzaQuoteSpec {
  /**
   * The name of a Pizza in the quote's namespace.
   * @minLength 1
   * @maxLength 253
   */
  pizza: string;
  /**
   * How many pizzas.
   * @default 1
   * @minimum 1
   * @maximum 1000
   */
  count: Int32;
}

/** What an order would come to at this moment. */
export interface PizzaQuoteStatus {
  /** For all the pizzas together. Absent if the pizza or one of its toppings does not exist. */
  cost?: number;
  /** Whether the order would be taken. */
  available: boolean;
  /** Why it would not. */
  reasons?: string[];
}
