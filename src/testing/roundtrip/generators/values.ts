import fc from 'fast-check';
import { withDefaults } from '../../../machinery/codec/defaults.js';
import { ownValue, valueAt } from '../../../machinery/json.js';
import { conditionsOf, fieldsNamedBy, type Schema } from '../../../machinery/scheme/schema.js';
import type { Union } from '../../../machinery/scheme/union.js';
import { validateValue } from '../../../machinery/validation/schema-validator.js';
import { isQuantity } from '../../../machinery/validation/typed-dialect.js';
import { isInEnvelope, METADATA_KEYS } from './envelope.js';
import { integers, numbers } from './numbers.js';
import type { Plan } from './plan.js';
import { preferringRules } from './rules.js';
import { satisfying } from './satisfying.js';
import { sequences } from './sequences.js';
import type { Slot } from './slots.js';
import { mapKeys, strings } from './strings.js';

/** Enough for a list in an object in a list. */
const MAX_FREE_FORM_DEPTH = 3;
const MAX_FREE_FORM_CHILDREN = 3;

const scalars = fc.oneof(fc.constant(null), fc.boolean(), integers({}), numbers({}), strings({}, 'free-form text'));

function freeFormOfDepth(depth: number): fc.Arbitrary<unknown> {
  if (depth === 0) return scalars;
  const children = freeFormOfDepth(depth - 1);
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: scalars, weight: 2 },
    fc.array(children, { maxLength: MAX_FREE_FORM_CHILDREN }),
    fc
      .array(fc.tuple(mapKeys, children), { maxLength: MAX_FREE_FORM_CHILDREN })
      .map((entries) => Object.fromEntries<unknown>(entries)),
  );
}

const freeFormValues = freeFormOfDepth(MAX_FREE_FORM_DEPTH);

const BROKEN_ONE_IN = 8;
const ZERO_VALUES = { string: '', number: 0, integer: 0, boolean: false, array: [], object: {} };

/** Values for a slot. They may share parts with each other. */
export function valuesFor(slot: Slot, plan: Plan): fc.Arbitrary<unknown> {
  const values = isSubtle(slot) ? subtleValues(slot, plan) : valuesOfType(slot, plan);
  if (plan.strictness === 'rule-abiding') return preferringRules(values, slot.node);
  const { type } = slot.schema;
  if (type === undefined || !mayBreak(slot, plan)) return values;
  return fc.oneof({ arbitrary: values, weight: BROKEN_ONE_IN - 1 }, fc.constant(ZERO_VALUES[type]));
}

/** Whether it has keywords that values are not drawn by, but checked against. */
const isSubtle = ({ schema, union }: Slot): boolean =>
  [schema.multipleOf, schema.exclusiveMinimum, schema.exclusiveMaximum].some(Boolean) ||
  conditionsOf(union ? { ...schema, oneOf: undefined } : schema).length > 0;

function subtleValues(slot: Slot, plan: Plan): fc.Arbitrary<unknown> {
  const { schema, node, path } = slot;
  const values = fc.oneof(valuesOfType(slot, plan), ...guidedValues(slot, demandsOf(schema), plan));
  if (plan.strictness === 'unvalidated') return values;
  return satisfying(values, path, (value) => validateValue(node, withDefaults(node, value)).length === 0);
}

/** The conditions that a value may have to meet, at any depth. */
const demandsOf = (schema: Schema): Schema[] =>
  conditionsOf({ ...schema, not: undefined }).flatMap((condition) => [condition, ...demandsOf(condition)]);

/** Chance would never make a string an IP address, so a scalar is also drawn by each of its demands. */
function guidedValues(slot: Slot, demands: readonly Schema[], plan: Plan): fc.Arbitrary<unknown>[] {
  if (slot.fields.size > 0 || slot.element) return [];
  return demands.map((demand) =>
    demand.enum
      ? fc.constantFrom(...demand.enum)
      : valuesOfType({ ...slot, schema: { ...slot.schema, ...demand } }, plan),
  );
}

const mayBreak = (slot: Slot, plan: Plan): boolean =>
  plan.strictness === 'unvalidated' && slot.path !== '' && !isInEnvelope(slot.path) && !plan.isOnTheWay(slot);

function valuesOfType(slot: Slot, plan: Plan): fc.Arbitrary<unknown> {
  const { schema, path } = slot;
  const choices = plan.choicesOf(slot);
  if (choices !== undefined) return fc.constantFrom(...choices);
  switch (schema.type) {
    case 'string':
      return strings(schema, path);
    case 'integer':
      return integers(schema);
    case 'number':
      return numbers(schema);
    case 'boolean':
      return fc.boolean();
    case 'array':
      return lists(slot, plan);
    case 'object':
      if (slot.union) return unions(slot, slot.union, plan);
      return schema.properties === undefined ? maps(slot, plan) : structs(slot, plan);
    case undefined:
      if (!schema['x-kubernetes-int-or-string']) return freeFormValues;
      return fc.oneof(integers(isQuantity(schema) ? schema : { ...schema, format: 'int32' }), strings(schema, path));
  }
}

function lists(slot: Slot, plan: Plan): fc.Arbitrary<unknown> {
  const { schema, path, element } = slot;
  if (element === undefined) return fc.constant([]);
  const { minItems: min = 0 } = schema;
  const drawn = sequences(valuesFor(element, plan), plan.lengthsOf(slot));
  const listType = schema['x-kubernetes-list-type'] ?? 'atomic';
  if (listType === 'atomic') return fc.tuple(drawn, fc.boolean()).map(([items, repeat]) => withRepeat(items, repeat));

  // A key that is left out will get its default, and may then clash.
  const keys = schema['x-kubernetes-list-map-keys'];
  const identity = (item: unknown): string =>
    JSON.stringify(keys?.map((key) => valueAt(item, [key]) ?? element.fields.get(key)?.schema.default) ?? item);
  const distinct = drawn.map((items) => [...new Map(items.map((item) => [identity(item), item])).values()]);
  return satisfying(distinct, path, ({ length }) => length >= min);
}

/** Chance alone would hardly ever put an item in a list twice. */
const withRepeat = (items: unknown[], repeat: boolean): unknown[] =>
  repeat && items.length > 1 ? items.with(-1, items[0]) : items;

function maps(slot: Slot, plan: Plan): fc.Arbitrary<unknown> {
  const { schema, path, element } = slot;
  if (element === undefined && !schema['x-kubernetes-preserve-unknown-fields']) return fc.constant({});
  const { minProperties: min = 0 } = schema;
  const keySchema = METADATA_KEYS.get(path);
  const entry = fc.tuple(
    keySchema === undefined ? mapKeys : strings(keySchema, `a key of ${path}`),
    element === undefined ? freeFormValues : valuesFor(element, plan),
  );
  const drawn = sequences(entry, plan.lengthsOf(slot));
  const distinct = drawn.map((entries) => Object.fromEntries<unknown>(entries));
  return satisfying(distinct, path, (map) => Object.keys(map).length >= min);
}

function unions(slot: Slot, { discriminator, members }: Union, plan: Plan): fc.Arbitrary<unknown> {
  const tag = slot.fields.get(discriminator);
  const ofMembers = members.map(({ choices, fields: names, required }) => {
    const fields = [...slot.fields].filter(([name]) => names.includes(name) && name !== discriminator);
    // Without its discriminator, a value is of the default's member.
    const mayOmit = tag?.optional === true && choices.some((choice) => choice === tag.schema.default);
    const tags = fc.constantFrom<object>(
      ...choices.map((choice) => ({ [discriminator]: choice })),
      ...(mayOmit ? [{}] : []),
    );
    const rest = structs({ ...slot, fields: new Map(fields) }, plan, required);
    return fc.tuple(tags, rest).map(([first, others]) => ({ ...first, ...others }));
  });
  return fc.oneof(...ofMembers);
}

/** `required` is besides the fields that the slot itself requires. */
function structs(slot: Slot, plan: Plan, required: readonly string[] = []): fc.Arbitrary<object> {
  const { schema, path, fields } = slot;
  const planned = plan.presenceIn(slot);
  // Fields that conditions name may exclude each other, so none is always there.
  const conditioned = slot.union ? { ...schema, oneOf: undefined } : schema;
  const rivals = new Set(fieldsNamedBy(conditioned));
  const presenceOf = (name: string, field: Slot) =>
    rivals.has(name) ? Math.min(1 / 2, 2 / rivals.size) : planned(field);
  const { minProperties = 0, maxProperties = Infinity } = schema;
  function valuesOf(name: string, field: Slot): fc.Arbitrary<unknown> {
    if (!rivals.has(name)) return valuesFor(field, plan);
    const demands = demandsOf(conditioned).flatMap(({ properties }) => ownValue(properties, name) ?? []);
    return fc.oneof(valuesFor(field, plan), ...guidedValues(field, [...demands, ...demands.flatMap(demandsOf)], plan));
  }
  const entries = [...fields].map(([name, field]) => {
    const optional = field.optional && !required.includes(name);
    const entry = () => valuesOf(name, field).map((value) => ({ name, value, optional }));
    return sometimes(optional ? presenceOf(name, field) : mayBreak(field, plan) ? 1 - 1 / BROKEN_ONE_IN : 1, entry);
  });
  const drawn = fc.tuple(fc.nat(), ...entries).map(([pick, ...maybeEntries]) => {
    let present = maybeEntries.filter((entry) => entry !== null);
    // Waiting for a draw with few enough would take too long for one field out of twenty.
    for (let excess = present.length - maxProperties; excess > 0; excess--) {
      const spare = present.filter(({ optional }) => optional);
      present = present.filter((entry) => entry !== spare[pick % spare.length]);
    }
    return Object.fromEntries(present.map(({ name, value }) => [name, value]));
  });
  return satisfying(drawn, path, (struct) => Object.keys(struct).length >= minProperties);
}

const WEIGHT_OF_CERTAINTY = 1000;
const NOTHING = fc.constant(null);

/** Null, which is also what it shrinks to, or else a value. Most of a large type is never drawn, and so never set up. */
function sometimes<T>(chance: number, values: () => fc.Arbitrary<T>): fc.Arbitrary<T | null> {
  if (chance === 1) return values();
  const weight = Math.ceil(chance * WEIGHT_OF_CERTAINTY);
  let made: fc.Arbitrary<T> | undefined;
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: NOTHING, weight: WEIGHT_OF_CERTAINTY - weight },
    { arbitrary: NOTHING.chain(() => (made ??= values())), weight },
  );
}
