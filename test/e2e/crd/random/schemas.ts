// Random CRDs that Kubernetes accepts, with every keyword that it allows.
import { pruneCustom } from '../../../../src/machinery/codec/custom-decoder.js';
import { isRecord } from '../../../../src/machinery/json.js';
import { mapValues } from '../../../../src/machinery/scheme/copying.js';
import { customNode } from '../../../../src/machinery/scheme/custom-schema.js';
import { validateValue } from '../../../../src/machinery/validation/schema-validator.js';
import { FORMAT_SAMPLES } from './format-samples.js';
import { Values } from './values.js';

const NAMES = ['name', 'port', 'size', 'mode', 'items', 'x-y', 'kind', 'metadata'];
const PATTERNS = ['^[a-z]+$', '(?i)^SERVICE|web', '^\\pL+\\z', '[[:digit:]]', '^(a|b|\\d+)$'];
const FREE_FORM = { 'x-kubernetes-preserve-unknown-fields': true };

/** Each keyword with a chance, and with one of its values. */
const keywords = (dice, probability, choices) =>
  Object.fromEntries(
    dice.some(Object.entries(choices), probability).map(([name, values]) => [name, dice.pick(values)]),
  );

const BOUNDS = {
  string: { minLength: [1, 2], maxLength: [1, 3, 12], pattern: PATTERNS, enum: [['a', 'web', '']] },
  integer: {
    minimum: [0, 1, -2.5],
    maximum: [3, 2_000_000],
    exclusiveMinimum: [true],
    exclusiveMaximum: [true],
    multipleOf: [2],
    enum: [[1, 2, 3]],
  },
  number: {
    minimum: [0, 0.5],
    maximum: [2.5, 1e7],
    exclusiveMinimum: [true],
    exclusiveMaximum: [true],
    multipleOf: [0.1, 1.5],
    enum: [[1, 1.5, 2]],
  },
  boolean: { enum: [[true]] },
  array: { minItems: [1, 2], maxItems: [1, 3], enum: [[[], ['a'], [1]]] },
  object: { minProperties: [1], maxProperties: [1, 3] },
};

/** What may stand in an `allOf`, `anyOf`, `oneOf` or `not`. */
function condition(dice, { type, properties = {}, items }) {
  const names = Object.keys(properties).filter((name) => name !== 'metadata');
  const bounds = keywords(dice, 0.3, BOUNDS[type] ?? {});
  if (items && dice.chance(0.5)) return { ...bounds, items: condition(dice, items) };
  if (names.length === 0) return bounds;
  const inner = dice.some(names, 0.3).map((name) => [name, condition(dice, properties[name])]);
  return { required: [dice.pick(names)], ...(inner.length > 0 && { properties: Object.fromEntries(inner) }) };
}

function conditions(dice, schema) {
  const several = () => dice.times(2 + dice.below(2), () => condition(dice, schema));
  return keywords(dice, 0.04, {
    anyOf: [several(), several()],
    oneOf: [several()],
    allOf: [several()],
    not: [condition(dice, schema)],
  });
}

function scalar(dice, type = dice.pick(['string', 'string', 'integer', 'number', 'boolean'])) {
  if (type === 'string' && dice.chance(0.3)) return { type, format: dice.pick(Object.keys(FORMAT_SAMPLES)) };
  const extras = { format: ['int32', 'int64'], 'x-kubernetes-validations': [[{ rule: 'self != 2' }]] };
  return { type, ...keywords(dice, 0.15, { ...BOUNDS[type], ...(type === 'integer' && extras) }) };
}

function struct(dice, depth, count = 1 + dice.below(4)) {
  const names = dice.times(count, (index) => (index < 4 ? dice.pick(NAMES) : `field${index}`));
  const properties = Object.fromEntries(names.map((name) => [name, field(dice, depth + 1)]));
  const extras = {
    ...BOUNDS.object,
    'x-kubernetes-map-type': ['atomic', 'granular'],
    additionalProperties: [true],
    ...mapValues(FREE_FORM, (value) => [value]),
  };
  return {
    type: 'object',
    properties,
    required: dice.some(Object.keys(properties), 0.15),
    ...(depth > 0 && keywords(dice, 0.08, extras)),
  };
}

function keyedList(dice, depth) {
  const { properties, required } = struct(dice, depth + 1);
  const keys = { id: { type: 'string' }, ...(dice.chance(0.4) && { rank: { type: 'integer', default: 1 } }) };
  const items = { type: 'object', properties: { ...properties, ...keys }, required: [...required, 'id'] };
  return { type: 'array', items, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': Object.keys(keys) };
}

const LEAVES = [
  scalar,
  scalar,
  scalar,
  scalar,
  (dice) => ({
    'x-kubernetes-int-or-string': true,
    ...keywords(dice, 0.3, { anyOf: [[{ type: 'integer' }, { type: 'string' }]], pattern: PATTERNS }),
  }),
  (dice) =>
    dice.pick([
      FREE_FORM,
      { type: 'object', ...FREE_FORM },
      { type: 'object' },
      { type: 'object', additionalProperties: dice.chance(0.8) },
    ]),
  (dice) => ({ type: 'array', items: scalar(dice), 'x-kubernetes-list-type': 'set' }),
  (dice) => ({
    type: 'object',
    'x-kubernetes-embedded-resource': true,
    ...dice.pick([FREE_FORM, { properties: { spec: scalar(dice) } }]),
  }),
];

const CONTAINERS = [
  struct,
  struct,
  keyedList,
  (dice, depth) => ({
    type: 'array',
    items: field(dice, depth + 1),
    ...keywords(dice, 0.1, { ...BOUNDS.array, ...mapValues(FREE_FORM, (value) => [value]) }),
  }),
  (dice, depth) => ({
    type: 'object',
    additionalProperties: field(dice, depth + 1),
    ...keywords(dice, 0.1, { ...BOUNDS.object, 'x-kubernetes-map-type': ['atomic'] }),
  }),
];

function field(dice, depth) {
  const plain =
    depth < 4 && dice.chance(0.7 - 0.15 * depth) ? dice.pick(CONTAINERS)(dice, depth) : dice.pick(LEAVES)(dice);
  const schema = { ...plain, ...(plain.type && conditions(dice, plain)), ...keywords(dice, 0.1, { nullable: [true] }) };
  const fallback = new Values(dice).of(schema);
  return dice.chance(0.2) && mayBeDefault(schema, fallback) ? { ...schema, default: fallback } : schema;
}

function mayBeDefault(schema, value) {
  const [node, pruned] = [customNode(schema, { isResource: false }), structuredClone(value)];
  if (value === null || node.uses('x-kubernetes-embedded-resource') || node.uses('x-kubernetes-validations'))
    return false;
  return pruneCustom(node, pruned).length === 0 && validateValue(node, value).length === 0;
}

export function randomCrd(dice, group, kind) {
  const [spec, status] = [struct(dice, 0, 8), struct(dice, 0)];
  const scale = {
    specReplicasPath: '.spec.replicas',
    statusReplicasPath: '.status.replicas',
    labelSelectorPath: '.status.selector',
  };
  Object.assign(spec.properties, { replicas: { type: 'integer' } });
  Object.assign(status.properties, { replicas: { type: 'integer' }, selector: { type: 'string' } });
  const metadata = { type: 'object', properties: { name: { type: 'string', pattern: '[^7]$' } } };
  const properties = { spec, status, ...keywords(dice, 0.4, { metadata: [metadata], data: [field(dice, 1)] }) };
  const openAPIV3Schema = {
    type: 'object',
    properties,
    ...keywords(dice, 0.15, { required: [['spec']], ...mapValues(FREE_FORM, (value) => [value]) }),
  };
  const subresources = keywords(dice, 0.7, { status: [{}], scale: [scale] });
  const plural = `${kind.toLowerCase()}s`;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, plural },
      scope: dice.pick(['Namespaced', 'Cluster']),
      versions: [{ name: 'v1', served: true, storage: true, subresources, schema: { openAPIV3Schema } }],
    },
  };
}

const SHAPE = /^(?:type|nullable|x-kubernetes-(?!validations).*)$/;

/** The same fields with no bounds, rules or defaults, besides what a list's keys must have. */
export function loosened(schema, keys = []) {
  const { properties, items, additionalProperties } = schema;
  const loose = ([name, each]) => [name, { ...loosened(each), ...(keys.includes(name) && { default: each.default }) }];
  return {
    ...Object.fromEntries(Object.entries(schema).filter(([keyword]) => SHAPE.test(keyword))),
    required: schema.required?.filter((name) => keys.includes(name)),
    properties: properties && Object.fromEntries(Object.entries(properties).map(loose)),
    items: items && loosened(items, schema['x-kubernetes-list-map-keys']),
    additionalProperties: isRecord(additionalProperties) ? loosened(additionalProperties) : additionalProperties,
  };
}
