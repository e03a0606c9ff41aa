// Work on the whole store, in bounded writes. Readers see none of it before the last, and a kill between two does no harm.
import type { Counter } from '../../records/usage.js';
import { SNAPSHOT_CHUNK_OBJECTS, type ObjectRecord, type Position } from '../backend.js';
import { Census } from '../census.js';
import { FORMAT_VERSION } from '../encoding.js';
import { inRuns } from '../writes.js';
import { chunksIn, collect } from './database.js';
import type { Directory } from './directory.js';
import {
  allOf,
  BODIES,
  COUNTERS,
  decodeRelease,
  FORMAT_KEY,
  INDEXES,
  LOG,
  numberIn,
  OBJECTS,
  RELEASES,
  WITNESSES,
  type Head,
} from './format.js';
import { allObjects, allObjectsOfVersion1 } from './objects.js';
import {
  addToIndex,
  del,
  put,
  putWitness,
  setCounter,
  setHead,
  storeObjects,
  sumOf,
  type Operation,
} from './operations.js';

/** For a directory that holds no objects. If it fails, the next opening clears away what it wrote. */
export async function fill(
  directory: Directory,
  chunks: AsyncIterable<readonly ObjectRecord[]>,
  positionAfter: (head: Position) => Position,
): Promise<void> {
  await begin(directory, 'fill');
  await clearAll(directory);
  const census = new Census();
  for await (const chunk of chunks) {
    for (const records of inRuns(chunk)) await directory.write(storeObjects(census.add(records)));
  }
  const position = positionAfter(directory.head.position);
  await finish(directory, census.counters, { position, epoch: position.revision });
}

export async function undoFill(directory: Directory): Promise<void> {
  await clearAll(directory);
  await finish(directory, []);
}

/** A lost object keeps its witness, and so stays listed until it is deleted. */
export async function recount(directory: Directory): Promise<void> {
  await begin(directory, 'recount');
  const { db, view } = directory;
  for (const prefix of [...INDEXES, COUNTERS]) await clear(directory, prefix);
  const { counters, bodyIds } = await derive(directory, allObjects(view));
  for (const { id } of await collect(db, allOf(RELEASES), { decode: decodeRelease })) bodyIds.add(id);
  await clear(directory, BODIES, (key) => !bodyIds.has(numberIn(key)));
  await finish(directory, counters);
}

/** Until the last write this is a store of version 1, with some keys more that an older release never looks at. */
export async function upgrade(directory: Directory): Promise<void> {
  // An older release may have run since a try that was cut short.
  for (const prefix of [WITNESSES, ...INDEXES, COUNTERS]) await clear(directory, prefix);
  const { counters } = await derive(directory, allObjectsOfVersion1(directory.view));
  await finish(directory, counters, {}, [put(FORMAT_KEY, Buffer.from(String(FORMAT_VERSION)))]);
  directory.version = FORMAT_VERSION;
}

async function derive(directory: Directory, chunks: AsyncIterable<ObjectRecord[]>): Promise<Census> {
  const census = new Census();
  for await (const records of chunks) {
    await directory.write([...records.map(putWitness), ...addToIndex(census.add(records).addedToIndex)]);
  }
  return census;
}

async function begin(directory: Directory, unfinished: Head['unfinished']): Promise<void> {
  const head = { ...directory.head, serial: directory.head.serial + 1, unfinished };
  await directory.commit({ operations: setHead(head), head });
}

async function finish(
  directory: Directory,
  counters: readonly Counter[],
  moved: Partial<Head> = {},
  operations: Operation[] = [],
): Promise<void> {
  for (let start = 0; start < counters.length; start += SNAPSHOT_CHUNK_OBJECTS) {
    await directory.write(counters.slice(start, start + SNAPSHOT_CHUNK_OBJECTS).map(setCounter));
  }
  const serial = directory.head.serial + 1;
  const head: Head = { ...directory.head, ...moved, serial, countersSum: sumOf(counters), unfinished: 'none' };
  const dropped = Array.from(directory.counters.keys(), (name) => ({ name, objects: 0, bytes: 0, bodyBytes: 0 }));
  await directory.commit({ operations: [...operations, ...setHead(head)], head, counters: [...dropped, ...counters] });
}

async function clearAll(directory: Directory): Promise<void> {
  for (const prefix of [LOG, RELEASES, BODIES, OBJECTS, WITNESSES, ...INDEXES, COUNTERS])
    await clear(directory, prefix);
}

/** LevelDB's own `clear` does not sync, and the check of the write-ahead log relies on every write being synced. */
async function clear(
  directory: Directory,
  prefix: string,
  isDue: (key: string) => boolean = () => true,
): Promise<void> {
  for await (const chunk of chunksIn(directory.db, allOf(prefix), { values: false })) {
    const keys = chunk.map(([key]) => key).filter(isDue);
    if (keys.length > 0) await directory.write(keys.map(del));
  }
}
