import { coreNode } from '../../core/schemas.js';
import { fieldsNamedBy } from '../../machinery/scheme/schema.js';
import {
  fieldNamed,
  isScalar,
  layersOf,
  mapTypeOf,
  type ObjectType,
  type Rules,
  type Shape,
  type TypeSet,
  type Value,
} from '../model.js';
import type { Place, Report } from '../problems.js';
import { NUMBER_FORMATS } from './markers.js';

interface Audience {
  readonly rules: readonly (keyof Rules)[];
  readonly shapes: readonly Shape['kind'][];
  readonly called: string;
}

const AUDIENCES: readonly Audience[] = [
  {
    rules: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'integer'],
    shapes: ['number'],
    called: 'a number',
  },
  { rules: ['minLength', 'maxLength', 'pattern'], shapes: ['string', 'IntOrString'], called: 'a string' },
  { rules: ['format'], shapes: ['string', 'number'], called: 'a string or a number' },
  { rules: ['minItems', 'maxItems', 'listType', 'listMapKeys'], shapes: ['list'], called: 'a list' },
  {
    rules: ['minProperties', 'maxProperties', 'mapType'],
    shapes: ['map', 'object', 'JsonObject', 'CoreValue'],
    called: 'a map or an object',
  },
  { rules: ['patchStrategy'], shapes: ['object', 'list', 'CoreValue'], called: 'an object or a list' },
  { rules: ['embeddedResource'], shapes: ['object', 'JsonObject'], called: 'an object' },
  { rules: ['preserveUnknownFields'], shapes: ['object'], called: 'an interface' },
];

const RANGES = [
  ['minimum', 'maximum'],
  ['exclusiveMinimum', 'maximum'],
  ['minimum', 'exclusiveMaximum'],
  ['exclusiveMinimum', 'exclusiveMaximum'],
  ['minLength', 'maxLength'],
  ['minItems', 'maxItems'],
  ['minProperties', 'maxProperties'],
] as const;

/** Reports markers that say nothing about this type of value, such as `@minLength` on a number. */
export function reportInapplicableRules(given: Rules, shape: Shape, place: Place, report: Report): void {
  if (shape.kind === 'unreadable') return;
  for (const { rules, shapes, called } of AUDIENCES) {
    if (shapes.includes(shape.kind)) continue;
    for (const rule of rules.filter((name) => name in given)) report(place, `@${rule} applies only to ${called}`);
  }
  const needed = given.format && (NUMBER_FORMATS.includes(given.format) ? 'number' : 'string');
  if (needed && (shape.kind === 'string' || shape.kind === 'number') && shape.kind !== needed) {
    report(place, `@format ${given.format} applies only to a ${needed}`);
  }
  if (shape.kind === 'JsonValue' && (given.immutable ?? given.rule)) {
    report(
      place,
      `@${given.rule ? 'rule' : 'immutable'} cannot see a JsonValue, which has no type; a JsonObject has one`,
    );
  }
}

/** Reports markers that contradict each other. Some may be inherited, so this comes after inheritance. */
export function reportContradictions({ types }: Pick<TypeSet, 'types'>, report: Report): void {
  for (const type of types) {
    for (const fault of [...emptyRanges(type.rules), ...objectFaults(type, type.rules), ...unionFaults(type)])
      report(type.place, `${type.name}: ${fault}`);
    for (const { name, place, value } of type.fields) {
      const faults = layersOf(value).flatMap((layer) => [
        ...emptyRanges(layer.rules),
        ...listFaults(layer),
        ...useFaults(layer),
      ]);
      for (const fault of faults) report(place, `${type.name}.${name}: ${fault}`);
    }
  }
}

const emptyRanges = (rules: Rules): string[] =>
  RANGES.filter(([min, max]) => (rules[min] ?? -Infinity) > (rules[max] ?? Infinity)).map(
    ([min, max]) => `@${min} is above @${max}`,
  );

/** `rules` are the type's own, or those of one use of it. */
function objectFaults(type: ObjectType, rules: Rules): string[] {
  const isDeclared = (name: string) => [...type.envelope, ...type.fields].some((field) => field.name === name);
  const { allOf, anyOf, oneOf, not, embeddedResource } = rules;
  const unknown = type.rules.preserveUnknownFields
    ? []
    : fieldsNamedBy({ allOf, anyOf, oneOf, not }).filter((name) => !isDeclared(name));
  return [
    ...unknown.map((name) => `a condition names ${name}, which is not a field of ${type.name}`),
    embeddedResource &&
      !['apiVersion', 'kind', 'metadata'].every(isDeclared) &&
      '@embeddedResource needs the fields apiVersion, kind and metadata',
    oneOf && type.union && 'a union is a @oneOf already; put another inside @allOf',
  ].filter((fault) => typeof fault === 'string');
}

function useFaults({ shape, rules }: Value): string[] {
  if (shape.kind !== 'object') return [];
  const misplaced = rules.preserveUnknownFields ? [`@preserveUnknownFields belongs on ${shape.type.name} itself`] : [];
  return [...misplaced, ...objectFaults(shape.type, rules)];
}

function unionFaults(type: ObjectType): string[] {
  const discriminator = type.union && fieldNamed(type, type.union.discriminator);
  const isUnsure = discriminator?.optional && discriminator.default === undefined;
  return isUnsure ? [`${discriminator.name} must be required in every member, or have a @default`] : [];
}

function listFaults({ shape, rules: { listType, listMapKeys } }: Value): string[] {
  if (shape.kind !== 'list' || shape.element.shape.kind === 'unreadable') return [];
  if (listType !== 'map' && listMapKeys) return ['@listMapKeys needs @listType map'];
  if (listType === 'set' && !isAtomic(shape.element)) return ['@listType set needs items that are scalar or atomic'];
  if (listType !== 'map') return [];

  const item = shape.element.shape;
  if (item.kind !== 'object' && item.kind !== 'CoreValue') return ['@listType map needs items that are objects'];
  if (listMapKeys === undefined) return ['@listType map needs @listMapKeys'];
  if (item.kind === 'CoreValue') return listMapKeys.flatMap((name) => coreKeyFaults(item.name, name));
  return listMapKeys.flatMap((name) => {
    const key = fieldNamed(item.type, name);
    if (key === undefined) return `the key ${name} is not a field of ${item.type.name}`;
    if (!isScalar(key.value)) return `the key ${name} must be a string, a number or a boolean`;
    return key.optional && key.default === undefined ? `the key ${name} must be required or have a @default` : [];
  });
}

function coreKeyFaults(type: string, name: string): string[] {
  const item = coreNode(type);
  const key = item.declared(name)?.schema;
  if (key === undefined) return [`the key ${name} is not a field of ${type}`];
  if (key.type === 'object' || key.type === 'array') return [`the key ${name} must be a string, a number or a boolean`];
  if (item.schema.required?.includes(name) || key.default !== undefined) return [];
  return [`the key ${name} is optional in ${type}: extend that type, and declare ${name} as required`];
}

function isAtomic(value: Value): boolean {
  const { shape, rules } = value;
  if (shape.kind === 'CoreValue')
    return (rules.mapType ?? coreNode(shape.name).schema['x-kubernetes-map-type']) === 'atomic';
  if (shape.kind === 'list') return (rules.listType ?? 'atomic') === 'atomic';
  return isScalar(value) || (rules.mapType ?? (shape.kind === 'object' && mapTypeOf(shape.type))) === 'atomic';
}
