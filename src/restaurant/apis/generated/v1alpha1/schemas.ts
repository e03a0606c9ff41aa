// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';

const toppingDefinition: runtime.Schema = {
  type: 'object',
  description: 'Something that can go on a pizza.',
  required: ['spec'],
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
    kind: { type: 'string', description: "The name of this object's type." },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1alpha1.ToppingSpec',
      description: 'The terms on which the topping is offered.',
    },
    status: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1alpha1.ToppingStatus',
      description: 'How much of the topping is spoken for.',
    },
  },
};

const toppingSpecDefinition: runtime.Schema = {
  type: 'object',
  required: ['cost'],
  properties: {
    cost: { type: 'number', description: 'The cost of one portion.', minimum: 0 },
    stock: {
      type: 'integer',
      description: 'How many portions orders may hold at one time. If absent, there is no limit.',
      format: 'int64',
      minimum: 0,
    },
  },
};

const toppingStatusDefinition: runtime.Schema = {
  type: 'object',
  properties: {
    reserved: {
      type: 'integer',
      description: 'The portions that orders hold. Only the server sets it.',
      format: 'int64',
      minimum: 0,
    },
  },
};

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
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1alpha1.PizzaSpec',
      description: 'What goes on the pizza.',
      default: {},
    },
    status: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1alpha1.PizzaStatus',
      description: 'What the restaurant has worked out about the pizza.',
    },
  },
};

const pizzaSpecDefinition: runtime.Schema = {
  type: 'object',
  properties: {
    toppings: {
      type: 'array',
      items: { type: 'string', minLength: 1, maxLength: 253 },
      description: 'The names of Toppings; a repeat is one more portion. With none, the pizza gets salami, mozzarella and tomato.',
      maxItems: 10000,
    },
  },
};

const pizzaStatusDefinition: runtime.Schema = {
  type: 'object',
  properties: { cost: { type: 'number', description: "The sum of each topping's cost times its quantity." } },
};

export const toppingSchema: runtime.SchemaDocument = {
  root: 'info.programming-kubernetes.restaurant.v1alpha1.Topping',
  definitions: {
    ...runtime.metaDefinitions,
    'info.programming-kubernetes.restaurant.v1alpha1.Topping': toppingDefinition,
    'info.programming-kubernetes.restaurant.v1alpha1.ToppingSpec': toppingSpecDefinition,
    'info.programming-kubernetes.restaurant.v1alpha1.ToppingStatus': toppingStatusDefinition,
  },
};

export const pizzaSchema: runtime.SchemaDocument = {
  root: 'info.programming-kubernetes.restaurant.v1alpha1.Pizza',
  definitions: {
    ...runtime.metaDefinitions,
    'info.programming-kubernetes.restaurant.v1alpha1.Pizza': pizzaDefinition,
    'info.programming-kubernetes.restaurant.v1alpha1.PizzaSpec': pizzaSpecDefinition,
    'info.programming-kubernetes.restaurant.v1alpha1.PizzaStatus': pizzaStatusDefinition,
  },
};
