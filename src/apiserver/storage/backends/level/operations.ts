// What LevelDB is given to write.
import { isNothing, type Counter } from '../../records/usage.js';
import type { ObjectRecord } from '../backend.js';
import { countPieces, piecesOf } from '../encoding.js';
import type { Writes } from '../writes.js';
import {
  COUNTERS,
  encodeChecked,
  encodeCounter,
  encodeHead,
  encodeObject,
  encodeRelease,
  encodeWitness,
  HEAD_KEYS,
  INDEXES,
  OBJECTS,
  pieceKey,
  releaseKey,
  WITNESSES,
  type Head,
  type Release,
} from './format.js';

export type Operation = { type: 'put'; key: string; value: Buffer } | { type: 'del'; key: string };

export const put = (key: string, value: Buffer): Operation => ({ type: 'put', key, value });
export const del = (key: string): Operation => ({ type: 'del', key });

/** All but the counters and the released bodies. */
export const storeObjects = (writes: Writes): Operation[] => [
  ...writes.objects.map(({ key, revision, bytes }) => put(OBJECTS + key, encodeObject(revision, bytes))),
  ...writes.objects.map(putWitness),
  ...writes.deletedKeys.flatMap((key) => [del(OBJECTS + key), del(WITNESSES + key)]),
  ...writes.bodies.flatMap(({ id, bytes }) => piecesOf(bytes).map((piece, index) => put(pieceKey(id, index), piece))),
  ...addToIndex(writes.addedToIndex),
  ...indexKeysOf(writes.removedFromIndex).map(del),
];

export const putWitness = ({ key, revision }: ObjectRecord): Operation =>
  put(WITNESSES + key, encodeWitness(key, revision));

const indexKeysOf = (entries: readonly string[]): string[] =>
  INDEXES.flatMap((prefix) => entries.map((entry) => prefix + entry));

export const addToIndex = (entries: readonly string[]): Operation[] =>
  indexKeysOf(entries).map((key) => put(key, encodeChecked(key)));

export function releaseBody(revision: number, body: Release): Operation {
  const key = releaseKey(revision, body.id);
  return put(key, encodeRelease(key, body));
}

export const dropBody = ({ id, storedLength }: Release): Operation[] =>
  Array.from({ length: countPieces(storedLength) }, (_, index) => del(pieceKey(id, index)));

export const setCounter = (counter: Counter): Operation =>
  isNothing(counter) ? del(COUNTERS + counter.name) : put(COUNTERS + counter.name, encodeCounter(counter));

export function setHead(head: Head): Operation[] {
  const value = encodeHead(head);
  return HEAD_KEYS.map((key) => put(key, value));
}

/** As the head keeps it, so that a counter which is lost or out of date shows. */
export function sumOf(counters: Iterable<Counter>): number {
  let sum = 0;
  for (const counter of counters) if (!isNothing(counter)) sum = (sum + encodeCounter(counter).readUInt32BE()) >>> 0;
  return sum;
}
