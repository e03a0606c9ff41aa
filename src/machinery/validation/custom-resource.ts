import { fieldError, type FieldError, shortened } from '../errors/field-errors.js';
import { goText, goType } from '../go/values.js';
import { isRecord, ownValue, valueAt } from '../json.js';
import type { ScalePaths } from '../scheme/kind.js';
import type { SchemaNode } from '../scheme/schema.js';
import { validateEmbedded } from './embedded-resources.js';
import { validateListKeys } from './list-keys.js';
import { validateValue } from './schema-validator.js';

/** A write of a CRD's object. Both objects are whole, and in the version that `root` and `scale` are of. */
export interface CustomWrite {
  readonly root: SchemaNode;
  readonly scale: ScalePaths | undefined;
  readonly object: object;
  readonly old: object | undefined;
  /** It came through the status subresource. */
  readonly isOfStatus: boolean;
}

/** All that a CRD asks of an object, besides its metadata and its rules. */
export function validateCustomResource({ root, scale, object, old, isOfStatus }: CustomWrite): FieldError[] {
  const repeats = validateListKeys(root, object);
  return [
    ...(isOfStatus ? validateStatus(root, object, old) : validateValue(root, object, { old })),
    ...(isOfStatus ? [] : validateCount(object, scale?.replicas)),
    ...validateCount(object, scale?.current),
    ...validateSelector(object, scale?.selector),
    ...(isOfStatus ? [] : validateEmbedded(root, object)),
    // An object that has a repeat anywhere may have more.
    ...(repeats.length > 0 && validateListKeys(root, old).length > 0 ? [] : repeats),
  ];
}

function validateStatus(root: SchemaNode, object: object, old: object | undefined): FieldError[] {
  const node = root.declared('status');
  const options = { old: valueAt(old, ['status']), prefix: 'status' };
  return node ? validateValue(node, valueAt(object, ['status']), options) : [];
}

const MAX_REPLICAS = 2 ** 31 - 1;

function validateCount(object: object, path: readonly string[] | undefined): FieldError[] {
  if (path === undefined) return [];
  const field = `.${path.join('.')}`;
  const problem = accessProblem(object, path, 'int64');
  if (problem !== undefined) return [fieldError.invalid(field, 0, problem)];
  const count = Number(valueAt(object, path) ?? 0);
  if (count < 0) return [fieldError.invalid(field, count, 'should be a non-negative integer')];
  return count > MAX_REPLICAS
    ? [fieldError.invalid(field, count, `should be less than or equal to ${MAX_REPLICAS}`)]
    : [];
}

function validateSelector(object: object, path: readonly string[] | undefined): FieldError[] {
  const problem = path && accessProblem(object, path, 'string');
  return path && problem !== undefined ? [fieldError.invalid(`.${path.join('.')}`, '', problem)] : [];
}

const GO_MAP = 'map[string]interface{}';

/** Why the value at the path, if there is one, is not of that type. */
export function accessProblem(object: object, path: readonly string[], type: 'int64' | 'string'): string | undefined {
  const problem = (steps: number, value: unknown, expected: string) =>
    `.${path.slice(0, steps).join('.')} accessor error: ${shortened(goText(value))} is of the type ${goType(value)}, expected ${expected}`;
  let value: unknown = object;
  for (const [index, step] of path.entries()) {
    if (value === undefined || value === null) return undefined;
    if (!isRecord(value)) return problem(index + 1, value, GO_MAP);
    value = ownValue(value, step);
  }
  return value === undefined || goType(value) === type ? undefined : problem(path.length, value, type);
}
