/** @group restaurant.programming-kubernetes.info */

import type { HubObject, Int32 } from '../../../apiserver/index.js';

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
}

/** The terms on which a topping is offered. */
export interface ToppingSpec {
  /**
   * The cost of one portion.
   * @minimum 0
   */
  cost: number;
}
