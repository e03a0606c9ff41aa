// The literals of protobuf's well-known types, which every CEL environment has. Each stands for a plain value.
import { fail } from '../errors.js';
import { SECOND } from '../go/time.js';
import { listOf, mapOf } from '../values/collections.js';
import { Struct, typeOf, Uint, type Value } from '../values/value.js';
import { duration, timestamp } from './checked.js';
import type { Library } from './overload.js';

type Fields = ReadonlyMap<string, Value>;

/** The field's value, which must be of its zero's type. */
function field(fields: Fields, name: string, zero: Value): Value {
  const value = fields.get(name);
  if (value === undefined) return zero;
  return typeOf(value) === typeOf(zero) ? value : fail(`field type conversion error for ${name}`);
}

function nanosOf(fields: Fields): bigint {
  const [seconds, nanos] = [field(fields, 'seconds', 0n), field(fields, 'nanos', 0n)];
  return typeof seconds === 'bigint' && typeof nanos === 'bigint' ? seconds * SECOND + nanos : 0n;
}

function narrow(value: Value): Value {
  if (typeof value === 'number') return Math.fround(value);
  if (typeof value === 'bigint' && BigInt.asIntN(32, value) !== value) fail('integer overflow');
  if (value instanceof Uint && BigInt.asUintN(32, value.value) !== value.value) fail('unsigned integer overflow');
  return value;
}

const wrapper = (zero: Value) => (fields: Fields) => field(fields, 'value', zero);
const narrowWrapper = (zero: Value) => (fields: Fields) => narrow(field(fields, 'value', zero));

const BUILDERS = new Map<string, (fields: Fields) => Value>([
  ['BoolValue', wrapper(false)],
  ['BytesValue', wrapper(new Uint8Array())],
  ['DoubleValue', wrapper(0)],
  ['FloatValue', narrowWrapper(0)],
  ['Int32Value', narrowWrapper(0n)],
  ['Int64Value', wrapper(0n)],
  ['StringValue', wrapper('')],
  ['UInt32Value', narrowWrapper(new Uint(0n))],
  ['UInt64Value', wrapper(new Uint(0n))],
  ['Duration', (fields) => duration(nanosOf(fields))],
  ['Timestamp', (fields) => timestamp(nanosOf(fields))],
  ['Empty', () => new Struct('google.protobuf.Empty', new Map())],
  ['ListValue', (fields) => field(fields, 'values', listOf([]))],
  ['Struct', (fields) => field(fields, 'fields', mapOf([]))],
  ['Value', (fields) => (fields.has('null_value') ? null : ([...fields.values()].at(-1) ?? null))],
]);
const PACKAGE = 'google.protobuf.';

export const protobuf: Library = {
  constants: new Map([[`${PACKAGE}NullValue.NULL_VALUE`, 0n]]),
  builderOf: (name) => (name.startsWith(PACKAGE) ? BUILDERS.get(name.slice(PACKAGE.length)) : undefined),
};
