import { jsonEqual } from '../../machinery/json.js';
import { valuesOf, type Schema } from '../../machinery/scheme/schema.js';
import { unionOf, type Union } from '../../machinery/scheme/union.js';
import { CEL_STRING } from '../read/markers.js';

/** A change that stored objects or clients may not survive. */
export interface Break {
  /** The fields that lead to it. A list or a map adds no step. */
  readonly path: readonly string[];
  readonly change: string;
  readonly cure: string;
}

type Finding = Omit<Break, 'path'>;

const NEW_FIELD = 'Add a field with another name, and keep this one';
const ONLY_NEW_VALUES = 'Check it in the strategy instead, for values that a write changes';

/** What `before` took or kept, and `after` does not. */
export function* schemaBreaks(before: Schema, after: Schema, path: readonly string[] = []): Generator<Break> {
  if (!canHold(after, before)) {
    yield { path, change: `was ${typeOf(before)}, and is ${typeOf(after)}`, cure: NEW_FIELD };
    return;
  }
  for (const finding of [...narrowings(before, after), ...changesOfMeaning(before, after)]) yield { path, ...finding };
  yield* fieldBreaks(before, after, path);
  const [wasUnion, isUnion] = [unionOf(before), unionOf(after)];
  if (wasUnion && isUnion) yield* memberBreaks(wasUnion, isUnion, after, path);
  const [was, is] = [before.items ?? valuesOf(before), after.items ?? valuesOf(after)];
  if (was && is) yield* schemaBreaks(was, is, path);
}

function typeOf(schema: Schema): string {
  const { type, format, properties } = schema;
  if (schema['x-kubernetes-int-or-string']) return 'an integer or a string';
  if (type === 'object') return properties || !valuesOf(schema) ? 'an object' : 'a map';
  if (type === 'integer') return format === 'int32' ? 'an Int32' : 'an Int64';
  return type === undefined ? 'any JSON' : type === 'array' ? 'a list' : `a ${type}`;
}

/** Even a wider type breaks the clients that read the field, but those that read 32 bits can still read what they wrote. */
const canHold = (after: Schema, before: Schema): boolean =>
  typeOf(before) === typeOf(after) || (typeOf(before) === 'an Int32' && typeOf(after) === 'an Int64');

function* fieldBreaks(before: Schema, after: Schema, parent: readonly string[]): Generator<Break> {
  const [old, fields] = [fieldsOf(before), fieldsOf(after)];
  for (const [name, was] of old) {
    const [path, is] = [[...parent, name], fields.get(name)];
    if (is) yield* schemaBreaks(was, is, path);
    else if (!after['x-kubernetes-preserve-unknown-fields']) {
      const cure = 'Keep it, and mark it @deprecated. To rename it, add a version';
      yield { path, change: 'is gone, so the next write of a stored object drops it', cure };
    }
  }
  for (const name of after.required ?? []) {
    if (before.required?.includes(name) || fields.get(name)?.default !== undefined) continue;
    const change = old.has(name) ? 'has become required' : 'is new, and required';
    yield { path: [...parent, name], change, cure: 'Make it optional, or give it a @default' };
  }
}

/** A choice or a field that has left the whole union is found elsewhere. */
function* memberBreaks(before: Union, after: Union, schema: Schema, parent: readonly string[]): Generator<Break> {
  const fields = fieldsOf(schema);
  for (const was of before.members) {
    for (const is of after.members) {
      const choice = was.choices.find((each) => is.choices.includes(each));
      if (choice === undefined) continue;
      const where = `where ${after.discriminator} is ${choice}`;
      for (const name of was.fields.filter((each) => fields.has(each) && !is.fields.includes(each)))
        yield { path: [...parent, name], change: `is refused ${where}`, cure: 'Keep it in that member' };
      for (const name of is.required.filter((each) => !was.required.includes(each) && !schema.required?.includes(each)))
        yield { path: [...parent, name], change: `has become required ${where}`, cure: 'Make it optional' };
    }
  }
}

const fieldsOf = ({ properties = {} }: Schema) => new Map(Object.entries(properties));

const LOWER_BOUNDS = ['minimum', 'minLength', 'minItems', 'minProperties'] as const;
const UPPER_BOUNDS = ['maximum', 'maxLength', 'maxItems', 'maxProperties'] as const;
/** Whether another of these lets more through cannot be worked out, so any change but a removal counts. */
const CONDITIONS = ['pattern', 'format', 'multipleOf', 'allOf', 'anyOf', 'oneOf', 'not'] as const;

/** Release 0.1 let a Quantity's exponent have any number of digits. The library changed that, and no author can undo it. */
const FIRST_QUANTITY = String.raw`^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$`;
const QUANTITY = String.raw`^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$`;

function* narrowings(before: Schema, after: Schema): Generator<Finding> {
  const narrowed = (what: string) => ({ change: `${what}, which refuses values that it took`, cure: ONLY_NEW_VALUES });
  const changed = (keyword: keyof Schema) =>
    narrowed(before[keyword] === undefined ? `has a new ${keyword}` : `has another ${keyword}`);

  for (const keyword of LOWER_BOUNDS) {
    const least = keyword === 'minimum' ? -Infinity : 0;
    if ((after[keyword] ?? least) > (before[keyword] ?? least)) yield changed(keyword);
  }
  for (const keyword of UPPER_BOUNDS) {
    if ((after[keyword] ?? Infinity) < (before[keyword] ?? Infinity)) yield changed(keyword);
  }
  if (after.exclusiveMinimum && !before.exclusiveMinimum && after.minimum === before.minimum)
    yield changed('exclusiveMinimum');
  if (after.exclusiveMaximum && !before.exclusiveMaximum && after.maximum === before.maximum)
    yield changed('exclusiveMaximum');
  for (const keyword of CONDITIONS) {
    const isJudgedApart =
      (keyword === 'format' && after.type !== 'string') ||
      (keyword === 'oneOf' && unionOf(before) && unionOf(after)) ||
      (keyword === 'pattern' && before.pattern === FIRST_QUANTITY && after.pattern === QUANTITY);
    if (!isJudgedApart && after[keyword] !== undefined && !jsonEqual(after[keyword], before[keyword]))
      yield changed(keyword);
  }

  if (after.enum && !before.enum) yield narrowed('has become an enum');
  for (const choice of before.enum ?? []) {
    if (after.enum?.every((each) => !jsonEqual(each, choice)))
      yield { change: `no longer takes ${JSON.stringify(choice)}`, cure: `Keep that choice. ${ONLY_NEW_VALUES}` };
  }
  if (before.nullable && !after.nullable) yield { change: 'no longer keeps a null', cure: NEW_FIELD };
  if (before['x-kubernetes-preserve-unknown-fields'] && !after['x-kubernetes-preserve-unknown-fields'])
    yield { change: 'no longer keeps unknown fields', cure: NEW_FIELD };

  const oldRules = new Set(before['x-kubernetes-validations']?.map(({ rule }) => tokensOf(rule)));
  for (const { rule, fieldPath = '' } of after['x-kubernetes-validations'] ?? []) {
    // Such as the one that keeps a new immutable field from coming or going.
    const isOnChangesToNewField = rule.includes('oldSelf') && !hasField(before, fieldPath);
    if (!oldRules.has(tokensOf(rule)) && !isOnChangesToNewField)
      yield { change: `has a new rule, ${rule}, which may refuse what it took`, cure: ONLY_NEW_VALUES };
  }
}

/** The same for two rules that are only spaced differently. */
const tokensOf = (rule: string): string => JSON.stringify(rule.match(new RegExp(`${CEL_STRING}|\\w+|\\S`, 'gis')));

/** The path is a rule's, such as `.spec['a.b']`. */
function hasField(schema: Schema, fieldPath: string): boolean {
  const names = Array.from(fieldPath.matchAll(/\.([^.[]+)|\['(.*?)'\]/g), ([, plain, quoted]) => plain ?? quoted ?? '');
  const step = (parent: Schema | undefined, name: string) => parent && (fieldsOf(parent).get(name) ?? valuesOf(parent));
  return names.reduce(step, schema) !== undefined;
}

function* changesOfMeaning(before: Schema, after: Schema): Generator<Finding> {
  if (before.default !== undefined && !jsonEqual(before.default, after.default)) {
    const change = `no longer defaults to ${JSON.stringify(before.default)}, which clients that leave it out count on`;
    yield { change, cure: 'Give it the new default in a new version' };
  }
  const [was, is] = [mergingOf(before), mergingOf(after)];
  if (was !== is) yield { change: `was merged as ${was}, and is merged as ${is}`, cure: NEW_FIELD };
}

function mergingOf(schema: Schema): string {
  if (schema.type !== 'array') return schema['x-kubernetes-map-type'] ?? 'granular';
  const keys = schema['x-kubernetes-list-map-keys'];
  return keys ? `a map by ${keys.toSorted().join(' and ')}` : (schema['x-kubernetes-list-type'] ?? 'atomic');
}
