// Results that must fit their type.
import { fail } from '../errors.js';
import { secondsOf } from '../go/time.js';
import { Duration, isInt64, isUint64, Timestamp, Uint } from '../values/value.js';

/** The years 1 to 9999. */
export const FIRST_SECOND = -62_135_596_800n;
const LAST_SECOND = 253_402_300_799n;

export const int = (value: bigint): bigint => (isInt64(value) ? value : fail('integer overflow'));

export const uint = (value: bigint): Uint => (isUint64(value) ? new Uint(value) : fail('unsigned integer overflow'));

export const duration = (nanos: bigint): Duration => new Duration(int(nanos));

export function timestamp(nanos: bigint, offsetSeconds = 0): Timestamp {
  const seconds = secondsOf(nanos);
  if (seconds < FIRST_SECOND || seconds > LAST_SECOND) fail('timestamp overflow');
  return new Timestamp(nanos, offsetSeconds);
}
