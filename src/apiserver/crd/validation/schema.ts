import { fieldError, type FieldError } from '../../../machinery/errors/field-errors.js';
import { isList, ownValue, valueAt } from '../../../machinery/json.js';
import { customNode } from '../../../machinery/scheme/custom-schema.js';
import type { Schema } from '../../../machinery/scheme/schema.js';
import { validateDefault } from './defaults.js';
import { mustBe, oneOf, type Errors } from './field-checks.js';
import { validateStructural } from './structural.js';
import { lineageOf, metaFieldAbove, placesIn, type Place } from './subschemas.js';

const TYPES = ['array', 'boolean', 'integer', 'number', 'object', 'string'];
const UNSUPPORTED = ['id', '$schema', '$ref', 'patternProperties', 'dependencies', 'additionalItems', 'definitions'];
/** With these at the root, the status could not be validated apart from the rest. */
const NOT_WITH_STATUS = [
  ...['default', 'enum', 'minProperties', 'maxProperties', 'additionalProperties', 'nullable', ...UNSUPPORTED],
  ...['allOf', 'anyOf', 'oneOf', 'not', 'x-kubernetes-embedded-resource', 'x-kubernetes-int-or-string'],
  ...['x-kubernetes-list-type', 'x-kubernetes-list-map-keys', 'x-kubernetes-map-type'],
];

/** Each stage relies on those before it, and runs only if they have passed. */
export async function validateSchema(
  root: Schema | undefined,
  path: string,
  { hasStatus }: { hasStatus: boolean },
): Promise<FieldError[]> {
  if (root === undefined) return [fieldError.required(path, 'a version needs a schema')];
  const places = placesIn(root, path);
  const inEach = (validate: (place: Place) => Errors) => places.flatMap((place) => [...validate(place)]);
  const errors = [...validateRoot(root, path, hasStatus), ...inEach(validateKeywords), ...inEach(validateListType)];
  let broken = inEach(refuseUnsupported);
  if (broken.length === 0) broken = inEach(validateStructural);
  if (broken.length > 0) return [...broken, ...errors];

  const hasRules = places.some(({ schema }) => schema['x-kubernetes-validations']);
  const cel = hasRules ? await import('../../../cel/index.js') : undefined;
  const all = [...inEach((place) => validateDefault(place, cel?.checkDefault)), ...errors];
  return all.length > 0 || !cel ? all : cel.checkRules(customNode(root), path);
}

function* validateRoot(root: Schema, path: string, hasStatus: boolean): Errors {
  if (root.nullable) yield fieldError.forbidden(`${path}.nullable`, 'nullable cannot be true at the root');
  const found = hasStatus ? NOT_WITH_STATUS.filter((keyword) => keyword in root) : [];
  if (found.length === 0) return;
  yield fieldError.forbidden(
    path,
    `${found.join(' and ')} may not be at the root if the status subresource is enabled`,
  );
}

function* refuseUnsupported({ schema, path }: Place): Errors {
  for (const keyword of UNSUPPORTED) {
    if (keyword in schema) yield fieldError.forbidden(`${path}.${keyword}`, `${keyword} is not supported`);
  }
  if (isList(schema.items)) yield fieldError.forbidden(`${path}.items`, 'must be a schema object and not an array');
  if (valueAt(schema, ['x-kubernetes-preserve-unknown-fields']) === false) {
    yield fieldError.invalid(`${path}.x-kubernetes-preserve-unknown-fields`, false, 'must be true or undefined');
  }
}

function* validateKeywords(place: Place): Errors {
  const { schema, path } = place;
  yield* oneOf(`${path}.type`, schema.type, TYPES);
  if ('uniqueItems' in schema) {
    yield fieldError.forbidden(`${path}.uniqueItems`, 'cannot be true; use x-kubernetes-list-type: set');
  }
  if (schema.properties && schema.additionalProperties !== undefined && schema.additionalProperties !== true) {
    yield fieldError.forbidden(`${path}.additionalProperties`, 'may not be used together with properties');
  }
  if (schema['x-kubernetes-map-type'] !== undefined) {
    yield* mustBe(`${path}.type`, schema.type, 'object', 'if x-kubernetes-map-type is specified');
    yield* oneOf(`${path}.x-kubernetes-map-type`, schema['x-kubernetes-map-type'], ['atomic', 'granular']);
  }
  if (schema.default !== undefined || schema['x-kubernetes-embedded-resource']) yield* validateInMetadata(place);
}

function* validateInMetadata(place: Place): Errors {
  const { schema, path } = place;
  const field = metaFieldAbove(place);
  if (field === undefined) return;
  if (schema['x-kubernetes-embedded-resource']) {
    yield fieldError.forbidden(`${path}.x-kubernetes-embedded-resource`, 'must not be used inside of resource meta');
  }
  if (schema.default === undefined) return;
  const lineage = lineageOf(place);
  if (field.parent?.via === 'root') {
    yield fieldError.forbidden(`${path}.default`, `must not be set in top-level ${String(field.key)}`);
  } else if (lineage.slice(0, lineage.indexOf(field)).some(({ via }) => via === 'additionalProperties')) {
    yield fieldError.forbidden(`${path}.default`, 'must not be set inside additionalProperties of object metadata');
  }
}

function* validateListType({ schema, path }: Place): Errors {
  const { items, 'x-kubernetes-list-type': listType, 'x-kubernetes-list-map-keys': keys } = schema;
  if (keys) yield* mustBe(`${path}.x-kubernetes-list-type`, listType, 'map', 'if x-kubernetes-list-map-keys is set');
  if (listType === undefined) return;
  yield* mustBe(`${path}.type`, schema.type, 'array', 'if x-kubernetes-list-type is specified');
  yield* oneOf(`${path}.x-kubernetes-list-type`, listType, ['atomic', 'set', 'map']);
  if (items?.nullable && (listType === 'set' || listType === 'map')) {
    yield fieldError.forbidden(`${path}.items.nullable`, `cannot be true when x-kubernetes-list-type is ${listType}`);
  }
  if (listType === 'map') yield* validateMapKeys(schema, path);
  if (listType !== 'set' || schema.type !== 'array') return;
  const when = 'as item of a list with x-kubernetes-list-type=set';
  if (items?.type === 'array') {
    yield* mustBe(`${path}.items.x-kubernetes-list-type`, items['x-kubernetes-list-type'] ?? 'atomic', 'atomic', when);
  } else if (items?.type === 'object') {
    yield* mustBe(`${path}.items.x-kubernetes-map-type`, items['x-kubernetes-map-type'], 'atomic', when);
  }
}

function* validateMapKeys({ items, 'x-kubernetes-list-map-keys': keys = [] }: Schema, path: string): Errors {
  const [keysPath, when] = [`${path}.x-kubernetes-list-map-keys`, 'if x-kubernetes-list-type is map'];
  if (keys.length === 0) yield fieldError.required(keysPath, `must not be empty ${when}`);
  if (items === undefined) {
    yield fieldError.required(`${path}.items`, `must have a schema ${when}`);
    return;
  }
  yield* mustBe(`${path}.items.type`, items.type, 'object', when);
  if (items.type !== 'object') return;
  if (new Set(keys).size < keys.length) yield fieldError.invalid(keysPath, keys, 'must not contain duplicate entries');
  for (const key of keys) {
    const [property, where] = [ownValue(items.properties, key), `${path}.items.properties[${key}]`];
    const because = 'since the property is in x-kubernetes-list-map-keys';
    if (property === undefined) {
      yield fieldError.invalid(keysPath, keys, 'entries must all be names of item properties');
      continue;
    }
    if (property.type === 'array' || property.type === 'object') {
      yield fieldError.invalid(`${where}.type`, property.type, `must be a scalar type, ${because}`);
    }
    if (property.default === undefined && !items.required?.includes(key)) {
      yield fieldError.required(`${where}.default`, `it must have a default or be required, ${because}`);
    }
    if (property.nullable) yield fieldError.forbidden(`${where}.nullable`, `cannot be true, ${because}`);
  }
}
