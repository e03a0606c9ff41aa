import { isList, isRecord } from '../../../machinery/json.js';

const INT_LIMIT = 2 ** 63;

/** JSON as CEL sees a custom resource: whole numbers are ints. In a Map, `constructor` is a key like any other. */
export function toCel(json: unknown): unknown {
  if (typeof json === 'number') return Number.isInteger(json) && Math.abs(json) < INT_LIMIT ? BigInt(json) : json;
  if (isList(json)) return json.map(toCel);
  if (!isRecord(json)) return json ?? null;
  const map = new Map<string, unknown>();
  for (const [key, value] of Object.entries(json)) if (value !== undefined) map.set(key, toCel(value));
  return map;
}
