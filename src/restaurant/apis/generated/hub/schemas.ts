// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';

const pizzaDefinition: runtime.Schema = {
  type: 'object',
  description: 'A pizza on the menu: its toppings, and what they cost together.',
  required: ['spec'],
  properties: {
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.hub.PizzaSpec',
      description: 'What goes on the pizza.',
    },
    status: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.hub.PizzaStatus',
      description: 'What the restaurant has worked out about the pizza.',
    },
  },
};

const pizzaSpecDefinition: runtime.Schema = {
  type: 'object',
  description: 'What goes on a pizza.',
  required: ['toppings'],
  properties: {
    toppings: {
      type: 'array',
      items: { $ref: '#/definitions/info.programming-kubernetes.restaurant.hub.PizzaTopping' },
      description: 'The toppings, each named once.',
      minItems: 1,
      maxItems: 100,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['name'],
      'x-kubernetes-patch-strategy': 'merge',
      'x-kubernetes-patch-merge-key': 'name',
    },
  },
};

const pizzaToppingDefinition: runtime.Schema = {
  type: 'object',
  description: 'Some portions of one topping.',
  required: ['name', 'quantity'],
  properties: {
    name: { type: 'string', description: 'The name of a Topping.', minLength: 1, maxLength: 253 },
    quantity: { type: 'integer', description: 'How many portions.', format: 'int32', minimum: 1, maximum: 100 },
  },
};

const pizzaStatusDefinition: runtime.Schema = {
  type: 'object',
  description: 'What the restaurant has worked out about a pizza.',
  properties: { cost: { type: 'number', description: "The sum of each topping's cost times its quantity." } },
};

const toppingDefinition: runtime.Schema = {
  type: 'object',
  description: 'Something that can go on a pizza.',
  required: ['spec'],
  properties: {
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.hub.ToppingSpec',
      description: 'The terms on which the topping is offered.',
    },
  },
};

const toppingSpecDefinition: runtime.Schema = {
  type: 'object',
  description: 'The terms on which a topping is offered.',
  required: ['cost'],
  properties: { cost: { type: 'number', description: 'The cost of one portion.', minimum: 0 } },
};

export const pizzaSchema: runtime.SchemaDocument = {
  root: 'info.programming-kubernetes.restaurant.hub.Pizza',
  definitions: {
    ...runtime.metaDefinitions,
    'info.programming-kubernetes.restaurant.hub.Pizza': pizzaDefinition,
    'info.programming-kubernetes.restaurant.hub.PizzaSpec': pizzaSpecDefinition,
    'info.programming-kubernetes.restaurant.hub.PizzaStatus': pizzaStatusDefinition,
    'info.programming-kubernetes.restaurant.hub.PizzaTopping': pizzaToppingDefinition,
  },
};

export const toppingSchema: runtime.SchemaDocument = {
  root: 'info.programming-kubernetes.restaurant.hub.Topping',
  definitions: {
    ...runtime.metaDefinitions,
    'info.programming-kubernetes.restaurant.hub.Topping': toppingDefinition,
    'info.programming-kubernetes.restaurant.hub.ToppingSpec': toppingSpecDefinition,
  },
};
