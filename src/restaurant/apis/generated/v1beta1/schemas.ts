// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';

const orderDefinition: runtime.Schema = {
  type: 'object',
  description: 'A request for some pizzas of one kind. It holds their toppings for as long as it exists.',
  required: ['spec'],
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
    kind: { type: 'string', description: "The name of this object's type." },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.OrderSpec',
      description: 'What is ordered. It cannot be changed.',
    },
    status: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.OrderStatus',
      description: 'How far the order has come.',
    },
  },
};

const orderSpecDefinition: runtime.Schema = {
  type: 'object',
  'x-kubernetes-validations': [
    { rule: 'has(self.count) == has(oldSelf.count)', message: 'field is immutable', fieldPath: '.count' },
  ],
  required: ['pizza'],
  properties: {
    pizza: {
      type: 'string',
      description: "The name of a Pizza in the order's namespace.",
      minLength: 1,
      maxLength: 253,
      'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'field is immutable' }],
    },
    count: {
      type: 'integer',
      description: 'How many pizzas.',
      format: 'int32',
      minimum: 1,
      maximum: 1000,
      'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'field is immutable' }],
      default: 1,
    },
  },
};

const orderStatusDefinition: runtime.Schema = {
  type: 'object',
  properties: {
    phase: {
      type: 'string',
      enum: ['Pending', 'Baking', 'Ready'],
      description: 'Pending until the kitchen takes the order up, then Baking, then Ready.',
    },
    reserved: {
      type: 'array',
      items: { $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.Reservation' },
      description: 'What the order took from stock, and gives back when it is removed. Only the server sets it.',
      maxItems: 100,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['topping'],
      'x-kubernetes-patch-strategy': 'merge',
      'x-kubernetes-patch-merge-key': 'topping',
    },
    conditions: {
      type: 'array',
      items: { $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.Condition' },
      description: 'Started turns True when baking begins, and Ready when it ends.',
      maxItems: 16,
      'x-kubernetes-list-type': 'map',
      'x-kubernetes-list-map-keys': ['type'],
      'x-kubernetes-patch-strategy': 'merge',
      'x-kubernetes-patch-merge-key': 'type',
    },
    observedGeneration: {
      type: 'integer',
      description: 'The generation of the order that the controller last saw.',
      format: 'int64',
      minimum: 0,
    },
  },
};

const reservationDefinition: runtime.Schema = {
  type: 'object',
  description: 'Portions of one topping that an order holds.',
  required: ['topping', 'uid', 'portions'],
  properties: {
    topping: { type: 'string', description: 'The name of the Topping.' },
    uid: {
      type: 'string',
      description: 'The UID of the Topping. One that is created later under the same name owes the order nothing.',
    },
    portions: { type: 'integer', description: 'How many portions.', format: 'int32', minimum: 1 },
  },
};

const conditionDefinition: runtime.Schema = {
  type: 'object',
  description: "One fact about an object's state.",
  required: ['type', 'status', 'lastTransitionTime', 'reason', 'message'],
  properties: {
    type: {
      type: 'string',
      description: 'What the fact is about, in CamelCase.',
      maxLength: 316,
      pattern: "^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$",
    },
    status: { type: 'string', enum: ['True', 'False', 'Unknown'], description: 'Whether it holds.' },
    observedGeneration: {
      type: 'integer',
      description: 'The generation of the object that it was worked out from.',
      format: 'int64',
      minimum: 0,
    },
    lastTransitionTime: { type: 'string', description: 'When the status last changed.', format: 'date-time' },
    reason: {
      type: 'string',
      description: 'Why, in CamelCase, for programs.',
      minLength: 1,
      maxLength: 1024,
      pattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$',
    },
    message: { type: 'string', description: 'Why, for people.', maxLength: 32768 },
  },
};

const pizzaQuoteDefinition: runtime.Schema = {
  type: 'object',
  description: 'Asks what an order would cost, and whether it would be taken. It is only ever created, and nothing is kept.',
  required: ['spec'],
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
    kind: { type: 'string', description: "The name of this object's type." },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.PizzaQuoteSpec',
      description: 'An order that has not been placed.',
    },
    status: {
      $ref: '#/definitions/info.programming-kubernetes.restaurant.v1beta1.PizzaQuoteStatus',
      description: 'What the order would come to at this moment.',
    },
  },
};

const pizzaQuoteSpecDefinition: runtime.Schema = {
  type: 'object',
  required: ['pizza'],
  properties: {
    pizza: {
      type: 'string',
      description: "The name of a Pizza in the quote's namespace.",
      minLength: 1,
      maxLength: 253,
    },
    count: { type: 'integer', description: 'How many pizzas.', format: 'int32', minimum: 1, maximum: 1000, default: 1 },
  },
};

const pizzaQuoteStatusDefinition: runtime.Schema = {
  type: 'object',
  required: ['available'],
  properties: {
    cost: {
      type: 'number',
      description: 'For all the pizzas together. Absent if the pizza or one of its toppings does not exist.',
    },
    available: { type: 'boolean', description: 'Whether the order would be taken.' },
    reasons: { type: 'array', items: { type: 'string' }, description: 'Why it would not.' },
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
  properties: { cost: { type: 'number', description: "The sum of each topping's cost times its quantity." } },
};

export const orderSchema: runtime.SchemaDocument = {
  root: 'info.programming-kubernetes.restaurant.v1beta1.Order',
  definitions: {
    ...runtime.metaDefinitions,
    'info.programming-kubernetes.restaurant.v1beta1.Order': orderDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.OrderSpec': orderSpecDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.OrderStatus': orderStatusDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.Reservation': reservationDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.Condition': conditionDefinition,
  },
};

export const pizzaQuoteSchema: runtime.SchemaDocument = {
  root: 'info.programming-kubernetes.restaurant.v1beta1.PizzaQuote',
  definitions: {
    ...runtime.metaDefinitions,
    'info.programming-kubernetes.restaurant.v1beta1.PizzaQuote': pizzaQuoteDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.PizzaQuoteSpec': pizzaQuoteSpecDefinition,
    'info.programming-kubernetes.restaurant.v1beta1.PizzaQuoteStatus': pizzaQuoteStatusDefinition,
  },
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
