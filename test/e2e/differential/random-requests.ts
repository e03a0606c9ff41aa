import fc from 'fast-check';

// Values come from small pools, so that managers keep meeting on the same fields.
const oneOf = (...values) => fc.constantFrom(...values);
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const keyed = (item, selector, minLength = 0) => fc.uniqueArray(item, { selector, minLength, maxLength: 3 });
const rarely = (rare, usual) => fc.oneof({ weight: 1, arbitrary: rare }, { weight: 14, arbitrary: usual });
const word = oneOf('a', 'b', 'c');
const words = some({ a: word, b: word, constructor: word });
const topping = oneOf('tomato', 'salami', 'mozzarella');

const shelfSpec = (curator) =>
  some(
    {
      title: oneOf('Poems', 'Poems', 'Plays'),
      [curator]: word,
      access: oneOf('Public', 'Staff'),
      capacity: rarely(oneOf(0), oneOf(10, 50)),
      books: keyed(some({ isbn: word, title: word, copies: oneOf(1, 2) }, ['isbn']), ({ isbn }) => isbn),
      periodicals: keyed(
        some({ name: oneOf('a', 'b'), language: oneOf('en', 'de'), archived: fc.boolean() }, ['name']),
        ({ name, language = 'en' }) => name + language,
      ),
      tags: keyed(word),
      notices: fc.array(word, { maxLength: 2 }),
      translations: words,
      loans: some({ ann: some({ due: oneOf('2020-01-01T00:00:00Z'), renewals: oneOf(0, 1) }, ['due']) }),
      authorSelector: words,
      location: some({ room: word, floor: oneOf(0, 1) }, ['room']),
      extra: some({ a: oneOf(1, 'x', [1], {}, { b: 1 }, { c: { d: 2 } }), e: word }),
    },
    ['title'],
  );

/** Keeps a few of a spec's optional fields, or nearly every apply would conflict. */
const sparse = (spec) =>
  fc
    .tuple(spec, fc.array(fc.nat(2), { minLength: 16, maxLength: 16 }))
    .map(([fields, dice]) =>
      Object.fromEntries(Object.entries(fields).filter(([name], index) => name === 'title' || dice[index] === 0)),
    );

/** For each API, the spec of each version by the name of its request builder, and the status. */
export const APIS = {
  shelves: {
    specs: { shelves: sparse(shelfSpec('curator')), betaShelves: sparse(shelfSpec('keeper')) },
    status: some({ phase: oneOf('Sorting', 'Ready'), pages: oneOf(1, 2) }),
  },
  // A pizza always has toppings, and its status is left alone: the twin has neither the house's toppings nor its prices.
  pizzas: {
    specs: {
      pizzas: some(
        { toppings: keyed(some({ name: topping, quantity: oneOf(1, 2) }, ['name']), ({ name }) => name, 1) },
        ['toppings'],
      ),
      alphaPizzas: some(
        {
          toppings: keyed(topping, undefined, 1).chain((names) =>
            fc.nat(1).map((extra) => [...names.slice(0, extra), ...names]),
          ),
        },
        ['toppings'],
      ),
    },
  },
};

const metadata = some({
  // An apply to a CRD stores an empty block, which the next write drops under a new revision. A built-in never stores it.
  labels: words.filter((labels) => Object.keys(labels).length > 0),
  annotations: fc.record({ note: word }),
  finalizers: rarely(keyed(oneOf('x.io/a', 'x.io/b'), undefined, 1), oneOf(undefined)),
});

/** Each takes a version's request builders, the draw, and the last state seen of the object. */
const VERBS = {
  create: (to, { name, spec, metadata, query }) => to.post(to.object(name, spec, metadata), query),
  get: (to, { name }) => to.get(name),
  list: (to, { selector }) => to.list(`labelSelector=${encodeURIComponent(selector)}`),
  apply: (to, { name, spec, metadata, query, force }) =>
    to.apply(name, to.object(name, spec, metadata), `${query}&force=${force}`),
  applyMetadata: (to, { name, metadata, query, force }) =>
    to.apply(name, { ...to.object(name, undefined, metadata), spec: undefined }, `${query}&force=${force}`),
  replace: (to, { name, spec, metadata, query }, seen) =>
    to.put(
      name,
      {
        ...to.object(name, spec, { ...metadata, resourceVersion: seen.metadata.resourceVersion }),
        status: seen.status,
      },
      query,
    ),
  mergePatch: (to, { name, spec, query }) => to.mergePatch(name, { spec }, query),
  label: (to, { name, metadata, query }) =>
    to.mergePatch(name, { metadata: { labels: metadata.labels ?? null } }, query),
  jsonPatch: (to, { name, spec, query }) =>
    to.jsonPatch(
      name,
      Object.entries(spec).map(([field, value]) => ({ op: 'add', path: `/spec/${field}`, value })),
      query,
    ),
  release: (to, { name, query }) => to.mergePatch(name, { metadata: { finalizers: null } }, query),
  applyStatus: (to, { name, status, query, force }) =>
    to.apply(`${name}/status`, { ...to.object(name), spec: undefined, status }, `${query}&force=${force}`),
  patchStatus: (to, { name, status, query }) => to.mergePatch(`${name}/status`, { status }, query),
  delete: (to, { name }) => to.delete(name),
  deleteCollection: (to, { selector }) => to.delete('', undefined, `labelSelector=${encodeURIComponent(selector)}`),
};

/** How often each verb is drawn, for an object that exists and for one that does not. */
const EXISTING = {
  apply: 14,
  replace: 2,
  mergePatch: 2,
  jsonPatch: 2,
  label: 2,
  release: 1,
  get: 1,
  list: 1,
  create: 1,
  delete: 1,
  deleteCollection: 1,
};
const EXISTING_SHELF = { ...EXISTING, applyMetadata: 2, applyStatus: 2, patchStatus: 1 };
const MISSING = { apply: 6, create: 5, get: 1 };

const weighted = (weights) => oneOf(...Object.entries(weights).flatMap(([verb, weight]) => Array(weight).fill(verb)));

/** Draws that are the same for the same seed. */
export function randomDraws({ specs, status }, seed, count) {
  const draw = oneOf(...Object.keys(specs)).chain((version) =>
    fc.record({
      version: oneOf(version),
      name: oneOf('one', 'one', 'two'),
      ifExisting: weighted(status ? EXISTING_SHELF : EXISTING),
      ifMissing: weighted(MISSING),
      spec: specs[version],
      status: status ?? oneOf(undefined),
      metadata,
      force: oneOf(true, true, false),
      selector: oneOf('a=a', 'a!=b,b', 'constructor in (a,c)'),
      query: fc
        .tuple(oneOf('ann', 'bob', 'cy'), rarely(oneOf('&dryRun=All'), oneOf('')))
        .map(([manager, more]) => `fieldManager=${manager}${more}`),
    }),
  );
  return fc.sample(draw, { seed, numRuns: count, unbiased: true });
}

export const requestFor = (kinds, draw, seen) =>
  VERBS[seen ? draw.ifExisting : draw.ifMissing](kinds[draw.version], draw, seen);
