import { expect } from 'chai';
import { kinds as restaurant } from '../../src/restaurant/apis/generated/index.js';
import { kinds, scheme } from '../fixtures/apis/generated/index.js';

const [v1, v1beta1] = kinds.Shelf.versions;

/** Parsed, because only then is `__proto__` an ordinary key. Its keys are in the order that the types declare. */
const FULL_SHELF = `{
  "metadata": {"name": "poetry", "labels": {"__proto__": "a", "constructor": "b"}, "finalizers": ["example.com/f"],
    "managedFields": [{"fieldsV1": {"f:spec": {}}}]},
  "spec": {"title": "Poetry", "curator": "Ada", "access": "Staff", "capacity": 3,
    "books": [{"isbn": "1", "title": "Odes", "copies": 2}], "tags": ["verse"],
    "loans": {"__proto__": {"due": "2026-01-31T12:00:00Z", "renewals": 1}},
    "location": {"room": "East"}, "index": {"heading": "A", "sections": [{"heading": "B", "sections": []}]},
    "extra": {"__proto__": {"list": [null, {"constructor": 1}]}}},
  "status": {"phase": "Ready"}
}`;

const objectsIn = (value) =>
  typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(objectsIn)] : [];

describe('generated conversions and copies', () => {
  const trips = {
    'a hub copy': (shelf) => [shelf, kinds.Shelf.copy(shelf)],
    ...Object.fromEntries(
      [v1, v1beta1].map((version) => [
        `a trip through ${version.name}`,
        (shelf) => {
          const versioned = version.fromHub(shelf);
          const copy = version.copy(versioned);
          return [shelf, versioned, copy, version.toHub(copy)];
        },
      ]),
    ),
  };
  for (const [name, trip] of Object.entries(trips)) {
    it(`${name} keeps every key, __proto__ included, in order`, () => {
      expect(JSON.stringify(trip(JSON.parse(FULL_SHELF)).at(-1))).to.equal(JSON.stringify(JSON.parse(FULL_SHELF)));
    });

    it(`${name} shares no memory and writes no undefined`, () => {
      const objects = trip(JSON.parse(FULL_SHELF)).flatMap(objectsIn);
      expect(new Set(objects).size).to.equal(objects.length);
      expect(objects.flatMap(Object.values)).not.to.include(undefined);
    });
  }

  it('writes keys in declared order, whatever order they came in', () => {
    const shelf = { status: {}, spec: { capacity: 1, access: 'Staff', curator: 'Ada', title: 'x' }, metadata: {} };
    expect(JSON.stringify(v1beta1.fromHub(shelf))).to.equal(
      '{"apiVersion":"library.example.com/v1beta1","kind":"Shelf","metadata":{},' +
        '"spec":{"title":"x","keeper":"Ada","access":"Staff","capacity":1},"status":{}}',
    );
  });

  it('leaves out a key that a hand-written conversion returns as undefined', () => {
    const { spec } = v1beta1.toHub({ metadata: {}, spec: { title: 'x' } });
    expect(spec).to.deep.equal({ title: 'x', access: 'Public', capacity: 50 });
  });

  it('copies an object that lacks required fields as it is, for validation to report', () => {
    const envelope = { apiVersion: 'library.example.com/v1', kind: 'Shelf', metadata: {} };
    expect(v1.copy(envelope)).to.deep.equal(envelope);
    expect(v1.copy({ ...envelope, spec: { books: [{}] } }).spec).to.deep.equal({ books: [{}] });
  });

  it('converts an object that has no metadata, as its schema allows', () => {
    const author = { apiVersion: 'library.example.com/v1beta1', kind: 'Author', spec: {} };
    const [from, to] = [author.apiVersion, 'library.example.com/v1'].map(
      (name) => scheme.lookUp(name, 'Author').version,
    );
    expect(to.fromHub(from.toHub(author))).to.deep.equal({
      apiVersion: 'library.example.com/v1',
      kind: 'Author',
      metadata: {},
      spec: {},
    });
  });
});

describe('generated defaulters', () => {
  const defaulted = (version, object) => {
    version.setDefaults(object);
    return object;
  };

  it('fills in what is absent, inside lists and maps too, and keeps what is given', () => {
    const spec = { title: 'x', capacity: 0, books: [{ isbn: '1' }], loans: { ada: { due: 'soon' } } };
    expect(defaulted(v1, { spec }).spec).to.deep.equal({
      title: 'x',
      access: 'Public',
      capacity: 0,
      books: [{ isbn: '1', copies: 1 }],
      loans: { ada: { due: 'soon', renewals: 0 } },
    });
  });

  it('applies @default, then the hand-written defaulter, then descends into what both made', () => {
    expect(defaulted(restaurant.Pizza.versions[0], {}).spec.toppings).to.deep.equal([
      { name: 'salami', quantity: 1 },
      { name: 'mozzarella', quantity: 1 },
      { name: 'tomato', quantity: 1 },
    ]);
  });

  it('leaves a missing required field for validation to report', () => {
    expect(defaulted(v1, {})).to.deep.equal({ metadata: {} });
  });
});
