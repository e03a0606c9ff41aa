// Whether a snapshot holds every object that it should. It may not, if a file is damaged or a table was emptied.
import { samePosition, type Backend, type Position } from '../backends/backend.js';
import type { BackendReader, Found, Summary } from '../backends/reader.js';
import { isEpoch } from '../backends/revision-jump.js';
import { countersOf } from '../backends/writes.js';
import { Tallies, type Counter } from '../records/usage.js';
import { logBatches, neverDeleted, recentKeys } from './check-log.js';
import { MAX_LOST_KEYS, type ObjectSource, type Taken, type Visit } from './object-source.js';

export interface Audit extends Taken {
  /** They are `unchecked` if the log does not lead from where they were read to the snapshot. */
  readonly counters: 'right' | 'wrong' | 'unchecked' | 'none';
}

export type Audited = Pick<Backend, 'snapshot' | 'read' | 'reader'>;

/** Compares each snapshot with the backend's counters or, if it has none, with the latest writes in its log. */
export const audited = (backend: Audited): ObjectSource<Audit> => ({
  snapshot: (visit) => (backend.reader ? byCounters(backend, backend.reader, visit) : byLog(backend, visit)),
});

async function byLog(backend: Audited, visit: Visit): Promise<Audit> {
  const recent = await recentKeys(backend);
  const position = await backend.snapshot((objects) => {
    for (const { key } of objects) recent.keys.delete(key);
    return visit(objects);
  });
  const keys = await neverDeleted(backend, recent);
  return { ...position, counters: 'none', ...lossOf(keys.length, keys) };
}

async function byCounters(backend: Audited, reader: BackendReader, visit: Visit): Promise<Audit> {
  // Counters that cannot be read must not stand in the way of a backup.
  const summary = await reader.summary().catch(() => undefined);
  if (!summary) return { ...(await byLog(backend, visit)), counters: 'wrong' };

  const seen = new Tallies();
  let steps: Step[] | undefined;
  const position = await backend.snapshot(async (objects) => {
    // The snapshot has begun by now, and by its end the log may have moved on.
    steps ??= await stepsAfter(backend, summary.at);
    for (const { key, revision, bytes } of objects) {
      for (const each of countersOf({ key, revision, before: undefined, after: bytes })) seen.add(each.name, each);
    }
    await visit(objects);
  });
  const expected = countersAt(position, summary, steps ?? (await stepsAfter(backend, summary.at)));
  if (!expected) return { ...position, counters: 'unchecked' };

  const count = shortfall(expected, seen);
  const keys = count === 0 ? [] : await absentKeys(backend, reader).catch(() => []);
  return { ...position, counters: areEqual(expected, seen) ? 'right' : 'wrong', ...lossOf(count, keys) };
}

const lossOf = (count: number, keys: readonly string[]): Pick<Taken, 'lost'> =>
  count === 0 ? {} : { lost: { count, keys: keys.slice(0, MAX_LOST_KEYS) } };

/** What one batch adds to the counters. */
interface Step {
  readonly position: Position;
  readonly counters: readonly Counter[];
}

/** Far more than a backend commits between two reads. */
const MAX_STEPS = 10_000;

/** As far as the log goes on from a position without a break. */
async function stepsAfter(backend: Audited, start: Position): Promise<Step[]> {
  const steps: Step[] = [];
  try {
    for await (const batch of logBatches(backend, start.revision)) {
      if (!samePosition(batch.parent, steps.at(-1)?.position ?? start) || isEpoch(batch)) break;
      const tallies = new Tallies();
      for (const counter of batch.changes.flatMap(countersOf)) tallies.add(counter.name, counter);
      if (steps.push({ position: batch.position, counters: tallies.counters }) === MAX_STEPS) break;
    }
  } catch {
    // The steps up to the damage may be enough.
  }
  return steps;
}

function countersAt(position: Position, { at, found }: Found<Summary>, steps: readonly Step[]): Tallies | undefined {
  const tallies = new Tallies();
  for (const step of [{ position: at, counters: found.counters }, ...steps]) {
    for (const counter of step.counters) tallies.add(counter.name, counter);
    if (samePosition(step.position, position)) return tallies;
  }
  return undefined;
}

/** By folder, since a damaged record may show other stamps than it was counted under. */
function shortfall(expected: Tallies, seen: Tallies): number {
  const byFolder = new Map<string, number>();
  function add({ counters }: Tallies, sign: 1 | -1): void {
    for (const { name, objects } of counters) {
      const folder = name.replace(/^\d+ \d+ /, '');
      byFolder.set(folder, (byFolder.get(folder) ?? 0) + sign * objects);
    }
  }
  add(expected, 1);
  add(seen, -1);
  return [...byFolder.values()].reduce((sum, objects) => sum + Math.max(0, objects), 0);
}

const areEqual = (a: Tallies, b: Tallies): boolean =>
  [...a.names(), ...b.names()].every((name) => {
    const [one, other] = [a.get(name), b.get(name)];
    return one.objects === other.objects && one.bytes === other.bytes && one.bodyBytes === other.bodyBytes;
  });

/** Few, since nothing bounds the bytes of an answer. */
const KEYS_PER_READ = 20;

/** A counter names no object. The log can, if it was written lately. */
async function absentKeys(backend: Audited, reader: BackendReader): Promise<string[]> {
  const recent = await recentKeys(backend);
  const keys = [...recent.keys];
  for (let start = 0; start < keys.length; start += KEYS_PER_READ) {
    const { found } = await reader.get(keys.slice(start, start + KEYS_PER_READ));
    for (const { key, bytes } of found) if (bytes.length > 0) recent.keys.delete(key);
  }
  return neverDeleted(backend, recent);
}
