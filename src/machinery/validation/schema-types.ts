import { isList, isRecord } from '../json.js';
import type { Schema } from '../scheme/schema.js';

const isInt32 = (value: unknown): boolean => typeof value === 'number' && (value | 0) === value;

/** A Quantity has the schema of an IntOrString, with a pattern for its units. In Go only a Quantity has 64 bits. */
export const isQuantity = ({ pattern, 'x-kubernetes-int-or-string': isIntOrString }: Schema): boolean =>
  isIntOrString === true && pattern !== undefined && new RegExp(pattern, 'u').test('1Gi');

/** The name of the schema's type, unless the value is of it. TypeScript lets server code put 1.5 in an Int32. */
export function unmetType(schema: Schema, value: unknown): string | undefined {
  const { type, format } = schema;
  switch (type) {
    case 'object':
      return isRecord(value) ? undefined : type;
    case 'array':
      return isList(value) ? undefined : type;
    case 'string':
    case 'boolean':
      return typeof value === type ? undefined : type;
    case 'number':
      return Number.isFinite(value) ? undefined : type;
    case 'integer':
      if (format === 'int32') return isInt32(value) ? undefined : format;
      return Number.isSafeInteger(value) ? undefined : type;
    case undefined:
      if (!schema['x-kubernetes-int-or-string'] || typeof value === 'string' || isInt32(value)) return undefined;
      if (!isQuantity(schema)) return 'int32 or string';
      return Number.isSafeInteger(value) ? undefined : 'integer or string';
  }
}
