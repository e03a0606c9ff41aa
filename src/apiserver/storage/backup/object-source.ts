import { EventEmitter, once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { ObjectRecord, Position } from '../backends/backend.js';
import type { MaintainedBackend } from '../backends/maintained-backend.js';
import { revisionBeyond } from '../backends/revision-jump.js';
import { isBookkeeping } from '../key-range.js';

/** Objects that a store should hold, and of which it has no record at all. */
export interface Loss {
  readonly count: number;
  /** As far as they are known, and at most `MAX_LOST_KEYS`. */
  readonly keys: readonly string[];
}

/** The lost objects that are named. Further ones are only counted. */
export const MAX_LOST_KEYS = 1000;

/** Where a snapshot was taken, and what it is known to lack. */
export interface Taken extends Position {
  readonly lost?: Loss;
}

export type Visit = (objects: readonly ObjectRecord[]) => void | Promise<void>;

/** All objects at one position: a backend, or a backup of one. */
export interface ObjectSource<T extends Taken = Taken> {
  snapshot(visit: Visit): Promise<T>;
}

/** Far enough ahead that no client of either history holds a later revision: no backend commits one a microsecond. */
export const revisionPast = (...positions: Position[]): number =>
  revisionBeyond(Math.max(...positions.map(({ revision }) => revision)));

/** Fills an empty backend, all or nothing, and gives its new position. */
export async function fillFrom(
  target: MaintainedBackend,
  source: ObjectSource,
  positionAt: (revision: number) => Position,
): Promise<Position> {
  let taken: Position | undefined;
  let filled: Position | undefined;
  await target.fill(
    chunksOf(source, (position) => (taken = position)),
    (head) => {
      if (!taken) throw new Error('the backend asked for its position before it took the last object');
      return (filled = positionAt(revisionPast(taken, head)));
    },
  );
  if (!filled) throw new Error('the backend was filled without asking for its position');
  return filled;
}

/** A snapshot pushes, and `fill` pulls. The snapshot waits until its chunk is dealt with, since that may be large. */
async function* chunksOf(
  source: ObjectSource,
  onEnd: (position: Position) => void,
): AsyncIterable<readonly ObjectRecord[]> {
  const channel = new PassThrough({ objectMode: true });
  const [filling, abandoned] = [new EventEmitter(), new AbortController()];
  const reading = source
    .snapshot(async (objects) => {
      channel.write(objects);
      await once(filling, 'taken', { signal: abandoned.signal });
    })
    .then(onEnd);
  const ended = reading.catch(() => undefined).then(() => channel.end());
  const chunks: AsyncIterable<readonly ObjectRecord[]> = channel;
  try {
    for await (const chunk of chunks) {
      yield chunk;
      filling.emit('taken');
    }
    await reading;
  } finally {
    abandoned.abort();
    await ended;
  }
}

/** The server's own records go wherever the objects go, and are not counted among them. */
export const countObjects = (records: readonly ObjectRecord[]): number =>
  records.filter(({ key }) => !isBookkeeping(key)).length;

export async function isEmpty(source: ObjectSource): Promise<boolean> {
  const found = new Error('an object was found');
  try {
    await source.snapshot((objects) => {
      if (countObjects(objects) > 0) throw found;
    });
    return true;
  } catch (error) {
    if (error === found) return false;
    throw error;
  }
}
