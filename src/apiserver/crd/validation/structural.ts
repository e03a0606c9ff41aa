// A structural schema gives each field one type, outside of any junctor. Pruning, defaults and rules rely on that.
import { fieldError } from '../../../machinery/errors/field-errors.js';
import { ownValue, valueAt } from '../../../machinery/json.js';
import type { Schema } from '../../../machinery/scheme/schema.js';
import { patternProblem } from '../../../machinery/validation/patterns.js';
import { mustBe, type Errors } from './field-checks.js';
import { isJunctor, isResource, lineageOf, type Place } from './subschemas.js';

const NOT_NESTED = [
  ...['type', 'default', 'title', 'description', 'nullable', 'x-kubernetes-validations'],
  ...['x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource', 'x-kubernetes-int-or-string'],
  ...['x-kubernetes-list-type', 'x-kubernetes-list-map-keys', 'x-kubernetes-map-type'],
];

/** Those that say something about a value. */
const keywordsOf = (schema: Schema): string[] =>
  Object.keys(schema).filter((keyword) => keyword !== 'example' && keyword !== 'externalDocs');

export function* validateStructural(place: Place): Errors {
  const { schema, path } = place;
  if (place.isNested && isBelowRefusedMap(place)) return;
  const problem = schema.pattern === undefined ? undefined : patternProblem(schema.pattern);
  if (problem !== undefined) {
    yield fieldError.invalid(`${path}.pattern`, schema.pattern, `must be a valid regular expression: ${problem}`);
  }
  if (place.isNested) {
    if (!isIntOrStringBranch(place)) yield* validateNested(place);
    yield* validateIsDeclared(place);
    return;
  }
  yield* validateType(place);
  if (isResource(place)) yield* validateResource(place);
}

function* validateType(place: Place): Errors {
  const { schema, path } = place;
  const { type, 'x-kubernetes-int-or-string': isIntOrString } = schema;
  const isOpen = isIntOrString ?? schema['x-kubernetes-preserve-unknown-fields'];
  if (schema['x-kubernetes-embedded-resource']) {
    yield* mustBe(`${path}.type`, type, 'object', 'if x-kubernetes-embedded-resource is true');
  } else if (type === undefined && !isOpen) {
    const unless = 'unless x-kubernetes-int-or-string or x-kubernetes-preserve-unknown-fields is true';
    yield fieldError.required(`${path}.type`, `must not be empty, ${unless}`);
  } else if (type !== undefined && place.via === 'root') {
    yield* mustBe(`${path}.type`, type, 'object', 'at the root');
  }
  if (type === 'array' && !schema.items) yield fieldError.required(`${path}.items`, 'must be specified');
  for (const keyword of ['x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource'] as const) {
    if (!isIntOrString || !schema[keyword]) continue;
    yield fieldError.invalid(`${path}.${keyword}`, true, 'must be false if x-kubernetes-int-or-string is true');
  }
}

function* validateResource({ schema, path, via }: Place): Errors {
  if (schema.additionalProperties !== undefined) {
    const why = 'must not be used at the root, or with x-kubernetes-embedded-resource';
    yield fieldError.forbidden(`${path}.additionalProperties`, why);
  }
  if (
    schema['x-kubernetes-embedded-resource'] &&
    !schema['x-kubernetes-preserve-unknown-fields'] &&
    !schema.properties
  ) {
    const why = 'an embedded resource needs properties, or x-kubernetes-preserve-unknown-fields';
    yield fieldError.required(`${path}.properties`, why);
  }
  for (const [field, type] of Object.entries({ apiVersion: 'string', kind: 'string', metadata: 'object' })) {
    const property = schema.properties?.[field];
    if (property) yield* mustBe(`${path}.properties[${field}].type`, property.type, type, 'in every resource');
  }
  const metadata = via === 'root' ? schema.properties?.metadata : undefined;
  if (metadata === undefined) return;
  const isModest =
    keywordsOf(metadata).every((keyword) => ['type', 'default', 'properties'].includes(keyword)) &&
    Object.keys(metadata.properties ?? {}).every((name) => name === 'name' || name === 'generateName');
  const why = 'must not specify anything other than name and generateName, but metadata is implicitly specified';
  if (!isModest) yield fieldError.forbidden(`${path}.properties[metadata]`, why);
}

function* validateNested({ schema, path }: Place): Errors {
  const why = 'must not be used inside allOf, anyOf, oneOf or not, for the schema to be structural';
  for (const keyword of NOT_NESTED) if (keyword in schema) yield fieldError.forbidden(`${path}.${keyword}`, why);
  if (schema.additionalProperties) yield fieldError.forbidden(`${path}.additionalProperties`, why);
  if (schema.properties?.metadata) yield fieldError.forbidden(`${path}.properties[metadata]`, why);
}

const isBelowRefusedMap = (place: Place): boolean =>
  lineageOf(place).some(({ via, isNested }) => isNested && via === 'additionalProperties');

/** `anyOf: [{type: integer}, {type: string}]` may stand in a field's schema, or in the first of its `allOf`. */
function isIntOrStringBranch({ via, parent }: Place): boolean {
  if (via !== 'anyOf' || parent === undefined) return false;
  const isAllowedHere = !parent.isNested || (parent.via === 'allOf' && parent.key === 0 && !parent.parent?.isNested);
  const types = parent.schema.anyOf?.map((branch) => keywordsOf(branch).length === 1 && valueAt(branch, ['type']));
  return isAllowedHere && types?.join() === 'integer,string';
}

/** A junctor may speak only of fields that are declared outside it. Kubernetes checks that for the root's junctors alone. */
function* validateIsDeclared(place: Place): Errors {
  const [root, first, ...rest] = lineageOf(place).reverse();
  if (root === undefined || !first?.isNested) return;
  let declared: Schema | undefined = root.schema;
  let { path } = root;
  for (const step of rest.filter((each) => !isJunctor(each))) {
    declared = step.via === 'items' ? declared.items : ownValue(declared.properties, String(step.key));
    path += step.path.slice(step.parent?.path.length);
    if (declared !== undefined) continue;
    if (step === place) yield fieldError.required(path, `because it is defined in ${place.path}`);
    return;
  }
}
