import { Malformed } from '../codec/document.js';
import { toJsonText } from '../codec/json-text.js';
import { parseJson } from '../codec/parse-json.js';
import { toTime } from '../meta/scalars.js';
import type { MessageField } from './model.js';

/** A value that JSON writes plainly, and protobuf as a small message. */
interface Box {
  readonly fields: readonly MessageField[];
  readonly pack: (value: unknown) => object;
  /** Undefined for a message that holds no value, which is how Go writes an unset one. */
  readonly unpack: (message: Readonly<Record<string, unknown>>) => unknown;
}

/** The years 0 to 9999, which is all that RFC 3339 can write. */
const [MIN_SECONDS, MAX_SECONDS] = [-62_167_219_200, 253_402_300_799];
const FRACTION = /\.(\d+)/;
const [IS_INTEGER, IS_STRING] = [0, 1];

const time: Box = {
  fields: [
    { name: 'seconds', number: 1, type: 'int64' },
    { name: 'nanos', number: 2, type: 'int32' },
  ],
  pack(value) {
    const text = String(value);
    const seconds = Date.parse(text.replace(FRACTION, '')) / 1000;
    const nanos = Number((FRACTION.exec(text)?.[1] ?? '').padEnd(9, '0').slice(0, 9));
    return Number.isNaN(seconds) ? {} : { seconds, nanos };
  },
  unpack({ seconds: given, nanos: givenNanos }) {
    if (given === undefined && givenNanos === undefined) return undefined;
    const [seconds, nanos] = [Number(given ?? 0), Number(givenNanos ?? 0)];
    if (seconds < MIN_SECONDS || seconds > MAX_SECONDS || nanos < 0 || nanos >= 1e9) {
      throw new Malformed(`a time is out of range: ${seconds} s and ${nanos} ns`);
    }
    const fraction = `.${String(nanos).padStart(9, '0')}`.replace(/\.?0*$/, '');
    return toTime(new Date(seconds * 1000)).replace('Z', `${fraction}Z`);
  },
};

/** Kubernetes' RawExtension and FieldsV1. */
const json: Box = {
  fields: [{ name: 'raw', number: 1, type: 'string' }],
  pack: (value) => ({ raw: toJsonText(value) }),
  unpack: ({ raw }) => (typeof raw === 'string' && raw !== '' ? parseJson(raw).value : undefined),
};

const intOrString: Box = {
  fields: [
    { name: 'type', number: 1, type: 'int64' },
    { name: 'intVal', number: 2, type: 'int64' },
    { name: 'strVal', number: 3, type: 'string' },
  ],
  pack: (value) =>
    typeof value === 'string' ? { type: IS_STRING, strVal: value } : { type: IS_INTEGER, intVal: value },
  unpack: ({ type, intVal = 0, strVal = '' }) => (type === IS_STRING ? strVal : intVal),
};

export const BOXES = { Time: time, Json: json, IntOrString: intOrString };
