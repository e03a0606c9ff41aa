import { expect } from 'chai';
import fc from 'fast-check';
import { SchemaNode } from '../../../src/machinery/scheme/schema.js';
import { FORMAT_NAMES, hasFormat } from '../../../src/machinery/validation/formats.js';
import { validateBounds } from '../../../src/machinery/validation/schema-bounds.js';
import { hubObjects, narrow, versionedObjects } from '../../../src/testing/index.js';
import { Plan } from '../../../src/testing/roundtrip/generators/plan.js';
import { slotsOf } from '../../../src/testing/roundtrip/generators/slots.js';
import { valuesFor } from '../../../src/testing/roundtrip/generators/values.js';
import { kinds } from '../../fixtures/apis/generated/index.js';

const sample = (values, numRuns = 200) => fc.sample(values, { seed: 1, numRuns });
const documentOf = (field) => ({
  root: 'Root',
  definitions: { Root: { type: 'object', required: ['field'], properties: { field } } },
});
const objectsOf = (field) => sample(valuesFor(slotsOf(documentOf(field)), new Plan('valid')));
const valuesOf = (field) => objectsOf(field).map((object) => object.field);

const text = { type: 'string' };
const flags = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`f${index}`, { type: 'boolean' }]));

describe('values generated from a schema', () => {
  const schemas = {
    lengths: { ...text, minLength: 3, maxLength: 4 },
    'a pattern and lengths': { ...text, pattern: '^\\p{Lu}[a-z]+$', minLength: 12, maxLength: 30 },
    'a pattern that looks ahead': { ...text, pattern: '^(?!a|(b))[a-d(?=]{2}\\b$' },
    ...Object.fromEntries(['date-time', 'date', 'byte', 'uuid'].map((format) => [format, { ...text, format }])),
    "a pattern in RE2's syntax": {
      ...text,
      pattern: '(?i)\\A(?P<a>[[:alpha:]\\_])\\pN\\Q.*\\E\\x{41}(?s:\\p{Greek})]\\z',
    },
    'a format and a pattern': { ...text, format: 'uri', pattern: '^https://' },
    'either of two formats': { ...text, anyOf: [{ format: 'ipv4' }, { format: 'ipv6' }] },
    "a quantity's pattern and another": {
      'x-kubernetes-int-or-string': true,
      pattern: '^\\d+([KMG]i?)?$',
      allOf: [{ pattern: '^[1-9]\\d{2}Gi$' }],
    },
    'a condition on a field': {
      type: 'object',
      required: ['ip'],
      properties: { ip: text },
      allOf: [{ properties: { ip: { anyOf: [{ format: 'ipv4' }] } } }],
    },
    'exclusive bounds': { type: 'number', minimum: 0, maximum: 1, exclusiveMinimum: true, exclusiveMaximum: true },
    'a factor': { type: 'integer', format: 'int32', multipleOf: 7 },
    'a factor with a fraction': { type: 'number', multipleOf: 0.1, minimum: 0, maximum: 9 },
    'a oneOf': { type: 'object', properties: flags, oneOf: ['f1', 'f2', 'f3'].map((name) => ({ required: [name] })) },
    'a narrow range': { type: 'number', minimum: 0.25, maximum: 0.5 },
    'a set of few choices': { type: 'array', items: { enum: [1, 2, 3] }, minItems: 2, 'x-kubernetes-list-type': 'set' },
    "a map's size": { type: 'object', additionalProperties: text, minProperties: 2, maxProperties: 3 },
    'one field out of twenty': { type: 'object', properties: flags, minProperties: 1, maxProperties: 1 },
  };
  for (const [name, schema] of Object.entries(schemas)) {
    it(`vary, and keep to ${name}`, () => {
      const root = SchemaNode.of(documentOf(schema));
      const objects = objectsOf(schema);
      expect(objects.flatMap((object) => validateBounds(root, object, undefined))).to.deep.equal([]);
      expect(new Set(objects.map((object) => JSON.stringify(object))).size).to.be.above(9);
    });
  }

  it('have each format', () => {
    for (const format of FORMAT_NAMES) {
      const values = valuesOf({ ...text, format });
      expect(
        values.filter((value) => value !== '' && !hasFormat(format, value)),
        format,
      ).to.deep.equal([]);
      expect(new Set(values).size, format).to.be.above(1);
    }
  });

  it('reach zero and both ends of an int32', () => {
    expect(valuesOf({ type: 'integer', format: 'int32' })).to.include.members([-2147483648, 0, 2147483647]);
  });

  it('hold quotes, control characters, Han and characters past 16 bits', () => {
    const all = valuesOf(text).join('');
    for (const kind of [/"/, /\p{Cc}/u, /\p{Script=Han}/u, /[\u{10000}-\u{10ffff}]/u]) expect(all).to.match(kind);
  });

  it('have map keys that every object inherits', () => {
    const keys = valuesOf({ type: 'object', additionalProperties: text }).flatMap(Object.keys);
    expect(keys).to.include.members(['constructor', '__proto__']);
  });

  it('recurse three times at most', () => {
    const depth = (root) => (root.field.next ? 1 + depth(root.field.next) : 0);
    const objects = objectsOf({ type: 'object', properties: { next: { $ref: '#/definitions/Root' } } });
    expect([...new Set(objects.map(depth))]).to.have.members([0, 1, 2, 3]);
  });

  it('give up, by name, on bounds that nothing meets', () => {
    expect(() => valuesOf({ ...text, pattern: '^a$', minLength: 2 })).to.throw(
      'cannot generate field: none of 5000 tries was valid',
    );
  });

  it('give up on a type that requires itself', () => {
    expect(() => valuesOf({ $ref: '#/definitions/Root' })).to.throw('cannot generate Root: a type requires itself');
  });
});

describe('generated objects', () => {
  it('have a namespace only if their kind is namespaced', () => {
    const hasNamespace = (kind) => new Set(sample(hubObjects(kind), 20).map(({ metadata }) => 'namespace' in metadata));
    expect([...hasNamespace(kinds.Shelf)]).to.deep.equal([true]);
    expect([...hasNamespace(kinds.Author)]).to.deep.equal([false]);
  });

  it('name their version, and may leave defaults out', () => {
    const shelves = sample(versionedObjects(kinds.Shelf, kinds.Shelf.versions[0]), 20);
    for (const shelf of shelves) expect(shelf).to.include({ apiVersion: 'library.example.com/v1', kind: 'Shelf' });
    expect(shelves.map(({ spec }) => spec.capacity)).to.include(undefined);
  });

  it('are refused when a repair makes them invalid', () => {
    const narrowing = narrow(kinds.Shelf, { repair: ({ spec }) => (spec.capacity = 0) });
    expect(() => sample(hubObjects(kinds.Shelf, narrowing))).to.throw('a generated Shelf is not valid: spec.capacity');
  });
});
