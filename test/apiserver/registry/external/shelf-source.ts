import { defineExternalResource } from '../../../../src/apiserver/index.js';
import { kinds } from '../../../fixtures/apis/generated/index.js';

/** A careless source: its pages have a size of their own, and it ignores selectors, the namespace and the signal. */
export function shelfSource({ pageSize = 3, ...overrides } = {}) {
  const rows = new Map();
  const calls = [];
  const keyOf = ({ metadata }) => `${metadata.namespace}/${metadata.name}`;
  const put = (object) => {
    const resourceVersion = `v${calls.length}`;
    rows.set(keyOf(object), { ...object, metadata: { ...object.metadata, resourceVersion } });
    return rows.get(keyOf(object));
  };
  const isCurrent = (old) => rows.get(keyOf(old))?.metadata.resourceVersion === old.metadata.resourceVersion;
  const methods = {
    get: (name) => [...rows.values()].find(({ metadata }) => metadata.name === name.toLowerCase()),
    list({ cursor = '' }) {
      const keys = [...rows.keys()]
        .sort()
        .filter((key) => key > cursor)
        .slice(0, pageSize);
      return { items: keys.map((key) => rows.get(key)), cursor: keys[pageSize - 1] };
    },
    create: (object) => (rows.has(keyOf(object)) ? undefined : put(object)),
    update: (object, old) => (isCurrent(old) ? put(object) : undefined),
    delete: (old) => isCurrent(old) && rows.delete(keyOf(old)),
  };
  const recorded = Object.keys(methods).map((name) => [
    name,
    async (...args) => {
      calls.push({ name, context: args.at(-1) });
      return methods[name](...args);
    },
  ]);
  return {
    rows,
    calls,
    /** Replace one to inject a fault. */
    methods,
    writes: () => calls.map(({ name }) => name).filter((name) => name !== 'get' && name !== 'list'),
    /** As another program would. */
    add: (name, spec = {}, metadata = {}) =>
      put({
        metadata: { name, namespace: 'east', ...metadata },
        spec: { title: 'Poems', access: 'Public', capacity: 50, ...spec },
      }),
    api: {
      name: 'external',
      version: '1.0.0',
      resources: [defineExternalResource(kinds.Shelf, { ...Object.fromEntries(recorded), ...overrides })],
    },
  };
}
