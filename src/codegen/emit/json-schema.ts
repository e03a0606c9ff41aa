import { coreSchema } from '../../core/schemas.js';
import { META_PREFIX, REF_PREFIX, type Schema } from '../../machinery/scheme/schema.js';
import { combineRules, type Field, type ObjectType, type Rules, type Value } from '../model.js';

/** The schema of an object type. `prefix` starts the names of the types that it refers to. */
export function objectSchema(type: ObjectType, prefix: string): Schema {
  const required = type.fields.filter(({ optional }) => !optional).map(({ name }) => name);
  const fields = [...type.envelope, ...type.fields];
  return {
    type: 'object',
    description: type.description,
    ...ruleKeywords(type.rules),
    required: required.length > 0 ? required : undefined,
    properties: Object.fromEntries(fields.map((field) => [field.name, fieldSchema(field, prefix)])),
  };
}

const fieldSchema = (field: Field, prefix: string): Schema => ({
  ...valueSchema({ ...field.value, description: field.description ?? field.value.description }, prefix),
  default: field.default,
});

function valueSchema(value: Value, prefix: string): Schema {
  const { description, shape } = value;
  // Keywords beside a reference take the place of the type's own.
  const ofType = shape.kind === 'object' && value.rules.rule ? { rule: shape.type.rules.rule } : {};
  const rules = combineRules(ofType, value.rules);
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
  const { default: _default, patchStrategy, integer, listType, listMapKeys, mapType, rule, ...sameInSchema } = rules;
  return {
    ...sameInSchema,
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
  return shape.kind === 'object' && shape.type.rules.patchStrategy !== undefined;
}
