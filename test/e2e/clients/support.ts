import { plane } from '../support/index.js';
import { GROUP } from '../support/restaurant.js';

/** How kubectl names a pizza in what it prints. */
export const named = (name) => `pizza.${GROUP}/${name}`;

/** kubectl's options for `-f -`. */
export const fed = (...objects) => ({ input: objects.map((each) => JSON.stringify(each)).join('\n') });

export const toppingsOf = ({ spec }) => Object.fromEntries(spec.toppings.map(({ name, quantity }) => [name, quantity]));

export const managersOf = ({ metadata }) =>
  metadata.managedFields.map(({ manager, operation }) => `${manager} ${operation}`);

export const statusOf = async (path) => (await plane.client.request(path)).status;
