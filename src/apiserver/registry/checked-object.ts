import { formatPath } from '../../machinery/codec/document.js';
import { quote } from '../../machinery/errors/field-errors.js';
import { internalError, qualifiedName } from '../../machinery/errors/status.js';
import { isList, isRecord, ownValue, setOwn } from '../../machinery/json.js';
import { dropEmptyMetadata } from '../../machinery/meta/metadata.js';
import type { HubObject } from '../../machinery/meta/types.js';
import type { Schema, SchemaNode } from '../../machinery/scheme/schema.js';
import { requiredIn } from '../../machinery/scheme/union.js';
import { isDecodable } from '../../machinery/validation/decodable-formats.js';
import { isQuantity, matches, unmetType } from '../../machinery/validation/typed-dialect.js';
import { validateDepth } from '../../machinery/validation/size.js';
import type { WritePath } from './write/write-path.js';

/** Enough to show what is wrong with a row. */
const MAX_NAMED_FIELDS = 10;

/**
 * A copy of an object that an author's code gave, as clients can decode it: a null is left out, and a Date is a time.
 * Throws 500, with the fields that do not fit their types. Bounds are not checked, since the data may be older than
 * they are, and no value is quoted, since the caller may not be allowed to read the object.
 */
export function checkedObject(
  { kind, hubRoot, sizeLimit }: Pick<WritePath, 'kind' | 'hubRoot' | 'sizeLimit'>,
  given: HubObject,
  remark = '',
): HubObject {
  const metadata = { ...given.metadata };
  dropEmptyMetadata(metadata);
  const complaints = validateDepth(given, undefined, sizeLimit.maxBytes).map(
    ({ field }) => `${field} is nested too deeply`,
  );
  const copy = complaints.length === 0 ? checkedCopy(hubRoot, { ...given, metadata }, complaints) : undefined;
  if (complaints.length === 0 && isHubObject(copy)) return copy;

  const name = [metadata.namespace, metadata.name].filter(Boolean).join('/');
  const why = `the source of ${qualifiedName(kind)} gave an invalid object ${quote(name)}: ${complaints.join('; ')}`;
  // With a cause, it is logged.
  throw internalError(why + remark, { cause: new TypeError(why) });
}

const isHubObject = (value: unknown): value is HubObject => isRecord(value) && isRecord(value.metadata);

function checkedCopy(root: SchemaNode, object: object, complaints: string[]): unknown {
  const path: (string | number)[] = [];
  const complain = (why: string, ...below: string[]) =>
    complaints.length < MAX_NAMED_FIELDS && complaints.push(`${formatPath([...path, ...below])} ${why}`);

  function copyAt(step: string | number, node: SchemaNode | undefined, given: unknown): unknown {
    path.push(step);
    const value = given instanceof Date ? given.toJSON() : given;
    const problem = problemWith(node?.schema ?? {}, value);
    let copy = value;
    if (problem !== undefined) complain(problem);
    else if (isList(value)) copy = value.map((item, index) => copyAt(index, node?.items, item));
    else if (isRecord(value)) copy = copyFields(node, value);
    path.pop();
    return copy;
  }

  function copyFields(node: SchemaNode | undefined, record: object): object {
    const isClosed = node?.schema.type === 'object' && !node.isFreeForm;
    const fields: Record<string, unknown> = { ...record };
    const isGiven = (value: unknown, child: SchemaNode | undefined) =>
      value !== undefined &&
      (child === undefined ? !isClosed : value !== null || (child.isFreeForm && child.schema.type === undefined));
    for (const name of requiredIn(node?.schema ?? {}, record)) {
      const child = node?.child(name);
      if (!isGiven(ownValue(fields, name), child) && child?.schema.default === undefined) complain('is required', name);
    }
    const copy: Record<string, unknown> = {};
    for (const [name, value] of Object.entries(fields)) {
      const child = node?.child(name);
      if (isGiven(value, child)) setOwn(copy, name, copyAt(name, child, value));
    }
    return copy;
  }

  return copyFields(root, object);
}

function problemWith(schema: Schema, value: unknown): string | undefined {
  const type = unmetType(schema, value);
  if (type !== undefined) return `must be of type ${type}, and is ${describe(value, /^(?:int|number)/.test(type))}`;
  if (typeof value === 'object' || typeof value === 'boolean') return undefined;
  if (typeof value !== 'string' && (typeof value !== 'number' || !Number.isFinite(value))) {
    return `must be JSON, and is ${describe(value, true)}`;
  }
  if (schema.enum?.includes(value) === false) return `must be one of ${schema.enum.map(quote).join(', ')}`;
  if (typeof value === 'number') return undefined;
  if (isDecodable(schema.format ?? '', value) === false) return `must have the format ${schema.format}`;
  return isQuantity(schema) && !matches(schema.pattern ?? '', value) ? 'must be a quantity' : undefined;
}

function describe(value: unknown, takesNumbers: boolean): string {
  if (value === null || value === undefined) return String(value);
  if (typeof value === 'object') return isList(value) ? 'an array' : 'an object';
  return typeof value === 'number' && takesNumbers ? 'another number' : `a ${typeof value}`;
}
