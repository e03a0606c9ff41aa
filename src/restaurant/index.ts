import { installAdvice } from './install-advice.js';
import { orders } from './orders.js';
import { pizzaToppings } from './pizza-toppings.js';
import { pizzas } from './pizzas.js';
import { quotes } from './quotes.js';
import { toppings } from './toppings.js';

export const restaurant = { resources: [pizzas, toppings, orders, quotes], admission: [pizzaToppings], installAdvice };
