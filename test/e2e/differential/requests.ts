import { GROUP as RESTAURANT } from '../support/restaurant.js';

export const LIBRARY = 'library.example.com';

/** Builds the requests for one kind in one version. A `name` may go on with a subresource, and `query` has no `?`. */
export function requestsFor({ apiVersion, kind, plural, namespace, defaultSpec }) {
  const collection = `/apis/${apiVersion}${namespace ? `/namespaces/${namespace}` : ''}/${plural}`;
  const path = (name, query) => `${collection}${name ? `/${name}` : ''}${query ? `?${query}` : ''}`;
  const object = (name, spec = defaultSpec, metadata = {}) => ({
    apiVersion,
    kind,
    metadata: { name, ...metadata },
    spec,
  });
  const patch = (type) => (name, body, query) => ({ method: 'PATCH', path: path(name, query), type, body });
  return {
    apiVersion,
    path,
    object,
    get: (name, query) => ({ path: path(name, query) }),
    list: (query) => ({ path: path('', query) }),
    watch: (query) => ({ path: path('', query ? `watch=true&${query}` : 'watch=true') }),
    post: (body, query) => ({ method: 'POST', path: path('', query), body }),
    create: (name, spec, metadata) => ({ method: 'POST', path: path(), body: object(name, spec, metadata) }),
    put: (name, body, query) => ({ method: 'PUT', path: path(name, query), body }),
    mergePatch: patch('application/merge-patch+json'),
    jsonPatch: patch('application/json-patch+json'),
    strategicPatch: patch('application/strategic-merge-patch+json'),
    apply: patch('application/apply-patch+yaml'),
    delete: (name, body, query) => ({ method: 'DELETE', path: path(name, query), body }),
  };
}

/** The request builders for every kind and version. Authors and Toppings need names that no other test uses. */
export function kindsIn(namespace) {
  const shelves = { kind: 'Shelf', plural: 'shelves', namespace, defaultSpec: { title: 'Poems' } };
  const pizzas = { kind: 'Pizza', plural: 'pizzas', namespace };
  return {
    shelves: requestsFor({ ...shelves, apiVersion: `${LIBRARY}/v1` }),
    betaShelves: requestsFor({ ...shelves, apiVersion: `${LIBRARY}/v1beta1` }),
    authors: requestsFor({ apiVersion: `${LIBRARY}/v1`, kind: 'Author', plural: 'authors', defaultSpec: {} }),
    pizzas: requestsFor({
      ...pizzas,
      apiVersion: `${RESTAURANT}/v1beta1`,
      defaultSpec: { toppings: [{ name: 'tomato' }] },
    }),
    alphaPizzas: requestsFor({
      ...pizzas,
      apiVersion: `${RESTAURANT}/v1alpha1`,
      defaultSpec: { toppings: ['tomato'] },
    }),
    toppings: requestsFor({
      apiVersion: `${RESTAURANT}/v1alpha1`,
      kind: 'Topping',
      plural: 'toppings',
      defaultSpec: { cost: 1 },
    }),
  };
}
