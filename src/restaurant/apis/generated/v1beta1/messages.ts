// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';

const orderFields: runtime.MessageField[] = [
  { name: 'metadata', number: 1, type: { message: 'meta.ObjectMeta' } },
  { name: 'spec', number: 2, type: { message: 'OrderSpec' } },
  { name: 'status', number: 3, type: { message: 'OrderStatus' } },
];

const orderSpecFields: runtime.MessageField[] = [
  { name: 'pizza', number: 1, type: 'string' },
  { name: 'count', number: 2, type: 'int32' },
];

const orderStatusFields: runtime.MessageField[] = [
  { name: 'phase', number: 1, type: 'string' },
  { name: 'reserved', number: 2, type: { list: { message: 'Reservation' } } },
  { name: 'conditions', number: 3, type: { list: { message: 'Condition' } } },
  { name: 'observedGeneration', number: 4, type: 'int64' },
];

const reservationFields: runtime.MessageField[] = [
  { name: 'topping', number: 1, type: 'string' },
  { name: 'uid', number: 2, type: 'string' },
  { name: 'portions', number: 3, type: 'int32' },
];

const conditionFields: runtime.MessageField[] = [
  { name: 'type', number: 1, type: 'string' },
  { name: 'status', number: 2, type: 'string' },
  { name: 'observedGeneration', number: 3, type: 'int64' },
  { name: 'lastTransitionTime', number: 4, type: 'Time' },
  { name: 'reason', number: 5, type: 'string' },
  { name: 'message', number: 6, type: 'string' },
];

const pizzaQuoteFields: runtime.MessageField[] = [
  { name: 'metadata', number: 1, type: { message: 'meta.ObjectMeta' } },
  { name: 'spec', number: 2, type: { message: 'PizzaQuoteSpec' } },
  { name: 'status', number: 3, type: { message: 'PizzaQuoteStatus' } },
];

const pizzaQuoteSpecFields: runtime.MessageField[] = [
  { name: 'pizza', number: 1, type: 'string' },
  { name: 'count', number: 2, type: 'int32' },
];

const pizzaQuoteStatusFields: runtime.MessageField[] = [
  { name: 'cost', number: 1, type: 'double' },
  { name: 'available', number: 2, type: 'bool' },
  { name: 'reasons', number: 3, type: { list: 'string' } },
];

const pizzaFields: runtime.MessageField[] = [
  { name: 'metadata', number: 1, type: { message: 'meta.ObjectMeta' } },
  { name: 'spec', number: 2, type: { message: 'PizzaSpec' } },
  { name: 'status', number: 3, type: { message: 'PizzaStatus' } },
];

const pizzaSpecFields: runtime.MessageField[] = [
  { name: 'toppings', number: 1, type: { list: { message: 'PizzaTopping' } } },
];

const pizzaToppingFields: runtime.MessageField[] = [
  { name: 'name', number: 1, type: 'string' },
  { name: 'quantity', number: 2, type: 'int32' },
];

const pizzaStatusFields: runtime.MessageField[] = [{ name: 'cost', number: 1, type: 'double' }];

export const orderMessage: runtime.MessageType = {
  root: 'Order',
  messages: {
    ...runtime.metaMessages,
    Order: orderFields,
    OrderSpec: orderSpecFields,
    OrderStatus: orderStatusFields,
    Reservation: reservationFields,
    Condition: conditionFields,
  },
};

export const pizzaQuoteMessage: runtime.MessageType = {
  root: 'PizzaQuote',
  messages: {
    ...runtime.metaMessages,
    PizzaQuote: pizzaQuoteFields,
    PizzaQuoteSpec: pizzaQuoteSpecFields,
    PizzaQuoteStatus: pizzaQuoteStatusFields,
  },
};

export const pizzaMessage: runtime.MessageType = {
  root: 'Pizza',
  messages: {
    ...runtime.metaMessages,
    Pizza: pizzaFields,
    PizzaSpec: pizzaSpecFields,
    PizzaStatus: pizzaStatusFields,
    PizzaTopping: pizzaToppingFields,
  },
};
