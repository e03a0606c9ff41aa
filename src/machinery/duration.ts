const UNIT_MS = new Map([
  ['ns', 1e-6],
  ['us', 1e-3],
  ['µs', 1e-3],
  ['ms', 1],
  ['s', 1000],
  ['m', 60_000],
  ['h', 3_600_000],
]);
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy;

/** Reads a duration as Go writes it, such as `1m30s` or `500ms`. Undefined if it is none, or is negative. */
export function parseDurationMs(text: string): number | undefined {
  if (text === '0') return 0;
  const terms = [...text.matchAll(TERM)];
  if (text === '' || terms.map(([term]) => term).join('') !== text) return undefined;
  return terms.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS.get(unit) ?? NaN), 0);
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
