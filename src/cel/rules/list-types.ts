// In a list of type `set` or `map` the order does not count for `==`, and `+` merges.
import type { Schema } from '../../machinery/scheme/schema.js';
import type { Meter } from '../meter.js';
import { CelList, CelMap, listOf, type ListTraits } from '../values/collections.js';
import { equals, lengthOf } from '../values/comparison.js';
import { bufferOf } from '../values/text.js';
import type { Value } from '../values/value.js';
import { escapeName } from './field-names.js';

/** The same for equal values of one type, so that lists are compared in linear time. */
function fingerprint(value: Value, meter: Meter): string {
  meter.scan(lengthOf(value));
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Uint8Array) return bufferOf(value).toString('hex');
  const ofAll = (parts: readonly Value[]): string => parts.map((part) => fingerprint(part, meter)).join();
  if (value instanceof CelList) return `[${ofAll(value.toArray())}]`;
  return value instanceof CelMap ? `{${value.entries().map(ofAll).sort().join()}}` : (value.identity ?? '');
}

export function traitsOf(schema: Schema): ListTraits | undefined {
  if (schema['x-kubernetes-list-type'] === 'set') return keyedTraits(fingerprint);
  if (schema['x-kubernetes-list-type'] !== 'map') return undefined;
  const keys = schema['x-kubernetes-list-map-keys'] ?? [];
  const fieldOf = (item: Value, key: string): Value =>
    item instanceof CelMap ? (item.get(key) ?? item.get(escapeName(key) ?? key) ?? null) : item;
  return keyedTraits((item, meter) => keys.map((key) => fingerprint(fieldOf(item, key), meter)).join());
}

function keyedTraits(keyOf: (item: Value, meter: Meter) => string): ListTraits {
  const byKey = (items: readonly Value[], meter: Meter) => new Map(items.map((item) => [keyOf(item, meter), item]));
  const traits: ListTraits = {
    equals(list, other, meter) {
      if (list.size !== other.size) return false;
      const items = byKey(list.toArray(), meter);
      return other.toArray().every((item) => {
        const own = items.get(keyOf(item, meter));
        return own !== undefined && equals(own, item, meter) === true;
      });
    },
    // An item of the right side takes the place of the one with its key.
    concat: (list, other, meter) => listOf([...byKey([...list.toArray(), ...other.toArray()], meter).values()], traits),
  };
  return traits;
}
