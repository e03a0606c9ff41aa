import fc from 'fast-check';
import { isRecord } from '../../../../src/machinery/json.js';
import { kites, listOf, object, text, version } from '../../../fixtures/crds/kites.js';

const INT_OR_STRING = [{ type: 'integer' }, { type: 'string' }];

/** A CRD that Kubernetes accepts, and that uses most of what a CRD can say. */
const sound = () =>
  kites({
    names: { singular: 'kite', listKind: 'KiteList', shortNames: ['kt'], categories: ['toys'] },
    conversion: {
      strategy: 'Webhook',
      webhook: {
        conversionReviewVersions: ['v1'],
        clientConfig: { service: { namespace: 'a', name: 'b', path: '/convert', port: 443 } },
      },
    },
    versions: [
      version('v1', {
        root: object({
          kind: text(),
          metadata: object({ name: text({ maxLength: 20 }) }),
          spec: object(
            {
              colour: text({ enum: ['red', 'blue'], default: 'red' }),
              count: { type: 'integer', minimum: 0, default: 1, 'x-kubernetes-validations': [{ rule: 'self < 9' }] },
              size: { 'x-kubernetes-int-or-string': true, anyOf: INT_OR_STRING },
              tags: listOf(text(), { 'x-kubernetes-list-type': 'set' }),
              lines: listOf(object({ name: text(), metres: { type: 'number' } }, { required: ['name'] }), {
                'x-kubernetes-list-type': 'map',
                'x-kubernetes-list-map-keys': ['name'],
                default: [{ name: 'a' }],
              }),
              notes: { type: 'object', additionalProperties: text() },
              template: object(
                { kind: text(), metadata: object({ labels: { type: 'object', additionalProperties: text() } }) },
                { 'x-kubernetes-embedded-resource': true, 'x-kubernetes-preserve-unknown-fields': true },
              ),
            },
            { oneOf: [{ required: ['size'] }, { properties: { count: { minimum: 2 } } }] },
          ),
        }),
        subresources: { status: {}, scale: { specReplicasPath: '.spec.count', statusReplicasPath: '.status.count' } },
        additionalPrinterColumns: [{ name: 'Colour', type: 'string', format: 'byte', jsonPath: '.spec.colour' }],
        selectableFields: [{ jsonPath: '.spec.colour' }],
      }),
      version('v2', {
        root: object(
          { spec: object({ a: listOf(text()) }) },
          { anyOf: [{ properties: { spec: { required: ['a'] } } }] },
        ),
        deprecated: true,
        deprecationWarning: 'Use v1.',
      }),
    ],
  });

const TYPES = ['object', 'array', 'string', 'integer', 'boolean', 'null', 'text', ''];
const SCHEMAS = [{}, text(), object({ a: text() }), listOf(text()), { minLength: 1 }, { items: { pattern: '(' } }];
const FLAGS = [true, false];

const KEYWORDS = {
  type: TYPES,
  default: [
    'red',
    'a b',
    1,
    -1,
    1.5,
    true,
    {},
    [],
    ['a', 'a'],
    { a: 'b' },
    [{ name: 1 }],
    { kind: 'A', apiVersion: 'v1' },
  ],
  description: ['Words.'],
  title: ['Words'],
  format: ['date', 'int32', 'odd'],
  pattern: ['^a', '[', '\\1'],
  enum: [['a'], [1, null]],
  required: [['a'], ['name']],
  minProperties: [0, 1],
  maxLength: [0, -1, 1.5],
  multipleOf: [2, 0.5],
  nullable: FLAGS,
  uniqueItems: FLAGS,
  example: [1],
  externalDocs: [{ url: 'a' }],
  id: ['a'],
  $ref: ['#/a'],
  definitions: [{}, { a: text() }],
  patternProperties: [{ a: text() }],
  dependencies: [{ a: ['b'] }],
  additionalItems: FLAGS,
  items: [...SCHEMAS, [], true],
  additionalProperties: [...SCHEMAS, ...FLAGS, text({ default: 'a' })],
  properties: [
    {},
    { a: null },
    { metadata: text() },
    { metadata: object({}) },
    { apiVersion: text({ default: 'a/b/c' }) },
  ],
  not: SCHEMAS,
  allOf: [...SCHEMAS.map((each) => [each]), [{ anyOf: INT_OR_STRING }], [{}, { anyOf: INT_OR_STRING }]],
  anyOf: [INT_OR_STRING, INT_OR_STRING.toReversed(), [{ properties: { b: {} } }]],
  oneOf: [INT_OR_STRING, [{ not: { items: {} } }]],
  'x-kubernetes-preserve-unknown-fields': FLAGS,
  'x-kubernetes-embedded-resource': FLAGS,
  'x-kubernetes-int-or-string': FLAGS,
  'x-kubernetes-list-type': ['atomic', 'set', 'map', ''],
  'x-kubernetes-list-map-keys': [['name'], ['name', 'name'], ['metres'], ['none']],
  'x-kubernetes-map-type': ['atomic', 'granular', 'odd'],
  'x-kubernetes-validations': [[{ rule: 'true' }], [{ rule: 'self.none' }], [{ rule: 'self == oldSelf' }], [{}]],
};

// prettier-ignore
const VALUES = [
  undefined, undefined, undefined, null, '', 'a', 'A', 'a b', 'v1', 'v2', '1a', 'Kite', 'None', 'Cluster', 'date', '/', '//', '/a/', 'a\nb',
  '.', '.spec', '.spec.count', '.spec.notes.a', '.spec.lines[0]', '.metadata.name', '.status.a', 0, 70_000, true, false, {}, [],
  { url: 'https://a/b' }, { url: 'https://u@a' }, { url: 'https://a?b' }, { url: 'https://a#' }, { url: '' }, { url: 'a' },
];

/** The path of every value below this one. */
const pathsIn = (value, path = []) =>
  Object.entries(typeof value === 'object' && value ? value : {}).flatMap(([key, inner]) => [
    [...path, key],
    ...pathsIn(inner, [...path, key]),
  ]);

const valueAt = (value, path) => path.reduce((parent, key) => parent?.[key], value);
const isInSchema = (path) => path.slice(0, -1).includes('openAPIV3Schema');
const isSchema = (path) =>
  /openAPIV3Schema(\.(properties\.\w+|items|additionalProperties|(any|one)Of\.\d))*$/.test(path.join('.'));

const PATHS = pathsIn(sound().spec, ['spec']);
const change = fc.oneof(
  {
    weight: 3,
    arbitrary: fc
      .tuple(
        fc.constantFrom(...PATHS.filter(isSchema)),
        fc.constantFrom(...Object.entries(KEYWORDS).flatMap(([key, values]) => values.map((value) => [key, value]))),
      )
      .map(([path, [keyword, value]]) => [[...path, keyword], value]),
  },
  { weight: 1, arbitrary: fc.tuple(fc.constantFrom(...PATHS.filter(isInSchema)), fc.constant(undefined)) },
  {
    weight: 2,
    arbitrary: fc.tuple(fc.constantFrom(...PATHS.filter((path) => !isInSchema(path))), fc.constantFrom(...VALUES)),
  },
);

/** That CRD with a value or two set, replaced or removed. */
export const mutated = fc.noBias(fc.array(change, { minLength: 1, maxLength: 2 })).map((changes) => {
  const crd = JSON.parse(JSON.stringify(sound()));
  for (const [path, value] of changes) {
    const [parent, key] = [valueAt(crd, path.slice(0, -1)), path.at(-1)];
    if (Array.isArray(parent) && (value ?? undefined) === undefined) parent.splice(Number(key), 1);
    else if (Array.isArray(parent) || isRecord(parent)) parent[key] = structuredClone(value);
  }
  return { crd, changes: changes.map(([path, value]) => `${path.join('.')} = ${JSON.stringify(value)}`) };
});
