import { hasHeader, RecordView, type BodyReference } from '../records/record.js';
import { counterOf, counterOfCorrupt, Tallies, type Counter } from '../records/usage.js';
import { CHUNK_BYTES, type Batch, type ChangeRecord, type ObjectRecord } from './backend.js';

/** All that a backend with a reader stores for some changes. It follows from their records alone. */
export interface Writes {
  /** Without their bodies. */
  readonly objects: readonly (ObjectRecord & { readonly isNew: boolean })[];
  readonly deletedKeys: readonly string[];
  readonly bodies: readonly { readonly id: number; readonly bytes: Buffer }[];
  /** Only history refers to these from now on, so they go when the batch is compacted. */
  readonly releasedBodies: readonly BodyReference[];
  readonly addedToIndex: readonly string[];
  readonly removedFromIndex: readonly string[];
  /** To add to the stored ones. */
  readonly counters: readonly Counter[];
}

export const indexEntry = (term: string, key: string): string => `${term} ${key}`;

export function writesOf(changes: readonly ChangeRecord[]): Writes {
  const bodies: Writes['bodies'][number][] = [];
  const releasedBodies: BodyReference[] = [];
  const tallies = new Tallies();
  /** A key may come up more than once. */
  const spans = new Map<string, { first: ChangeRecord; last: ChangeRecord }>();
  for (const change of changes) {
    const { key } = change;
    const [old, next] = [viewBefore(change), viewAfter(change)];
    const [oldBody, id, body] = [old?.reference, next?.reference?.id, next?.body];
    if (id !== undefined && body) bodies.push({ id, bytes: body });
    if (oldBody && oldBody.id !== id) releasedBodies.push(oldBody);
    for (const counter of countersOf(change)) tallies.add(counter.name, counter);
    spans.set(key, { first: spans.get(key)?.first ?? change, last: change });
  }

  const objects: Writes['objects'][number][] = [];
  const [deletedKeys, addedToIndex, removedFromIndex]: [string[], string[], string[]] = [[], [], []];
  for (const [key, { first, last }] of spans) {
    const { revision, after } = last;
    if (after) objects.push({ key, revision, bytes: withoutBody(key, revision, after), isNew: !first.before });
    else deletedKeys.push(key);
    const [had, has] = [new Set(viewBefore(first)?.terms), new Set(viewAfter(last)?.terms)];
    for (const term of has) if (!had.has(term)) addedToIndex.push(indexEntry(term, key));
    for (const term of had) if (!has.has(term)) removedFromIndex.push(indexEntry(term, key));
  }
  return { objects, deletedKeys, bodies, releasedBodies, addedToIndex, removedFromIndex, counters: tallies.counters };
}

/** What a change adds to the counters. */
export const countersOf = ({ key, revision, before, after }: ChangeRecord): Counter[] => [
  ...(before ? [checkedCounterOf({ ...before, key }, -1)] : []),
  ...(after ? [checkedCounterOf({ key, revision, bytes: after }, 1)] : []),
];

function checkedCounterOf(record: ObjectRecord, sign: 1 | -1): Counter {
  const { key, bytes } = record;
  const isSound = hasHeader(bytes) ? RecordView.verified(record) !== undefined : bytes.length > 0;
  return (isSound ? counterOf : counterOfCorrupt)(key, bytes, sign);
}

/** For `fill`. */
export const writesOfNew = (objects: readonly ObjectRecord[]): Writes =>
  writesOf(objects.map(({ key, revision, bytes }) => ({ key, revision, before: undefined, after: bytes })));

/** The batch as the log keeps it. */
export const withoutBodies = (batch: Batch): Batch => ({
  ...batch,
  changes: batch.changes.map(({ key, revision, before, after }) => ({
    key,
    revision,
    before: before && { revision: before.revision, bytes: withoutBody(key, before.revision, before.bytes) },
    after: after && withoutBody(key, revision, after),
  })),
});

/** Gives each record its body back, for a snapshot. One that is lost stays lost, and shows when the record is read. */
export async function* withBodies(
  records: readonly ObjectRecord[],
  bodyOf: (id: number) => Promise<Buffer | undefined>,
): AsyncIterable<ObjectRecord[]> {
  let [chunk, chunkBytes]: [ObjectRecord[], number] = [[], 0];
  for (const record of records) {
    const id = RecordView.of(record.bytes)?.reference && RecordView.verified(record)?.reference?.id;
    const body = id === undefined ? undefined : await bodyOf(id);
    chunk.push(body ? { ...record, bytes: Buffer.concat([record.bytes, body]) } : record);
    chunkBytes += record.bytes.length + (body?.length ?? 0);
    if (chunkBytes < CHUNK_BYTES) continue;
    yield chunk;
    [chunk, chunkBytes] = [[], 0];
  }
  if (chunk.length > 0) yield chunk;
}

/** Splits items into runs that end after the one that takes them to `CHUNK_BYTES`, so that each write is bounded. */
export function inRuns<T extends { readonly bytes: Buffer }>(items: readonly T[], maxItems = Infinity): T[][] {
  const runs: T[][] = [];
  let runBytes = CHUNK_BYTES;
  for (const item of items) {
    if (runBytes >= CHUNK_BYTES || runs.at(-1)?.length === maxItems) {
      runs.push([]);
      runBytes = 0;
    }
    runs.at(-1)?.push(item);
    runBytes += item.bytes.length;
  }
  return runs;
}

// A damaged header may name another object's body, so only a sound one counts.
const viewBefore = ({ key, before }: ChangeRecord) => before && RecordView.verified({ ...before, key });
const viewAfter = ({ key, revision, after }: ChangeRecord) =>
  after && RecordView.verified({ key, revision, bytes: after });

function withoutBody(key: string, revision: number, bytes: Buffer): Buffer {
  const view = RecordView.of(bytes)?.body && RecordView.verified({ key, revision, bytes });
  return view ? bytes.subarray(0, view.length) : bytes;
}
