// Reads objects beside their witnesses, so that one which damage has hidden is not taken for absent, nor an older state
// that damage has uncovered for the current one.
import { hasHeader, RecordView } from '../../records/record.js';
import { CHUNK_BYTES, SNAPSHOT_CHUNK_OBJECTS, type ObjectRecord } from '../backend.js';
import type { Bounds } from '../reader.js';
import { collect, isCorruption, UNREADABLE, valuesOf, type Database, type Snapshot } from './database.js';
import { allOf, decodeObject, decodeWitness, lostRecord, OBJECTS, WITNESSES, type Range } from './format.js';

export interface Source {
  readonly db: Database;
  readonly snapshot: Snapshot | undefined;
}

/** With no upper bound, it goes to the last object. */
type OpenBounds = Bounds | readonly [low: string];

const levelKeysOf = (keys: readonly string[]): string[] => keys.flatMap((key) => [OBJECTS + key, WITNESSES + key]);

export const getObjects = async ({ db, snapshot }: Source, keys: readonly string[]): Promise<ObjectRecord[]> =>
  recordsOf(keys, await valuesOf(db, levelKeysOf(keys), snapshot));

/** Undefined if a block is damaged. */
export function getObjectsSync({ db, snapshot }: Source, keys: readonly string[]): ObjectRecord[] | undefined {
  // Given a string, classic-level may cut it short at a character of several bytes.
  const options = { snapshot, keyEncoding: 'buffer', valueEncoding: 'buffer' };
  try {
    const values = levelKeysOf(keys).map((key) => db.getSync<Buffer, Buffer>(Buffer.from(key), options));
    return recordsOf(keys, values);
  } catch (error) {
    if (!isCorruption(error)) throw error;
    return undefined;
  }
}

const recordsOf = (keys: readonly string[], values: readonly (Buffer | undefined)[]): ObjectRecord[] =>
  keys.flatMap((key, index) => recordOf(key, values[2 * index], values[2 * index + 1]) ?? []);

function recordOf(key: string, value: Buffer | undefined, witness: Buffer | undefined): ObjectRecord | undefined {
  const record = value && value !== UNREADABLE ? decodeObject(key, value) : undefined;
  const revision = decodeWitness(key, witness);
  if (revision !== undefined) return record && record.revision >= revision ? record : lostRecord(key, revision);
  // Only a witness that is plainly absent shows that an unreadable block does not hold the object.
  return value === UNREADABLE && witness ? lostRecord(key, 0) : record;
}

const rangeOf = (prefix: string, [low, high]: OpenBounds): Range => ({
  gte: prefix + low,
  lt: high === undefined ? allOf(prefix).lt : prefix + high,
});

const recordsIn = (
  { db, snapshot }: Source,
  bounds: OpenBounds,
  limit: number,
  isWanted: (record: ObjectRecord) => boolean = () => true,
): Promise<ObjectRecord[]> =>
  collect<ObjectRecord>(db, rangeOf(OBJECTS, bounds), {
    snapshot,
    limit,
    maxBytes: CHUNK_BYTES,
    bytesOf: ({ bytes }) => bytes.length,
    decode(key, value) {
      const record = decodeObject(key.slice(OBJECTS.length), value);
      return isWanted(record) ? record : undefined;
    },
  });

const witnessesIn = ({ db, snapshot }: Source, bounds: OpenBounds, limit: number) =>
  collect(db, rangeOf(WITNESSES, bounds), {
    snapshot,
    limit,
    decode(levelKey, value) {
      const key = levelKey.slice(WITNESSES.length);
      const revision = decodeWitness(key, value);
      return revision === undefined ? undefined : { key, revision };
    },
  });

const bytesIn = (records: readonly ObjectRecord[]): number => records.reduce((sum, { bytes }) => sum + bytes.length, 0);

export async function scanObjects(source: Source, bounds: OpenBounds, limit: number): Promise<ObjectRecord[]> {
  const [records, witnesses] = await Promise.all([
    recordsIn(source, bounds, limit),
    witnessesIn(source, bounds, limit),
  ]);
  const agree =
    (records.length === witnesses.length || bytesIn(records) >= CHUNK_BYTES) &&
    records.every(
      ({ key, revision }, index) => witnesses[index]?.key === key && witnesses[index].revision === revision,
    );
  if (agree) return records;
  // A record under a damaged key fails its checksum, and its witness gives the true key.
  const sound = await recordsIn(source, bounds, limit, (record) => !isDamaged(record));
  return lookUp(source, [...witnesses, ...sound], limit);
}

const isDamaged = (record: ObjectRecord): boolean => hasHeader(record.bytes) && !RecordView.verified(record);

/** One key at a time, which finds what a scan cannot get to. */
async function lookUp(source: Source, named: readonly { key: string }[], limit: number): Promise<ObjectRecord[]> {
  const keys = [...new Set(named.map(({ key }) => key))].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
  const records: ObjectRecord[] = [];
  let bytes = 0;
  for (const key of keys) {
    const [record] = await getObjects(source, [key]);
    if (!record) continue;
    bytes += record.bytes.length;
    if (records.push(record) >= limit || bytes >= CHUNK_BYTES) break;
  }
  return records;
}

/** For a store with no witnesses to show what a damaged block held, so such a block fails the scan. */
export async function* allObjectsOfVersion1({ db, snapshot }: Source): AsyncIterable<ObjectRecord[]> {
  const options = { ...allOf(OBJECTS), snapshot, highWaterMarkBytes: CHUNK_BYTES };
  const iterator = db.iterator(options);
  try {
    for (let chunk; (chunk = await iterator.nextv(SNAPSHOT_CHUNK_OBJECTS)).length > 0;) {
      yield chunk.map(([key, value]) => decodeObject(key.slice(OBJECTS.length), value));
    }
  } finally {
    await iterator.close();
  }
}

export async function* allObjects(source: Source): AsyncIterable<ObjectRecord[]> {
  for (let low = ''; ;) {
    const records = await scanObjects(source, [low], SNAPSHOT_CHUNK_OBJECTS);
    const last = records.at(-1);
    if (!last) return;
    yield records;
    low = `${last.key}\0`;
  }
}
