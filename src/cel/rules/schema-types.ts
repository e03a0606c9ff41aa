// The type of `self`, with the sizes that Kubernetes derives from a schema to estimate a rule's cost.
import { SchemaNode, type Schema } from '../../machinery/scheme/schema.js';
import { LIST, MAP } from '../values/collections.js';
import { BOOL, BYTES, DOUBLE, DURATION, DYN, INT, STRING, TIMESTAMP, type Type } from '../values/value.js';
import { keysByName } from './field-names.js';

/** Kubernetes estimates a rule's cost for a request of this size, so the same CRDs are accepted here. */
const ESTIMATED_REQUEST_BYTES = 3 * 1024 * 1024;
const LONGEST_TEXT = ESTIMATED_REQUEST_BYTES - 2;

/** `minBytes` is the length of the shortest JSON. */
const FORMATS = new Map<string, { type: Type; minBytes: number; maxSize: number }>([
  ['duration', { type: DURATION, minBytes: 3, maxSize: 32 }],
  ['date', { type: TIMESTAMP, minBytes: 12, maxSize: 12 }],
  ['date-time', { type: TIMESTAMP, minBytes: 21, maxSize: 32 }],
]);

const TEXT: Schema = { type: 'string' };
const NAMES: Schema = { type: 'object', properties: { name: TEXT, generateName: TEXT } };
const IDENTITY = new SchemaNode({ properties: { apiVersion: TEXT, kind: TEXT, metadata: NAMES } }, {});

/** An object's fields as rules see them. Of a resource's metadata they see the names, unless it declares those itself. */
export function fieldsOf(node: SchemaNode): ReadonlyMap<string, SchemaNode> {
  const paths = [['apiVersion'], ['kind'], ['metadata', 'name'], ['metadata', 'generateName']];
  const isText = (path: readonly string[]): boolean =>
    path.reduce<Schema | undefined>((schema, key) => schema?.properties?.[key], node.schema)?.type === 'string';
  const fields = new Map<string, SchemaNode>();
  for (const holder of node.isResource && !paths.every(isText) ? [node, IDENTITY] : [node]) {
    for (const key of Object.keys(holder.schema.properties ?? {})) {
      const field = holder.declared(key);
      if (field) fields.set(key, field);
    }
  }
  return fields;
}

/** Undefined for a value of any type, which rules cannot see. Objects in two places never have the same type. */
export function typeOfSchema(node: SchemaNode, name = 'selfType'): Type | undefined {
  const { schema, items, values } = node;
  if (schema['x-kubernetes-int-or-string']) return sized(DYN, maxTextBytes({ maxLength: schema.maxLength }));
  switch (schema.type) {
    case 'boolean':
      return BOOL;
    case 'integer':
      return INT;
    case 'number':
      return DOUBLE;
    case 'string': {
      if (schema.format === 'byte') return sized(BYTES, schema.maxLength ?? LONGEST_TEXT);
      const format = FORMATS.get(schema.format ?? '');
      return format ? sized(format.type, format.maxSize) : sized(STRING, maxTextBytes(schema));
    }
    case 'array': {
      const item = items && typeOfSchema(items, `${name}.@idx`);
      return item && sized(LIST.of(item), schema.maxItems ?? Math.floor(LONGEST_TEXT / (minBytes(items) + 1)));
    }
    case 'object': {
      if (!values) return objectType(node, name);
      const value = typeOfSchema(values, `${name}.@elem`);
      const most = schema.maxProperties ?? Math.floor(LONGEST_TEXT / (minBytes(values) + 6));
      return value && sized(MAP.of(STRING, value), most);
    }
    case undefined:
      return undefined;
  }
}

const sized = ({ name, params }: Type, maxSize: number): Type => ({ name, params, maxSize: Math.max(0, maxSize) });

function maxTextBytes({ maxLength, enum: choices }: Schema): number {
  if (maxLength !== undefined) return 4 * maxLength;
  if (!choices?.length) return LONGEST_TEXT;
  return choices.reduce<number>(
    (most, each) => Math.max(most, typeof each === 'string' ? Buffer.byteLength(each) : 0),
    0,
  );
}

/** Its fields are typed on demand: a schema is large, and may contain itself. */
function objectType(node: SchemaNode, name: string): Type {
  let fields: ReadonlyMap<string, SchemaNode> | undefined;
  let keys: ReadonlyMap<string, string> | undefined;
  const field = (fieldName: string): Type | undefined => {
    fields ??= fieldsOf(node);
    const key = (keys ??= keysByName([...fields.keys()])).get(fieldName);
    const child = key === undefined ? undefined : fields.get(key);
    return child && typeOfSchema(child, `${name}.${key}`);
  };
  return { name, params: [], field };
}

function minBytes(node: SchemaNode): number {
  const { type, format = '', required } = node.schema;
  if (node.schema['x-kubernetes-int-or-string'] || type === 'integer' || type === 'number') return 1;
  if (type === 'boolean') return 4;
  if (type === 'string') return FORMATS.get(format)?.minBytes ?? 2;
  if (type !== 'object' || node.values || !required) return 2;
  return [...fieldsOf(node)]
    .filter(([key, field]) => required.includes(key) && field.schema.default === undefined && typeOfSchema(field))
    .reduce((bytes, [key, field]) => bytes + Buffer.byteLength(key) + 4 + minBytes(field), 2);
}

/** How many such values a request can hold. */
export const mostInRequest = (node: SchemaNode): number => Math.floor(ESTIMATED_REQUEST_BYTES / (minBytes(node) + 1));
