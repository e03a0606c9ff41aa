import { parseInteger } from './go/numbers.js';

const UNIT_NANOS = new Map([
  ['ns', 1n],
  ['us', 1000n],
  ['µs', 1000n],
  ['μs', 1000n],
  ['ms', 1_000_000n],
  ['s', 1_000_000_000n],
  ['m', 60_000_000_000n],
  ['h', 3_600_000_000_000n],
]);

/** Reads a duration as Go does, such as `1m30s` or `-500ms`. Undefined if it is none. */
export function parseDurationNanos(text: string): bigint | undefined {
  const terms = text.replace(/^[+-]/, '');
  if (terms === '0') return 0n;
  const term = /(?=\.?\d)(\d*)(?:\.(\d*))?([^\d.]*)/y;
  let total = 0n;
  do {
    const [, digits = '', fraction = '', unitName = ''] = term.exec(terms) ?? [];
    const [unit, whole] = [UNIT_NANOS.get(unitName), parseInteger(`0${digits}`)];
    if (unit === undefined || whole === undefined) return undefined;
    // Go works the fraction out in floating point, from the digits that fit an int64.
    const kept = fraction.slice(0, fraction.search(/[1-9]|$/) + 18);
    total += whole * unit + BigInt(Math.trunc(Number(kept) * (Number(unit) / Number(`1e${kept.length}`))));
  } while (term.lastIndex < terms.length);
  const nanos = text.startsWith('-') ? -total : total;
  return BigInt.asIntN(64, nanos) === nanos ? nanos : undefined;
}

/** Undefined if the text is no duration, or is negative. */
export function parseDurationMs(text: string): number | undefined {
  const nanos = parseDurationNanos(text);
  return nanos === undefined || nanos < 0n ? undefined : Number(nanos) / 1e6;
}

const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, y: 365 * 86_400 };
type Unit = keyof typeof SECONDS;

/** Below each bound, the units that an age is shown in. The older the object, the coarser. */
const SCALES: readonly (readonly [belowSeconds: number, major: Unit, minor?: Unit])[] = [
  [2 * SECONDS.m, 's'],
  [10 * SECONDS.m, 'm', 's'],
  [3 * SECONDS.h, 'm'],
  [8 * SECONDS.h, 'h', 'm'],
  [2 * SECONDS.d, 'h'],
  [8 * SECONDS.d, 'd', 'h'],
  [2 * SECONDS.y, 'd'],
  [8 * SECONDS.y, 'y', 'd'],
];

/** An age as kubectl shows it: `118s`, `3m59s`, `5d2h`. */
export function formatAge(ageMs: number): string {
  // Clocks may differ by a second or so.
  if (Number.isNaN(ageMs) || ageMs <= -2000) return '<invalid>';
  const seconds = Math.max(0, ageMs / 1000);
  const [, major, minor] = SCALES.find(([belowSeconds]) => seconds < belowSeconds) ?? [Infinity, 'y'];
  const whole = `${Math.floor(seconds / SECONDS[major])}${major}`;
  if (minor === undefined) return whole;
  const rest = Math.floor((seconds % SECONDS[major]) / SECONDS[minor]);
  return rest === 0 ? whole : `${whole}${rest}${minor}`;
}
