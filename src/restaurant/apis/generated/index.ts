// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../apiserver/runtime.js';
import type * as hub from '../hub/types.js';
import * as v1alpha1OwnConversions from '../v1alpha1/conversions.js';
import * as v1alpha1OwnDefaults from '../v1alpha1/defaults.js';
import type * as v1alpha1 from '../v1alpha1/types.js';
import * as v1beta1OwnDefaults from '../v1beta1/defaults.js';
import type * as v1beta1 from '../v1beta1/types.js';
import * as hubCopy from './hub/copy.js';
import * as hubSchemas from './hub/schemas.js';
import * as v1alpha1Conversions from './v1alpha1/conversions.js';
import * as v1alpha1Copy from './v1alpha1/copy.js';
import * as v1alpha1Defaults from './v1alpha1/defaults.js';
import * as v1alpha1Messages from './v1alpha1/messages.js';
import * as v1alpha1Schemas from './v1alpha1/schemas.js';
import * as v1beta1Conversions from './v1beta1/conversions.js';
import * as v1beta1Copy from './v1beta1/copy.js';
import * as v1beta1Defaults from './v1beta1/defaults.js';
import * as v1beta1Messages from './v1beta1/messages.js';
import * as v1beta1Schemas from './v1beta1/schemas.js';

const pizzaV1beta1: runtime.KindVersion<hub.Pizza, v1beta1.Pizza> = {
  name: 'v1beta1',
  apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
  columns: [
    {
      name: 'Cost',
      type: 'number',
      description: "The sum of each topping's cost times its quantity.",
      path: ['status', 'cost'],
    },
  ],
  selectableFields: [],
  schema: v1beta1Schemas.pizzaSchema,
  protobuf: v1beta1Messages.pizzaMessage,
  handWritten: {
    defaults: [v1beta1OwnDefaults.defaultPizzaSpec, v1beta1OwnDefaults.defaultPizzaTopping],
    conversions: [],
  },
  keepsMetadata: true,
  setDefaults: v1beta1Defaults.setPizzaDefaults,
  toHub: v1beta1Conversions.pizzaToHub,
  fromHub: v1beta1Conversions.pizzaFromHub,
  copy: v1beta1Copy.copyPizza,
};

const pizzaV1alpha1: runtime.KindVersion<hub.Pizza, v1alpha1.Pizza> = {
  name: 'v1alpha1',
  apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
  columns: [
    {
      name: 'Cost',
      type: 'number',
      description: "The sum of each topping's cost times its quantity.",
      path: ['status', 'cost'],
    },
  ],
  selectableFields: [],
  schema: v1alpha1Schemas.pizzaSchema,
  protobuf: v1alpha1Messages.pizzaMessage,
  handWritten: {
    defaults: [v1alpha1OwnDefaults.defaultPizzaSpec],
    conversions: [v1alpha1OwnConversions.pizzaSpecToHub, v1alpha1OwnConversions.pizzaSpecFromHub],
  },
  keepsMetadata: true,
  setDefaults: v1alpha1Defaults.setPizzaDefaults,
  toHub: v1alpha1Conversions.pizzaToHub,
  fromHub: v1alpha1Conversions.pizzaFromHub,
  copy: v1alpha1Copy.copyPizza,
};

const pizzaKind: runtime.Kind<hub.Pizza> = {
  group: 'restaurant.programming-kubernetes.info',
  name: 'Pizza',
  plural: 'pizzas',
  singular: 'pizza',
  namespaced: true,
  shortNames: ['pz'],
  categories: ['restaurant'],
  hasStatus: true,
  hubSchema: hubSchemas.pizzaSchema,
  versions: [pizzaV1beta1, pizzaV1alpha1],
  storageVersion: 'v1beta1',
  copy: hubCopy.copyPizza,
};

const toppingV1alpha1: runtime.KindVersion<hub.Topping, v1alpha1.Topping & runtime.VersionedObject> = {
  name: 'v1alpha1',
  apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
  isHub: true,
  columns: [
    { name: 'Cost', type: 'number', description: 'The cost of one portion.', path: ['spec', 'cost'] },
    {
      name: 'Stock',
      type: 'integer',
      description: 'How many portions orders may hold at one time. If absent, there is no limit.',
      path: ['spec', 'stock'],
    },
    {
      name: 'Reserved',
      type: 'integer',
      description: 'The portions that orders hold. Only the server sets it.',
      path: ['status', 'reserved'],
    },
  ],
  selectableFields: [],
  schema: v1alpha1Schemas.toppingSchema,
  protobuf: v1alpha1Messages.toppingMessage,
  keepsMetadata: true,
  setDefaults: v1alpha1Defaults.setToppingDefaults,
  toHub: v1alpha1Conversions.toppingToHub,
  fromHub: v1alpha1Conversions.toppingFromHub,
  copy: v1alpha1Copy.copyTopping,
};

const toppingKind: runtime.Kind<hub.Topping> = {
  group: 'restaurant.programming-kubernetes.info',
  name: 'Topping',
  plural: 'toppings',
  singular: 'topping',
  namespaced: false,
  shortNames: [],
  categories: ['restaurant'],
  hasStatus: true,
  hubSchema: hubSchemas.toppingSchema,
  versions: [toppingV1alpha1],
  storageVersion: 'v1alpha1',
  copy: hubCopy.copyTopping,
};

const orderV1beta1: runtime.KindVersion<hub.Order, v1beta1.Order & runtime.VersionedObject> = {
  name: 'v1beta1',
  apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
  isHub: true,
  columns: [
    {
      name: 'Pizza',
      type: 'string',
      description: "The name of a Pizza in the order's namespace.",
      path: ['spec', 'pizza'],
    },
    { name: 'Count', type: 'integer', description: 'How many pizzas.', path: ['spec', 'count'] },
    {
      name: 'Phase',
      type: 'string',
      description: 'Pending until the kitchen takes the order up, then Baking, then Ready.',
      path: ['status', 'phase'],
    },
  ],
  selectableFields: ['spec.pizza', 'status.phase'],
  schema: v1beta1Schemas.orderSchema,
  protobuf: v1beta1Messages.orderMessage,
  keepsMetadata: true,
  setDefaults: v1beta1Defaults.setOrderDefaults,
  toHub: v1beta1Conversions.orderToHub,
  fromHub: v1beta1Conversions.orderFromHub,
  copy: v1beta1Copy.copyOrder,
};

const orderKind: runtime.Kind<hub.Order> = {
  group: 'restaurant.programming-kubernetes.info',
  name: 'Order',
  plural: 'orders',
  singular: 'order',
  namespaced: true,
  shortNames: [],
  categories: ['restaurant'],
  hasStatus: true,
  hubSchema: hubSchemas.orderSchema,
  versions: [orderV1beta1],
  storageVersion: 'v1beta1',
  copy: hubCopy.copyOrder,
};

const pizzaQuoteV1beta1: runtime.KindVersion<hub.PizzaQuote, v1beta1.PizzaQuote & runtime.VersionedObject> = {
  name: 'v1beta1',
  apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
  isHub: true,
  columns: [
    {
      name: 'Pizza',
      type: 'string',
      description: "The name of a Pizza in the quote's namespace.",
      path: ['spec', 'pizza'],
    },
    { name: 'Count', type: 'integer', description: 'How many pizzas.', path: ['spec', 'count'] },
    {
      name: 'Cost',
      type: 'number',
      description: 'For all the pizzas together. Absent if the pizza or one of its toppings does not exist.',
      path: ['status', 'cost'],
    },
    {
      name: 'Available',
      type: 'boolean',
      description: 'Whether the order would be taken.',
      path: ['status', 'available'],
    },
  ],
  selectableFields: [],
  schema: v1beta1Schemas.pizzaQuoteSchema,
  protobuf: v1beta1Messages.pizzaQuoteMessage,
  keepsMetadata: true,
  setDefaults: v1beta1Defaults.setPizzaQuoteDefaults,
  toHub: v1beta1Conversions.pizzaQuoteToHub,
  fromHub: v1beta1Conversions.pizzaQuoteFromHub,
  copy: v1beta1Copy.copyPizzaQuote,
};

const pizzaQuoteKind: runtime.Kind<hub.PizzaQuote> = {
  group: 'restaurant.programming-kubernetes.info',
  name: 'PizzaQuote',
  plural: 'pizzaquotes',
  singular: 'pizzaquote',
  namespaced: true,
  shortNames: [],
  categories: [],
  hasStatus: true,
  hubSchema: hubSchemas.pizzaQuoteSchema,
  versions: [pizzaQuoteV1beta1],
  storageVersion: 'v1beta1',
  copy: hubCopy.copyPizzaQuote,
};

export const kinds = { Pizza: pizzaKind, Topping: toppingKind, Order: orderKind, PizzaQuote: pizzaQuoteKind } as const;

export const scheme = new runtime.Scheme(Object.values(kinds));
