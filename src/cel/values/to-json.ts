import { setOwn } from '../../machinery/json.js';
import { fail } from '../errors.js';
import { formatDuration, formatTimestamp } from '../go/time.js';
import type { Meter } from '../meter.js';
import { CelList, CelMap } from './collections.js';
import { lengthOf } from './comparison.js';
import { bufferOf } from './text.js';
import { Duration, Optional, Struct, Timestamp, typeOf, Uint, type Value } from './value.js';

/** Bytes become base64, and times text. An int that a double cannot hold is the caller's to represent. */
export function toJson(root: Value, meter: Meter, largeInt: (value: bigint) => unknown): unknown {
  const convert = (value: Value): unknown => {
    // One value can stand in a list many times over, so the JSON can be far larger than what was built.
    meter.buildText(16 + lengthOf(value));
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : largeInt(value);
    if (typeof value === 'number' && !Number.isFinite(value)) fail(`JSON has no number ${value}`);
    if (typeof value !== 'object' || value === null) return value;
    if (value instanceof CelList) return value.toArray().map(convert);
    if (value instanceof CelMap) return record(value.entries());
    if (value instanceof Struct) return record(value.fields);
    if (value instanceof Uint) return convert(value.value);
    if (value instanceof Uint8Array) return bufferOf(value).toString('base64');
    if (value instanceof Timestamp) return formatTimestamp(value);
    if (value instanceof Duration) return formatDuration(value);
    if (!(value instanceof Optional)) return fail(`type conversion error from '${typeOf(value).name}' to JSON`);
    return value.value === undefined ? fail('optional.none() dereference') : convert(value.value);
  };
  const record = (entries: Iterable<readonly [Value, Value]>): unknown => {
    const json: Record<string, unknown> = {};
    for (const [key, value] of entries) {
      if (typeof key !== 'string') fail(`a map's key is of type ${typeOf(key).name}, not string`);
      meter.buildText(key.length);
      setOwn(json, key, convert(value));
    }
    return json;
  };
  return convert(root);
}
