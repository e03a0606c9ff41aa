import { parseDurationNanos } from '../machinery/duration.js';
import { quote } from '../machinery/errors/field-errors.js';
import type { Duration } from '../machinery/meta/scalars.js';

/** 90,000 for `1m30s`. It throws for what Go would not read as a duration. */
export function durationToMs(duration: Duration): number {
  const nanos = parseDurationNanos(duration);
  if (nanos === undefined)
    throw new RangeError(`${quote(duration)} is not a duration, such as 1m30s, within 292 years`);
  return Number(nanos / 1_000_000n) + Number(nanos % 1_000_000n) / 1e6;
}

/** As Go writes it: `1m30s` for 90,000, and `1h0m0s` for an hour. */
export function formatDuration(ms: number): Duration {
  if (!(Math.abs(ms) < 2 ** 63 / 1e6)) throw new RangeError(`${ms} ms is not a duration within 292 years`);
  const nanos = BigInt(Math.abs(ms).toFixed(6).replace('.', ''));
  return nanos === 0n ? '0s' : (ms < 0 ? '-' : '') + spelled(nanos);
}

function spelled(nanos: bigint): string {
  if (nanos < 1000n) return `${nanos}ns`;
  if (nanos < 1_000_000n) return `${Number(nanos) / 1e3}µs`;
  if (nanos < 1_000_000_000n) return `${Number(nanos) / 1e6}ms`;
  const minutes = nanos / 60_000_000_000n;
  const seconds = (Number(nanos % 60_000_000_000n) / 1e9).toFixed(9).replace(/\.?0+$/, '');
  return `${minutes >= 60n ? `${minutes / 60n}h` : ''}${minutes > 0n ? `${minutes % 60n}m` : ''}${seconds}s`;
}
