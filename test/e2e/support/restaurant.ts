import { expect } from 'chai';
import { freshNamespace, plane, useCluster } from './cluster.js';

export const GROUP = 'restaurant.programming-kubernetes.info';
export const TOPPINGS = `/apis/${GROUP}/v1alpha1/toppings`;

export const pizzasIn = (namespace, version = 'v1beta1') => `/apis/${GROUP}/${version}/namespaces/${namespace}/pizzas`;

export const ordersIn = (namespace) => `/apis/${GROUP}/v1beta1/namespaces/${namespace}/orders`;

export const sample = (name) => new URL(`../../fixtures/samples/${name}.yaml`, import.meta.url).pathname;

/** `toppings` maps names to quantities. With none, the pizza gets the defaults. */
export const pizza = (name, toppings = {}, metadata = {}) => ({
  apiVersion: `${GROUP}/v1beta1`,
  kind: 'Pizza',
  metadata: { name, ...metadata },
  spec: { toppings: Object.entries(toppings).map(([topping, quantity]) => ({ name: topping, quantity })) },
});

export const topping = (name, cost, stock) => ({
  apiVersion: `${GROUP}/v1alpha1`,
  kind: 'Topping',
  metadata: { name },
  spec: stock === undefined ? { cost } : { cost, stock },
});

export const order = (name, pizzaName, count) => ({
  apiVersion: `${GROUP}/v1beta1`,
  kind: 'Order',
  metadata: { name },
  spec: { pizza: pizzaName, count },
});

export const mergePatch = (path, body) =>
  plane.client.request(path, { method: 'PATCH', body, headers: { 'content-type': 'application/merge-patch+json' } });

/** Runs kubectl, expects it to succeed with no complaint, and gives what it printed. */
export async function kubectl(args, options) {
  const { code, stdout, stderr } = await plane.kubectl(args, options);
  expect({ code, stderr }, `kubectl ${args.join(' ')}`).to.deep.equal({ code: 0, stderr: '' });
  return stdout;
}

/** The cells of a table that kubectl printed, without the last column, which is the age. */
export const cellsOf = (table) =>
  table
    .trimEnd()
    .split('\n')
    .map((line) => line.trimEnd().split(/ {2,}/).slice(0, -1));

/** A cluster with mozzarella, salami and tomato in stock, and a fresh namespace for each test. */
export function useRestaurant() {
  const here = {
    namespace: '',
    /** The path of the namespace's pizzas in v1beta1. */
    pizzas: '',
    kubectl: (args, options) => kubectl(['-n', here.namespace, ...args], options),
    /** For a command that may fail or warn. */
    tryKubectl: (args, options) => plane.kubectl(['-n', here.namespace, ...args], options),
    get: async (name, version = 'v1beta1') => plane.client.requestOk(`${pizzasIn(here.namespace, version)}/${name}`),
    create: (body) => plane.client.requestOk(here.pizzas, { body }),
    names: async () => (await plane.client.requestOk(here.pizzas)).items.map(({ metadata }) => metadata.name),
  };
  useCluster();
  before('stock the toppings', () => kubectl(['apply', '-f', sample('1-toppings')]));
  beforeEach('make a namespace', async () => {
    here.namespace = await freshNamespace();
    here.pizzas = pizzasIn(here.namespace);
  });
  return here;
}
