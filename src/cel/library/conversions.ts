import { isUtf8 } from 'node:buffer';
import { fail } from '../errors.js';
import { formatShortest, parseDouble, parseInteger } from '../../machinery/go/numbers.js';
import { formatDuration, formatTimestamp, parseDuration, parseTimestamp, SECOND, secondsOf } from '../go/time.js';
import type { Meter } from '../meter.js';
import { bufferOf } from '../values/text.js';
import {
  A,
  BOOL,
  BYTES,
  DOUBLE,
  DURATION,
  DYN,
  INT,
  isInt64,
  isUint64,
  NULL,
  STRING,
  TIMESTAMP,
  TYPE,
  typeOf,
  Uint,
  UINT,
  type CelType,
  type Value,
} from '../values/value.js';
import { int, timestamp, uint } from './checked.js';
import { constantsFor, func, type Library, type Overload } from './overload.js';

const BOOLS = new Map([
  ...['1', 't', 'T', 'true', 'TRUE', 'True'].map((text) => [text, true] as const),
  ...['0', 'f', 'F', 'false', 'FALSE', 'False'].map((text) => [text, false] as const),
]);

const unchanged = (name: string, type: CelType): Overload => func(name, [type], type, (value) => value);

const parsing = (name: string, type: CelType, parse: (text: string) => Value | undefined): Overload =>
  func(name, [STRING], type, (text) => parse(text) ?? fail(`type conversion error from 'string' to '${type.name}'`));

function parseInt64(text: string): Value | undefined {
  const value = parseInteger(text);
  return value !== undefined && isInt64(value) ? value : undefined;
}

function parseUint64(text: string): Value | undefined {
  const value = /^\d/.test(text) ? parseInteger(text) : undefined;
  return value !== undefined && isUint64(value) ? new Uint(value) : undefined;
}

function parseTime(text: string): Value | undefined {
  const time = parseTimestamp(text);
  return time && timestamp(time.nanos, time.offsetSeconds);
}

export function decodeText(bytes: Uint8Array, meter: Meter): string {
  meter.buildText(bytes.length);
  return isUtf8(bytes) ? bufferOf(bytes).toString() : fail('invalid UTF-8 in bytes, cannot convert to string');
}

function encodeText(text: string, meter: Meter): Uint8Array {
  meter.buildText(text.length);
  return Buffer.from(text);
}

export const conversions: Library = {
  constants: constantsFor(BOOL, BYTES, DOUBLE, DURATION, INT, NULL, STRING, TIMESTAMP, TYPE, UINT),
  overloads: [
    func('type', [A], TYPE.of(A), typeOf),
    func('dyn', [A], DYN, (value) => value),

    unchanged('bool', BOOL),
    parsing('bool', BOOL, (text) => BOOLS.get(text)),

    unchanged('bytes', BYTES),
    func('bytes', [STRING], BYTES, encodeText, (text) => Math.min(1, text.length)),

    unchanged('double', DOUBLE),
    func('double', [INT], DOUBLE, (value) => Number(value)),
    func('double', [UINT], DOUBLE, ({ value }) => Number(value)),
    parsing('double', DOUBLE, parseDouble),

    unchanged('int', INT),
    func('int', [UINT], INT, ({ value }) => int(value)),
    func('int', [DOUBLE], INT, (value) =>
      Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : fail('integer overflow'),
    ),
    func('int', [DURATION], INT, ({ nanos }) => nanos),
    func('int', [TIMESTAMP], INT, ({ nanos }) => secondsOf(nanos)),
    parsing('int', INT, parseInt64),

    unchanged('uint', UINT),
    func('uint', [INT], UINT, uint),
    func('uint', [DOUBLE], UINT, (value) => uint(value >= 0 && value < 2 ** 64 ? BigInt(Math.trunc(value)) : -1n)),
    parsing('uint', UINT, parseUint64),

    unchanged('string', STRING),
    func('string', [BOOL], STRING, (value) => String(value)),
    func('string', [INT], STRING, (value) => String(value)),
    func('string', [UINT], STRING, ({ value }) => String(value)),
    func('string', [DOUBLE], STRING, formatShortest),
    func('string', [BYTES], STRING, decodeText, (bytes) => Math.min(1, bytes.length)),
    func('string', [DURATION], STRING, formatDuration),
    func('string', [TIMESTAMP], STRING, formatTimestamp),

    unchanged('duration', DURATION),
    // Kubernetes declares it, and has no such conversion.
    func('duration', [INT], DURATION, () => fail(`type conversion error from 'int' to '${DURATION.name}'`)),
    parsing('duration', DURATION, parseDuration),

    unchanged('timestamp', TIMESTAMP),
    func('timestamp', [INT], TIMESTAMP, (seconds) => timestamp(seconds * SECOND)),
    parsing('timestamp', TIMESTAMP, parseTime),
  ],
};
