import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import type { Backend, ObjectRecord, Position } from '../backends/backend.js';
import type { MaintainedBackend } from '../backends/maintained-backend.js';
import { revisionBeyond } from '../backends/revision-jump.js';
import { isBookkeeping } from '../key-range.js';

/** All objects at one position: a backend, or a backup of one. */
export type ObjectSource = Pick<Backend, 'snapshot'>;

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

/** A snapshot pushes, and `fill` pulls. No more than a chunk or two wait between them. */
async function* chunksOf(
  source: ObjectSource,
  onEnd: (position: Position) => void,
): AsyncIterable<readonly ObjectRecord[]> {
  const channel = new PassThrough({ objectMode: true, highWaterMark: 1 });
  const abandoned = new AbortController();
  const reading = source
    .snapshot(async (objects) => {
      if (!channel.write(objects)) await once(channel, 'drain', { signal: abandoned.signal });
    })
    .then(onEnd);
  const ended = reading.catch(() => undefined).then(() => channel.end());
  try {
    yield* channel;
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
