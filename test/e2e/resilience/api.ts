import { kinds } from '../../fixtures/apis/generated/index.js';

/** A group of its own, so that these tests stop no server that other tests use. */
export const GROUP = 'resilience.example.com';

const apiVersion = `${GROUP}/v1`;
const v1 = kinds.Shelf.versions.find(({ name }) => name === 'v1');

export const Shelf = {
  ...kinds.Shelf,
  group: GROUP,
  shortNames: [],
  categories: [],
  versions: [{ ...v1, apiVersion, fromHub: (object) => ({ ...v1.fromHub(object), apiVersion }) }],
};

export const shelvesIn = (namespace) => `/apis/${GROUP}/v1/namespaces/${namespace}/shelves`;

export const newShelf = {
  apiVersion,
  kind: 'Shelf',
  metadata: { generateName: 's-' },
  spec: { title: 'Poems' },
};
