import { formatAge } from '../duration.js';
import { formatShortest } from '../go/numbers.js';
import { isList, isRecord } from '../json.js';
import type { PrinterColumn } from '../scheme/crd.js';
import type { JsonPathColumn } from '../scheme/kind.js';
import { isDateTime } from '../validation/decodable-formats.js';
import { compileJsonPath } from './json-path.js';

const AGE: PrinterColumn = {
  name: 'Age',
  type: 'date',
  description: 'How long ago the object was created.',
  jsonPath: '.metadata.creationTimestamp',
};

/** Columns that show what a JSONPath finds. As in Kubernetes, they end before one whose path does not parse. */
export function printerColumnsOf(declared: readonly PrinterColumn[] = [AGE]): JsonPathColumn[] {
  const columns: JsonPathColumn[] = [];
  for (const { jsonPath, ...column } of declared) {
    const find = compileJsonPath(jsonPath);
    if (find === undefined) break;
    columns.push({
      description: `Custom resource definition column (in JSONPath format): ${jsonPath}`,
      ...column,
      cellOf: (object, now) => cellOf(column.type, find(object), now),
    });
  }
  return columns;
}

function cellOf(type: PrinterColumn['type'], value: unknown, now: Date): unknown {
  switch (type) {
    case 'string':
      return value === undefined ? null : asText(value);
    case 'date':
      return typeof value === 'string' ? ageOf(value, now) : null;
    case 'integer':
      return typeof value === 'number' ? Math.trunc(value) : null;
    default:
      return typeof value === type ? value : null;
  }
}

function ageOf(time: string, now: Date): string {
  if (['', 'null', '0001-01-01T00:00:00Z'].includes(time)) return '<unknown>';
  return formatAge(isDateTime(time) ? now.getTime() - Date.parse(time) : NaN);
}

function asText(value: unknown): string {
  if (value === null) return '<no value>';
  if (typeof value === 'number' && !Number.isInteger(value)) return formatShortest(value);
  return typeof value === 'string' ? value : asGoJson(value);
}

/** Go sorts keys, and escapes what HTML would read. */
function asGoJson(value: unknown): string {
  if (isList(value)) return `[${value.map(asGoJson).join(',')}]`;
  if (!isRecord(value)) {
    return JSON.stringify(value).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  }
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${asGoJson(key)}:${asGoJson(value[key])}`).join(',')}}`;
}
