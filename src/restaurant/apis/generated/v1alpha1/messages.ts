// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';

const toppingFields: runtime.MessageField[] = [
  { name: 'metadata', number: 1, type: { message: 'meta.ObjectMeta' } },
  { name: 'spec', number: 2, type: { message: 'ToppingSpec' } },
  { name: 'status', number: 3, type: { message: 'ToppingStatus' } },
];

const toppingSpecFields: runtime.MessageField[] = [
  { name: 'cost', number: 1, type: 'double' },
  { name: 'stock', number: 2, type: 'int64' },
];

const toppingStatusFields: runtime.MessageField[] = [{ name: 'reserved', number: 1, type: 'int64' }];

const pizzaFields: runtime.MessageField[] = [
  { name: 'metadata', number: 1, type: { message: 'meta.ObjectMeta' } },
  { name: 'spec', number: 2, type: { message: 'PizzaSpec' } },
  { name: 'status', number: 3, type: { message: 'PizzaStatus' } },
];

const pizzaSpecFields: runtime.MessageField[] = [{ name: 'toppings', number: 1, type: { list: 'string' } }];

const pizzaStatusFields: runtime.MessageField[] = [{ name: 'cost', number: 1, type: 'double' }];

export const toppingMessage: runtime.MessageType = {
  root: 'Topping',
  messages: {
    ...runtime.metaMessages,
    Topping: toppingFields,
    ToppingSpec: toppingSpecFields,
    ToppingStatus: toppingStatusFields,
  },
};

export const pizzaMessage: runtime.MessageType = {
  root: 'Pizza',
  messages: { ...runtime.metaMessages, Pizza: pizzaFields, PizzaSpec: pizzaSpecFields, PizzaStatus: pizzaStatusFields },
};
