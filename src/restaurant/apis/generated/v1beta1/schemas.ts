// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';

const pizzaDefinition: runtime.Schema = {
  type: 'object',
  description: 'A pizza on the menu: its toppings, and what they cost together.',
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
    kind: { type: 'string', description: "The name of this object's type." },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.PizzaSpec',
      description: 'What goes on the pizza.',
      default: {},
    },
    status: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.PizzaStatus',
      description: 'What the restaurant has worked out about the pizza.',
    },
  },
};

const pizzaSpecDefinition: runtime.Schema = {
  type: 'object',
  description: 'What goes on a pizza.',
  properties: {
    toppings: {
      type: 'array',
      items: { $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.PizzaTopping' },
      description: 'The toppings, each named once. With none, the pizza gets salami, mozzarella and tomato.',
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
  required: ['name'],
  properties: {
    name: { type: 'string', description: 'The name of a Topping.', minLength: 1, maxLength: 253 },
    quantity: {
      type: 'integer',
      description: 'How many portions. None, or 0, means 1.',
      format: 'int32',
      minimum: 1,
      maximum: 100,
      default: 1,
    },
  },
};

const pizzaStatusDefinition: runtime.Schema = {
  type: 'object',
  description: 'What the restaurant has worked out about a pizza.',
  properties: { cost: { type: 'number', description: "The sum of each topping's cost times its quantity." } },
};

export const pizzaSchema: runtime.SchemaDocument = {
  root: 'info.programming-kubernetes.restaurant.v1beta1.Pizza',
  definitions: {
    ...runtime.metaDefinitions,
    'info.programming-kubernetes.restaurant.v1beta1.Pizza': pizzaDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.PizzaSpec': pizzaSpecDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.PizzaStatus': pizzaStatusDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.PizzaTopping': pizzaToppingDefinition,
  },
};
