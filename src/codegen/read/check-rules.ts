import { coreNode } from '../../core/schemas.js';
import { fieldNamed, isScalar, layersOf, type Rules, type Shape, type TypeSet, type Value } from '../model.js';
import type { Place, Report } from '../problems.js';

interface Audience {
  readonly rules: readonly (keyof Rules)[];
  readonly shapes: readonly Shape['kind'][];
  readonly called: string;
}

const AUDIENCES: readonly Audience[] = [
  { rules: ['minimum', 'maximum', 'integer'], shapes: ['number'], called: 'a number' },
  { rules: ['minLength', 'maxLength', 'pattern'], shapes: ['string', 'IntOrString'], called: 'a string' },
  { rules: ['format'], shapes: ['string', 'number'], called: 'a string or a number' },
  { rules: ['minItems', 'maxItems', 'listType', 'listMapKeys'], shapes: ['list'], called: 'a list' },
  {
    rules: ['minProperties', 'maxProperties', 'mapType'],
    shapes: ['map', 'object', 'JsonObject', 'CoreValue'],
    called: 'a map or an object',
  },
  { rules: ['patchStrategy'], shapes: ['object', 'list', 'CoreValue'], called: 'an object or a list' },
];

const RANGES = [
  ['minimum', 'maximum'],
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
}

/** Reports markers that contradict each other. Some may be inherited, so this comes after inheritance. */
export function reportContradictions({ types }: Pick<TypeSet, 'types'>, report: Report): void {
  for (const type of types) {
    for (const fault of emptyRanges(type.rules)) report(type.place, `${type.name}: ${fault}`);
    for (const { name, place, value } of type.fields) {
      const faults = layersOf(value).flatMap((layer) => [...emptyRanges(layer.rules), ...listFaults(layer)]);
      for (const fault of faults) report(place, `${type.name}.${name}: ${fault}`);
    }
  }
}

const emptyRanges = (rules: Rules): string[] =>
  RANGES.filter(([min, max]) => (rules[min] ?? -Infinity) > (rules[max] ?? Infinity)).map(
    ([min, max]) => `@${min} is above @${max}`,
  );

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
  return isScalar(value) || (rules.mapType ?? (shape.kind === 'object' && shape.type.rules.mapType)) === 'atomic';
}
