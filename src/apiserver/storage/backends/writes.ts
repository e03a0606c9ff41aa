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
  const spans = new Map<string, { isNew: boolean; first?: RecordView; change: ChangeRecord; last?: RecordView }>();
  for (const change of changes) {
    const { key } = change;
    const [old, next] = [viewBefore(change), viewAfter(change)];
    const [oldBody, id, body] = [old?.reference, next?.reference?.id, next?.body];
    if (id !== undefined && body) bodies.push({ id, bytes: body });
    if (oldBody && oldBody.id !== id) releasedBodies.push(oldBody);
    for (const counter of countersBy(change, old, next)) tallies.add(counter.name, counter);
    const { isNew, first } = spans.get(key) ?? { isNew: !change.before, first: old };
    spans.set(key, { isNew, first, change, last: next });
  }

  const objects: Writes['objects'][number][] = [];
  const [deletedKeys, addedToIndex, removedFromIndex]: [string[], string[], string[]] = [[], [], []];
  for (const [key, { isNew, first, change, last }] of spans) {
    const { revision, after } = change;
    if (after) objects.push({ key, revision, bytes: withoutBody(key, revision, after), isNew });
    else deletedKeys.push(key);
    if (first && last?.hasTermsOf(first)) continue;
    const [had, has] = [new Set(first?.terms), new Set(last?.terms)];
    for (const term of has) if (!had.has(term)) addedToIndex.push(indexEntry(term, key));
    for (const term of had) if (!has.has(term)) removedFromIndex.push(indexEntry(term, key));
  }
  return { objects, deletedKeys, bodies, releasedBodies, addedToIndex, removedFromIndex, counters: tallies.counters };
}

/** What a change adds to the counters. */
export const countersOf = (change: ChangeRecord): Counter[] =>
  countersBy(change, viewBefore(change), viewAfter(change));

function countersBy({ key, before, after }: ChangeRecord, old?: RecordView, next?: RecordView): Counter[] {
  const counters: Counter[] = [];
  if (before) counters.push(counterFor(before.bytes, old)(key, before.bytes, -1));
  if (after) counters.push(counterFor(after, next)(key, after, 1));
  return counters;
}

/** A record of format version 1 has no header, and so no checksum. */
const counterFor = (bytes: Buffer, verified: RecordView | undefined): typeof counterOf =>
  verified || (bytes.length > 0 && !hasHeader(bytes)) ? counterOf : counterOfCorrupt;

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
const viewBefore = ({ key, before }: ChangeRecord) =>
  before && RecordView.verified({ key, revision: before.revision, bytes: before.bytes });
const viewAfter = ({ key, revision, after }: ChangeRecord) =>
  after && RecordView.verified({ key, revision, bytes: after });

function withoutBody(key: string, revision: number, bytes: Buffer): Buffer {
  const view = RecordView.of(bytes)?.body && RecordView.verified({ key, revision, bytes });
  return view ? bytes.subarray(0, view.length) : bytes;
}
