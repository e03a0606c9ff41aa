import { Ajv, type ErrorObject, type SchemaObject, type ValidateFunction } from 'ajv';
import { quote } from '../errors/field-errors.js';
import { deleteOwn, isList, isRecord, setOwn, valueAt } from '../json.js';
import { mapValues } from '../scheme/copying.js';
import { REF_PREFIX, SchemaNode, type Schema, type SchemaDocument, valuesOf } from '../scheme/schema.js';
import { formatPath, Malformed, MAX_BODY_DEPTH, MAX_STRICT_ERRORS, MAX_OBJECT_DEPTH, tooDeep } from './document.js';
import { settleQuantity } from '../quantity.js';
import { isQuantity } from '../validation/typed-dialect.js';

/** The boundary between parsed data and a typed value: every field that is present has the type that `T` gives it. */
export class Shape<T> {
  readonly root: SchemaNode;
  readonly #document: SchemaDocument;

  constructor(document: SchemaDocument) {
    this.root = SchemaNode.of(document);
    this.#document = document;
  }

  /** Takes the data over, and prunes it in place. Throws Malformed for a value of the wrong type. */
  read(data: unknown): { value: T; unknownPaths: string[] } {
    const unknownPaths = prune(this.root, data);
    const check = checkFor(this.#document);
    const fits = (value: unknown): value is T => check(value);
    if (fits(data)) return { value: data, unknownPaths };
    throw new Malformed((check.errors ?? []).map((error) => describe(error, data)).join(', '));
  }
}

const checks = new WeakMap<SchemaDocument, ValidateFunction>();

/** Compiled on first use, to keep start-up short, and once for all the shapes of a document. */
function checkFor(document: SchemaDocument): ValidateFunction {
  const known = checks.get(document);
  if (known) return known;
  // Tidying its code would take a third of the time for a pod template, and V8 does the same.
  const code = { optimize: false };
  const ajv = new Ajv({ meta: false, validateSchema: false, ownProperties: true, allowUnionTypes: true, code });
  const check = ajv.compile({
    $ref: REF_PREFIX + document.root,
    definitions: mapValues(document.definitions, typesOnly),
  });
  checks.set(document, check);
  return check;
}

const INT32_RANGE = { minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };
const SAFE_RANGE = { minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };

/** Bounds are left to validation, which reports all of them at once. */
function typesOnly(schema: Schema): SchemaObject {
  const { $ref, type, format, properties, items } = schema;
  const values = valuesOf(schema);
  if ($ref !== undefined) return { $ref };
  if (schema['x-kubernetes-int-or-string']) return { type: ['integer', 'string'], ...SAFE_RANGE };
  return {
    ...(type && { type }),
    ...(type === 'integer' && (format === 'int32' ? INT32_RANGE : SAFE_RANGE)),
    ...(properties && { properties: mapValues(properties, typesOnly) }),
    ...(values && { additionalProperties: typesOnly(values) }),
    ...(items && { items: typesOnly(items) }),
  };
}

function describe({ instancePath, message = 'is invalid' }: ErrorObject, data: unknown): string {
  const path: (string | number)[] = [];
  let value = data;
  for (const escaped of instancePath.split('/').slice(1)) {
    const key = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(isList(value) ? Number(key) : key);
    value = isList(value) ? value[Number(key)] : valueAt(value, [key]);
  }
  return `${formatPath(path) || 'the body'} ${message.replace('integer,string', 'integer or string')}, and is ${quote(value)}`;
}

/**
 * Removes unknown fields and nulls, in place, and returns the path of each unknown field. A null is how YAML
 * spells an empty block, and means the same as leaving the field out. A quantity such as 0.5 becomes `500m`, as in a Pod.
 */
function prune(root: SchemaNode, data: unknown): string[] {
  const unknownPaths: string[] = [];
  const path: (string | number)[] = [];

  /** With no node, the value is free-form or of the wrong type, and only its depth matters here. */
  function visit(node: SchemaNode | undefined, value: unknown, step: string | number): void {
    if (typeof value !== 'object' || value === null) return;
    path.push(step);
    const maxDepth = path[0] === 'metadata' ? MAX_BODY_DEPTH : MAX_OBJECT_DEPTH;
    if (path.length >= maxDepth) throw tooDeep(maxDepth);
    if (isList(value)) visitItems(node?.items, value);
    else if (isRecord(value)) visitFields(node, value);
    path.pop();
  }

  function visitItems(node: SchemaNode | undefined, items: unknown[]): void {
    items.forEach((item, index) => {
      if (isInexactQuantity(node, item)) items[index] = settleQuantity(item);
      else visit(node, item, index);
    });
  }

  function visitFields(node: SchemaNode | undefined, record: Record<string, unknown>): void {
    const isClosed = node?.schema.type === 'object' && !node.isFreeForm;
    for (const key in record) {
      const value = record[key];
      const child = node?.child(key);
      if (isClosed && child === undefined) {
        if (unknownPaths.length < MAX_STRICT_ERRORS) unknownPaths.push(formatPath([...path, key]));
        deleteOwn(record, key);
      } else if (child && value === null && !takesAnyValue(child)) {
        // A label with no value is a label with an empty one.
        if (node?.values?.schema.type === 'string') setOwn(record, key, '');
        else deleteOwn(record, key);
      } else if (isInexactQuantity(child, value)) {
        setOwn(record, key, settleQuantity(value));
      } else {
        visit(child, value, key);
      }
    }
  }

  if (isRecord(data)) visitFields(root, data);
  return unknownPaths;
}

const isInexactQuantity = (node: SchemaNode | undefined, value: unknown): value is number =>
  typeof value === 'number' && !Number.isSafeInteger(value) && node !== undefined && isQuantity(node.schema);

const takesAnyValue = (node: SchemaNode): boolean => node.isFreeForm && node.schema.type === undefined;
