// Records as the Store writes them, for the tests of a backend that has a reader.
import assert from 'node:assert/strict';
import { crc32 } from 'node:zlib';
import {
  newPosition,
  type Backend,
  type Batch,
  type ChangeRecord,
  type ObjectRecord,
} from '../../apiserver/storage/backends/backend.js';
import type { BackendReader, Bounds } from '../../apiserver/storage/backends/reader.js';
import { encodeRecord, RecordView } from '../../apiserver/storage/records/record.js';
import { headOf } from './subject.js';

export interface State {
  readonly payload?: string | Buffer;
  readonly terms?: readonly string[];
  /** A new body, or the one that the object has. */
  readonly body?: Buffer | 'same';
}

/** Keys and their new states; none deletes. */
export type States = readonly (readonly [key: string, state: State | undefined])[];

/** Every key and every entry that the tests write. */
export const EVERYTHING: Bounds = ['', '\u{10FFFF}'];

export function readerOf({ reader }: Backend): BackendReader {
  assert.ok(reader, 'the backend has no reader');
  return reader;
}

/** Its stamps are 1, 2 and 3, so its counter's name starts with `2 3`. */
export function recordOf(key: string, revision: number, state: State, before?: Buffer): ObjectRecord {
  const { payload = 'x', terms = [], body } = state;
  const reference = Buffer.isBuffer(body)
    ? { id: revision, storedLength: body.length, plainLength: 0, checksum: crc32(body), digest: Buffer.alloc(32) }
    : body && before && RecordView.of(before)?.reference;
  const stamps = { schema: 1, secret: 2, fields: 3 };
  const bytes = encodeRecord(key, revision, { stamps, terms, reference, payload: Buffer.from(payload) });
  return { key, revision, bytes: Buffer.isBuffer(body) ? Buffer.concat([bytes, body]) : bytes };
}

/** Appends one batch at the head, with the previous values that the reader gives. */
export async function write(backend: Backend, states: States): Promise<Batch> {
  const parent = await headOf(backend);
  const { found } = await readerOf(backend).get([...new Set(states.map(([key]) => key))]);
  const current = new Map<string, ChangeRecord['before']>(found.map(({ key, ...record }) => [key, record]));
  const changes = states.map(([key, state], index) => {
    const [revision, before] = [parent.revision + index + 1, current.get(key)];
    const after = state && recordOf(key, revision, state, before?.bytes).bytes;
    current.set(key, after && { revision, bytes: after });
    return { key, revision, before, after };
  });
  const batch = { parent, position: newPosition(parent.revision + states.length), changes };
  await backend.append(parent.revision, () => batch);
  return batch;
}

/** Each as `KEY@REVISION=PAYLOAD`. */
export const described = (records: readonly ObjectRecord[]): string[] =>
  records.map((record) => `${record.key}@${record.revision}=${RecordView.verified(record)?.payload.toString() ?? '?'}`);

export const indexOf = async (backend: Backend): Promise<string[] | undefined> =>
  (await readerOf(backend).index([EVERYTHING], 100_000)).found?.[0];

/** Each as `NAME: OBJECTS BYTES BODY-BYTES`. */
export const countsOf = async (backend: Backend): Promise<string[]> =>
  (await readerOf(backend).summary()).found.counters
    .map(({ name, objects, bytes, bodyBytes }) => `${name}: ${objects} ${bytes} ${bodyBytes}`)
    .sort();
