import { fieldError, quote } from '../../../machinery/errors/field-errors.js';
import { ownValue } from '../../../machinery/json.js';
import type { CrdVersion, PrinterColumn } from '../../../machinery/scheme/crd.js';
import { valuesOf, type Schema } from '../../../machinery/scheme/schema.js';
import { checkDns1035Label } from '../../../machinery/validation/names.js';
import { compileJsonPath } from '../../../machinery/columns/json-path.js';
import { oneOf, required, requiredOneOf, validName, type Errors } from './field-checks.js';

/** A version's `deprecationWarning`, as in Kubernetes. */
const MAX_WARNING_BYTES = 256;
/** The `selectableFields` of a version, as in Kubernetes. */
const MAX_SELECTABLE_FIELDS = 8;

const COLUMN_TYPES = ['boolean', 'date', 'integer', 'number', 'string'];
const COLUMN_FORMATS = ['byte', 'date', 'date-time', 'double', 'float', 'int32', 'int64', 'password'];

/** All but its schema. */
export function* validateVersion(version: CrdVersion, path: string, warn: (problem: string) => void): Errors {
  yield* validName(`${path}.name`, version.name, checkDns1035Label);
  yield* validateWarning(version, `${path}.deprecationWarning`);
  yield* validateScale(version, `${path}.subresources.scale`);
  yield* validateSelectableFields(version, `${path}.selectableFields`);
  for (const [index, column] of (version.additionalPrinterColumns ?? []).entries()) {
    const where = `${path}.additionalPrinterColumns[${index}]`;
    yield* validateColumn(column, where);
    if (compileJsonPath(column.jsonPath) !== undefined) continue;
    warn(`${where}.jsonPath: ${quote(column.jsonPath)} is no JSONPath, so this column and later ones are left out`);
  }
}

function* validateWarning({ deprecated, deprecationWarning: warning }: CrdVersion, path: string): Errors {
  if (warning === undefined) return;
  if (!deprecated) yield fieldError.invalid(path, warning, 'can only be set for deprecated versions');
  if (Buffer.byteLength(warning) > MAX_WARNING_BYTES) yield fieldError.tooLong(path, MAX_WARNING_BYTES);
  if (!/^[\p{L}\p{M}\p{N}\p{P}\p{S} ]+$/u.test(warning)) {
    yield fieldError.invalid(path, warning, 'must be one line of printable characters, and not empty');
  }
}

function* validateScale({ subresources }: CrdVersion, path: string): Errors {
  const allowed = [
    ['specReplicasPath', ['.spec']],
    ['statusReplicasPath', ['.status']],
    ['labelSelectorPath', ['.spec', '.status']],
  ] as const;
  for (const [field, parents] of allowed) {
    const value = subresources?.scale?.[field];
    if (value === undefined || parents.some((parent) => value.startsWith(`${parent}.`))) continue;
    yield fieldError.invalid(`${path}.${field}`, value, `should be a json path under ${parents.join(' or ')}`);
  }
}

function* validateColumn({ name, type, format, jsonPath }: PrinterColumn, path: string): Errors {
  yield* required(`${path}.name`, name);
  yield* requiredOneOf(`${path}.type`, type, COLUMN_TYPES);
  yield* oneOf(`${path}.format`, format, COLUMN_FORMATS);
  if (!jsonPath.startsWith('.')) {
    yield fieldError.invalid(`${path}.jsonPath`, jsonPath, 'must be a simple json path starting with .');
  }
}

function* validateSelectableFields({ selectableFields = [], schema }: CrdVersion, path: string): Errors {
  if (selectableFields.length > 0 && !('openAPIV3Schema' in schema)) {
    yield fieldError.forbidden(path, 'may only be set when the version has a schema');
    return;
  }
  const seen = new Set<string>();
  for (const [index, { jsonPath }] of selectableFields.entries()) {
    const where = `${path}[${index}].jsonPath`;
    const steps = /^(?:\.[^.[\]]+)+$/.test(jsonPath) ? jsonPath.slice(1).split('.') : undefined;
    const field = steps?.reduce(fieldOf, schema.openAPIV3Schema);
    if (field === undefined) {
      yield fieldError.invalid(where, jsonPath, 'must name a field of the schema, as in .spec.size, and enter no list');
      continue;
    }
    if (steps?.[0] === 'metadata') yield fieldError.invalid(where, jsonPath, 'must not point to fields in metadata');
    if (field.type !== 'string' && field.type !== 'boolean' && field.type !== 'integer') {
      yield fieldError.invalid(where, jsonPath, 'must point to a field of type string, boolean or integer');
    }
    if (seen.has(jsonPath)) yield fieldError.duplicate(where, jsonPath);
    seen.add(jsonPath);
  }
  if (seen.size > MAX_SELECTABLE_FIELDS) yield fieldError.tooMany(path, seen.size, MAX_SELECTABLE_FIELDS);
}

const fieldOf = (schema: Schema | undefined, name: string): Schema | undefined =>
  schema && (schema.properties ? ownValue(schema.properties, name) : valuesOf(schema));
