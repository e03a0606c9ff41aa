import { coreSchema } from '../../core/schemas.js';
import { META_PREFIX, REF_PREFIX, type Schema } from '../../machinery/scheme/schema.js';
import { branchesOf } from '../../machinery/scheme/union.js';
import { combineRules, fieldNamed, mapTypeOf, type Field, type ObjectType, type Rules, type Value } from '../model.js';
import { choicesWith } from '../read/unions.js';
import { presenceRules, UNCHANGED } from './immutable.js';

/** The schema of an object type. `prefix` starts the names of the types that it refers to. */
export function objectSchema(type: ObjectType, prefix: string): Schema {
  const required = type.fields.filter(({ optional }) => !optional).map(({ name }) => name);
  const fields = [...type.envelope, ...type.fields];
  return {
    type: 'object',
    description: type.description,
    ...ruleKeywords(rulesOf(type)),
    required: required.length > 0 ? required : undefined,
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(described(field, type), prefix)])),
  };
}

/** Its markers, and what its fields and members add to them. */
function rulesOf(type: ObjectType): Rules {
  const { union, fields } = type;
  const presence = presenceRules(type);
  const rules = combineRules(type.rules, presence.length > 0 ? { rule: presence } : {});
  if (union === undefined) return rules;
  const members = union.members.map((member) => ({
    ...member,
    required: member.required.filter((name) => fieldNamed(type, name)?.default === undefined),
  }));
  return {
    ...rules,
    mapType: mapTypeOf(type),
    oneOf: branchesOf(
      { ...union, members },
      fields.map(({ name }) => name),
    ),
  };
}

/** `kubectl explain` does not show a `oneOf`. */
function described(field: Field, { union }: ObjectType): Field {
  const choices = choicesWith(field.name, union);
  if (choices === undefined) return field;
  const { description = field.value.description } = field;
  const condition = `Only when ${union?.discriminator} is ${choices.join(' or ')}.`;
  return { ...field, description: description ? `${description} ${condition}` : condition };
}

const fieldSchema = (field: Field, prefix: string): Schema => ({
  ...valueSchema({ ...field.value, description: field.description ?? field.value.description }, prefix),
  default: field.default,
});

function valueSchema(value: Value, prefix: string): Schema {
  const { description, shape } = value;
  const own = combineRules(value.rules, value.rules.immutable ? { rule: [UNCHANGED] } : {});
  // Keywords beside a reference take the place of the type's own.
  const rules = combineRules(shape.kind === 'object' && own.rule ? { rule: rulesOf(shape.type).rule } : {}, own);
  const marked = withoutUndefined({ description, ...ruleKeywords(rules), ...patchKeywords(value) });
  return { ...shapeKeywords(value, prefix), ...marked };
}

export const withoutUndefined = (schema: Schema): Schema =>
  Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));

function shapeKeywords({ shape, rules }: Value, prefix: string): Schema {
  switch (shape.kind) {
    case 'list':
      return { type: 'array', items: valueSchema(shape.element, prefix) };
    case 'map':
      return { type: 'object', additionalProperties: valueSchema(shape.element, prefix) };
    case 'object':
      return shape.type.inline ? objectSchema(shape.type, prefix) : { $ref: REF_PREFIX + prefix + shape.type.name };
    case 'ObjectMeta':
      return { $ref: `${REF_PREFIX}${META_PREFIX}ObjectMeta` };
    case 'CoreValue':
      return coreSchema(shape.name);
    case 'JsonObject':
      return { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
    case 'IntOrString':
      return { 'x-kubernetes-int-or-string': true };
    case 'JsonValue':
    case 'unreadable':
      return { 'x-kubernetes-preserve-unknown-fields': true };
    default:
      return { type: rules.integer ? 'integer' : shape.kind, enum: shape.choices };
  }
}

function ruleKeywords(rules: Rules): Schema {
  // A default belongs to a field, and the patch strategy depends on more than one rule.
  const { default: _default, patchStrategy, integer, listType, listMapKeys, mapType, rule, ...others } = rules;
  const { exclusiveMinimum, exclusiveMaximum, immutable, preserveUnknownFields, embeddedResource, ...sameInSchema } =
    others;
  const { minimum = -Infinity, maximum = Infinity } = rules;
  return {
    ...sameInSchema,
    ...(exclusiveMinimum !== undefined &&
      exclusiveMinimum >= minimum && { minimum: exclusiveMinimum, exclusiveMinimum: true }),
    ...(exclusiveMaximum !== undefined &&
      exclusiveMaximum <= maximum && { maximum: exclusiveMaximum, exclusiveMaximum: true }),
    'x-kubernetes-preserve-unknown-fields': preserveUnknownFields,
    'x-kubernetes-embedded-resource': embeddedResource,
    'x-kubernetes-list-type': listType,
    'x-kubernetes-list-map-keys': listMapKeys,
    'x-kubernetes-map-type': mapType,
    'x-kubernetes-validations': rule,
  };
}

/** Strategic merge patch knows only lists of scalars and lists with one key. It replaces any other list whole. */
function patchKeywords(value: Value): Schema {
  const { listType, listMapKeys } = value.rules;
  const mergeKey = listMapKeys?.length === 1 ? listMapKeys[0] : undefined;
  const merges = listType === 'set' || mergeKey !== undefined;
  const strategies = [...(merges ? ['merge'] : []), ...(retainsKeys(value) ? ['retainKeys'] : [])];
  return { 'x-kubernetes-patch-strategy': strategies.join(',') || undefined, 'x-kubernetes-patch-merge-key': mergeKey };
}

/** Clients look for this on the field, so a type's marker is repeated wherever the type is used. */
function retainsKeys({ shape, rules }: Value): boolean {
  if (rules.patchStrategy) return true;
  if (shape.kind === 'list') return retainsKeys(shape.element);
  return shape.kind === 'object' && (shape.type.rules.patchStrategy ?? shape.type.union) !== undefined;
}
