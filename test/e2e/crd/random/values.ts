// Random values for any structural schema. They aim to be valid, but for faults at a given rate. The oracle judges them.
import fc from 'fast-check';
import { isRecord } from '../../../../src/machinery/json.js';
import { matchesPattern } from '../../../../src/machinery/validation/patterns.js';
import { FORMAT_SAMPLES } from './format-samples.js';

const WORDS = [
  'a',
  'b',
  'web',
  'db-1',
  'example.com',
  'example.com/x',
  'Service',
  '/',
  '/a',
  '80',
  '10s',
  '1Gi',
  '',
  'é😀',
];
const ODD_WORDS = ['A b', '-', 'a\nb', '<"&">', '\u0007', 'x'.repeat(300), '😀😀😀', '0.5'];
const KEYS = ['a', 'b', 'c.d', 'app', 'constructor', '__proto__'];
const ODD_VALUES = [
  null,
  true,
  0,
  -1,
  65_536,
  2 ** 31,
  1.5,
  1e-7,
  1e22,
  'text',
  '',
  [],
  [1],
  [{ a: 1 }],
  {},
  { a: { b: null } },
];

const METADATA = [
  {},
  { name: 'inner' },
  { name: 'A:b', namespace: 'n', labels: { a: 'b' } },
  { finalizers: ['a/b'], labels: {} },
];
const ODD_METADATA = [
  null,
  'text',
  { name: 'a/b%', generateName: '/', namespace: 'A.b', generation: -1 },
  { name: '..', labels: { 'a b': '-', 'a/b/c': null }, annotations: { '/': '' } },
  { unknown: 1, creationTimestamp: null, generation: 0 },
  { labels: { a: 1 } },
  { creationTimestamp: '2024-01-01T01:00:00.5+01:00', finalizers: ['orphan', 'foregroundDeletion', '!'] },
  { ownerReferences: [{ uid: 'u', extra: 1 }] },
];

const textsByPattern = new Map();

/** Plain words where some match, since they pass more of a CRD's rules. */
function textsMatching(pattern) {
  if (!textsByPattern.has(pattern)) {
    let texts = WORDS.filter((word) => matchesPattern(pattern, word));
    try {
      if (texts.length < 2) texts = fc.sample(fc.stringMatching(new RegExp(pattern)), { seed: 1, numRuns: 5 });
    } catch {
      // Only RE2 reads it.
    }
    textsByPattern.set(pattern, texts.length > 0 ? texts : WORDS);
  }
  return textsByPattern.get(pattern);
}

export class Values {
  #dice;
  #faultRate;
  #fill;

  /** `fill` is the chance that an optional field is given. */
  constructor(dice, { faultRate = 0, fill = 0.5 } = {}) {
    this.#dice = dice;
    this.#faultRate = faultRate;
    this.#fill = fill;
  }

  of(schema, depth = 0) {
    const dice = this.#dice;
    if (depth > 0 && this.#isFaulty(0.5)) return structuredClone(dice.pick(ODD_VALUES));
    if (schema.nullable && dice.chance(0.2)) return null;
    if (schema.enum && !this.#isFaulty()) return structuredClone(dice.pick(schema.enum));
    const type = schema['x-kubernetes-int-or-string'] ? dice.pick(['integer', 'string']) : schema.type;
    if (type === 'string') return this.#string(schema);
    if (type === 'integer' || type === 'number') return this.#number(schema, type);
    if (type === 'boolean') return dice.chance(0.5);
    if (type === 'array') return this.#list(schema, depth);
    if (type === 'object' || (schema.properties && dice.chance(0.7))) return this.#record(schema, depth);
    return structuredClone(dice.pick(ODD_VALUES));
  }

  #isFaulty = (weight = 1) => this.#dice.chance(this.#faultRate * weight);

  #string({ format, pattern, minLength = 0, maxLength = Infinity }) {
    const samples = FORMAT_SAMPLES[format];
    if (this.#isFaulty(2)) return this.#dice.pick(samples ?? ODD_WORDS);
    if (samples) return samples[0];
    const texts = pattern ? textsMatching(pattern) : WORDS;
    const fitting = texts.filter(({ length }) => length >= minLength && length <= maxLength);
    return fitting.length > 0 ? this.#dice.pick(fitting) : 'a'.repeat(minLength);
  }

  #number({ minimum, maximum, multipleOf, exclusiveMinimum }, type) {
    const dice = this.#dice;
    const [low, step] = [minimum ?? Math.min(0, maximum ?? 0), multipleOf ?? (type === 'number' ? 0.5 : 1)];
    if (this.#isFaulty(2)) return Math.min(dice.pick([low, maximum ?? 3]), 2 ** 52) + dice.pick([-1, -0.5, 0, 0.25, 1]);
    const steps = Math.ceil(Math.max(low, -1000) / step) + (exclusiveMinimum ? 1 : 0) + dice.below(4);
    return Math.min(steps * step, maximum ?? Infinity);
  }

  #list({ items, minItems = 0, maxItems = Infinity, ...schema }, depth) {
    const dice = this.#dice;
    const isFaulty = this.#isFaulty();
    const count = isFaulty
      ? dice.below(5)
      : Math.min(Math.max(dice.pick([0, 1, 1, 2, depth < 3 ? 3 : 1]), minItems), maxItems);
    const list = dice.times(count, () => this.of(items, depth + 1));
    if (isFaulty) return [...list, ...structuredClone(list.slice(0, dice.below(2)))];
    if ((schema['x-kubernetes-list-type'] ?? 'atomic') === 'atomic') return list;
    const keys = schema['x-kubernetes-list-map-keys'];
    const identity = (item) => JSON.stringify(keys?.map((key) => item?.[key] ?? items.properties[key].default) ?? item);
    return [...new Map(list.map((item) => [identity(item), item])).values()];
  }

  #record(schema, depth) {
    const dice = this.#dice;
    const { properties = {}, additionalProperties, oneOf, anyOf, minProperties = 0 } = schema;
    const required = [...(schema.required ?? []), ...(dice.pick(oneOf ?? anyOf ?? [{}]).required ?? [])];
    // Fewer optional fields further down keep the objects of a large schema small.
    const fill = depth === 0 ? 0.9 : this.#fill / Math.sqrt(depth);
    const names = Object.keys(properties);
    const given = names.filter((name) => (required.includes(name) ? !this.#isFaulty() : dice.chance(fill)));
    if (given.length < minProperties && names.length > 0) given.push(dice.pick(names));
    const entries = given.map((name) => [name, this.of(properties[name], depth + 1)]);

    const isOpen = additionalProperties || schema['x-kubernetes-preserve-unknown-fields'];
    const extraKeys =
      isOpen || this.#isFaulty() ? dice.times(dice.below(3) + minProperties, () => dice.pick(KEYS)) : [];
    const values = isRecord(additionalProperties) ? additionalProperties : {};
    entries.unshift(...extraKeys.map((key) => [key, this.of(values, depth + 1)]));
    if (schema['x-kubernetes-embedded-resource']) entries.push(...this.#resourceFields());
    return Object.fromEntries(entries);
  }

  #resourceFields() {
    const choices = {
      apiVersion: [
        ['v1', 'example.com/v2'],
        ['', 'a/b/c', 1, undefined],
      ],
      kind: [['Pod'], ['', 'a b', null, undefined]],
      metadata: [[undefined, ...METADATA], ODD_METADATA],
    };
    return Object.entries(choices)
      .map(([name, [good, odd]]) => [name, structuredClone(this.#dice.pick(this.#isFaulty(4) ? odd : good))])
      .filter(([, value]) => value !== undefined);
  }
}

/** Each value in an object, its own metadata aside, with its path and its schema. */
export function* placesIn(schema, value, path = []) {
  if (path.length > 0) yield { path, schema };
  if (typeof value !== 'object' || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    if (path.length === 0 && ['apiVersion', 'kind', 'metadata'].includes(key)) continue;
    const declared = Object.hasOwn(schema.properties ?? {}, key) ? schema.properties[key] : schema.additionalProperties;
    const below = Array.isArray(value) ? schema.items : declared;
    yield* placesIn(isRecord(below) ? below : {}, member, [...path, key]);
  }
}
