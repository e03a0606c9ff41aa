import { LRUCache } from 'lru-cache';
import { fail } from '../errors.js';
import { parseInteger } from '../../machinery/go/numbers.js';
import { quote } from '../../machinery/go/quote.js';
import { SECOND, secondsOf } from '../go/time.js';
import type { Meter } from '../meter.js';
import { DURATION, INT, STRING, TIMESTAMP, type Timestamp } from '../values/value.js';
import { method, type Library } from './overload.js';

/** The time zones whose rules are kept loaded. A zone's name can come from an object. */
const MAX_ZONES = 64;
/** Asking Intl takes as long as this many operators. */
const STEPS_PER_ZONE_LOOK_UP = 200;
const DAY_MS = 86_400_000;

/** Each reads a Date whose UTC fields show the time on the zone's clocks. */
const FIELDS: Readonly<Record<string, (clock: Date) => number>> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY_MS,
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDate: (clock) => clock.getUTCDate(),
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};
const DURATION_UNITS = {
  getHours: 3600n * SECOND,
  getMinutes: 60n * SECOND,
  getSeconds: SECOND,
};

const zones = new LRUCache<string, Intl.DateTimeFormat>({ max: MAX_ZONES, memoMethod: loadZone });

function loadZone(timeZone: string): Intl.DateTimeFormat {
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
    // Go looks for a file of that name, so case matters.
    const found = format.resolvedOptions().timeZone;
    const isMiscased = found !== timeZone && found.toLowerCase() === timeZone.toLowerCase();
    if (/^[A-Z]/.test(timeZone) && !isMiscased) return format;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  return fail(`unknown time zone ${timeZone}`);
}

/** `+05:30`, `-8:00` or `02:00`. */
function fixedOffsetSeconds(zone: string): number {
  const colonAt = zone.indexOf(':');
  const [hours = 0n, minutes = 0n] = [zone.slice(0, colonAt), zone.slice(colonAt + 1)].map(
    (part) => parseInteger(part) ?? fail(`strconv.Atoi: parsing ${quote(part)}: invalid syntax`),
  );
  const total = hours * 60n + (zone.startsWith('-') ? -minutes : minutes);
  return Number(BigInt.asIntN(64, total * 60n * SECOND) / SECOND);
}

function offsetSeconds(zone: string, timeMs: number, meter: Meter): number {
  if (zone === '' || zone === 'UTC' || zone === 'Local') return 0;
  if (zone.includes(':')) return fixedOffsetSeconds(zone);
  meter.step(STEPS_PER_ZONE_LOOK_UP);
  const [, sign, hours = 0, minutes = 0, seconds = 0] =
    /GMT([^\d])(\d+):(\d+)(?::(\d+))?/.exec(zones.memo(zone).format(timeMs)) ?? [];
  return (sign === '+' ? 1 : -1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

function clockIn({ nanos }: Timestamp, zone: string, meter: Meter): Date {
  const timeMs = Number(secondsOf(nanos * 1000n));
  return new Date(timeMs + 1000 * offsetSeconds(zone, timeMs, meter));
}

/** Go divides in floating point, so a long duration that is just short of a unit rounds up to it. */
const wholeUnits = (nanos: bigint, unit: bigint): bigint =>
  BigInt(Math.trunc(Number(nanos / unit) + Number(nanos % unit) / Number(unit)));

export const times: Library = {
  overloads: [
    ...Object.entries(FIELDS).flatMap(([name, read]) => [
      method(name, [TIMESTAMP], INT, (time, meter) => BigInt(read(clockIn(time, 'UTC', meter)))),
      method(name, [TIMESTAMP, STRING], INT, (time, zone, meter) => BigInt(read(clockIn(time, zone, meter)))),
    ]),
    ...Object.entries(DURATION_UNITS).map(([name, unit]) =>
      method(name, [DURATION], INT, ({ nanos }) => wholeUnits(nanos, unit)),
    ),
    method('getMilliseconds', [DURATION], INT, ({ nanos }) => nanos / 1_000_000n),
  ],
};
