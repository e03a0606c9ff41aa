// Times and durations as text, the way Go's time package reads and writes them.
import { Duration, Timestamp } from '../values/value.js';
import { parseDurationNanos } from '../../machinery/duration.js';
import { formatPlain } from '../../machinery/go/numbers.js';
import { isDate } from '../../machinery/validation/formats.js';

export const SECOND = 1_000_000_000n;

const RFC_3339 = /^(\d{4}-\d\d-\d\d)T(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([+-])(\d\d):(\d\d))$/;

/** Rounds down, also before 1970. */
export const secondsOf = (nanos: bigint): bigint => nanos / SECOND - (nanos % SECOND < 0n ? 1n : 0n);

export function parseTimestamp(text: string): Timestamp | undefined {
  const [, date = '', hours, minutes, seconds, fraction = '', sign, zoneHours = 0, zoneMinutes = 0] =
    RFC_3339.exec(text) ?? [];
  if (!isDate(date) || Number(hours) > 23 || Number(zoneHours) > 24 || Number(zoneMinutes) > 60) return undefined;
  const offsetSeconds = (sign === '-' ? -60 : 60) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const whole = Date.parse(date) / 1000 + Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds) - offsetSeconds;
  return new Timestamp(BigInt(whole) * SECOND + BigInt(fraction.slice(0, 9).padEnd(9, '0')), offsetSeconds);
}

export function formatTimestamp({ nanos, offsetSeconds }: Timestamp): string {
  const seconds = secondsOf(nanos);
  const clock = new Date((Number(seconds) + offsetSeconds) * 1000).toISOString().replace(/^\+0|\.000Z$/g, '');
  const fraction = `.${String(nanos - seconds * SECOND).padStart(9, '0')}`.replace(/\.?0*$/, '');
  const minutes = Math.abs(offsetSeconds) / 60;
  const zone = [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0')).join(':');
  return clock + fraction + (minutes === 0 ? 'Z' : (offsetSeconds < 0 ? '-' : '+') + zone);
}

export function parseDuration(text: string): Duration | undefined {
  const nanos = parseDurationNanos(text);
  return nanos === undefined ? undefined : new Duration(nanos);
}

export const formatDuration = ({ nanos }: Duration): string =>
  `${formatPlain(Number(nanos / SECOND) + Number(nanos % SECOND) / 1e9)}s`;
