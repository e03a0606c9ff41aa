import { kinds } from '../../fixtures/apis/generated/index.js';

/** A group of its own, so that these tests stop no server that other tests use. */
export const GROUP = 'resilience.example.com';

export const Shelf = {
  ...kinds.Shelf,
  group: GROUP,
  shortNames: [],
  categories: [],
  versions: [{ ...kinds.Shelf.versions.find(({ name }) => name === 'v1'), apiVersion: `${GROUP}/v1` }],
};

export const shelvesIn = (namespace) => `/apis/${GROUP}/v1/namespaces/${namespace}/shelves`;

export const newShelf = {
  apiVersion: `${GROUP}/v1`,
  kind: 'Shelf',
  metadata: { generateName: 's-' },
  spec: { title: 'Poems' },
};
