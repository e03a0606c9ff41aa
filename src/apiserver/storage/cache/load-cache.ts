import { samePosition, startOf, SNAPSHOT_CHUNK_OBJECTS, type Backend, type Position } from '../backends/backend.js';
import type { BackendReader } from '../backends/reader.js';
import { isEpoch } from '../backends/revision-jump.js';
import { BOOKKEEPING_PREFIX, boundsOf, isBookkeeping, remainderOf } from '../key-range.js';
import type { Entry } from '../records/entry.js';
import { Usage } from '../records/usage.js';
import { Cache, type CacheOptions } from './cache.js';
import { ObjectCache } from './object-cache.js';

/** Of each kind, this many objects are read to see whether the server has the store's keys. */
export const SAMPLE_OBJECTS = 10;

export type LoadOptions = CacheOptions & { readonly cacheBytes: number };

/** From a backend with a reader it takes only the counts and the server's own notes, so it is quick at any size. */
export function loadCache(backend: Backend, options: LoadOptions): Promise<Cache> {
  return backend.reader ? loadSummary(backend, backend.reader, options) : loadAll(backend, options);
}

async function loadSummary(backend: Backend, reader: BackendReader, options: LoadOptions): Promise<Cache> {
  const { at: position, found: summary } = await reader.summary();
  const usage = new Usage();
  for (const counter of summary.counters) usage.add(counter);
  const objects = new ObjectCache({ maxBytes: options.cacheBytes, holdsAll: false });
  const historyStart = Math.max(summary.epoch, Math.min(await logStartOf(backend), position.revision));
  const cache = new Cache({ position, objects, usage, historyStart }, options);

  // They may be newer than the counts. Following the log from there makes all of it agree.
  await advance(cache, backend, await loadBookkeeping(reader, objects, options));
  refuseIfLocked(await sampleOf(reader, usage, options));
  return cache;
}

/** Gives the position of its last read. */
async function loadBookkeeping(
  reader: BackendReader,
  objects: ObjectCache,
  { records }: LoadOptions,
): Promise<Position> {
  for (let afterKey: string | undefined; ;) {
    const { at, found } = await reader.scan(
      remainderOf({ prefix: BOOKKEEPING_PREFIX }, afterKey),
      SNAPSHOT_CHUNK_OBJECTS,
    );
    for (const record of found) objects.set(record.key, records.decode(record));
    afterKey = found.at(-1)?.key;
    if (afterKey === undefined) return at;
  }
}

/** One entry of each kind, which can be decrypted if any of its first few can. */
async function sampleOf(reader: BackendReader, usage: Usage, { records }: LoadOptions): Promise<Entry[]> {
  const sample: Entry[] = [];
  for (const prefix of usage.kinds().filter((kind) => !isBookkeeping(kind))) {
    const { found } = await reader.scan(boundsOf({ prefix }), SAMPLE_OBJECTS);
    const entries = found.map((record) => records.decodeTransient(record));
    const best = entries.find((entry) => !isLocked(entry)) ?? entries[0];
    if (best) sample.push(best);
  }
  return sample;
}

async function advance(cache: Cache, backend: Backend, goal: Position): Promise<void> {
  while (!cache.hasPassed(goal)) {
    const page = await backend.read(cache.position.revision);
    if (page.batches.length === 0 || !samePosition(startOf(page), cache.position)) {
      throw new Error('the log moved on while it was being loaded');
    }
    cache.apply(page.batches);
  }
}

async function loadAll(backend: Backend, options: LoadOptions): Promise<Cache> {
  const usage = new Usage();
  const objects = new ObjectCache({ maxBytes: options.cacheBytes, holdsAll: true });
  let sample: Entry | undefined;
  const position = await backend.snapshot((chunk) => {
    for (const record of chunk) {
      const entry = options.records.decode(record);
      usage.replace(undefined, entry);
      objects.set(entry.key, entry);
      if (!isBookkeeping(entry.key) && (!sample || isLocked(sample))) sample = entry;
    }
  });
  refuseIfLocked(sample ? [sample] : []);
  const historyStart = await historyStartOf(backend, position.revision);
  return new Cache({ position, objects, usage, historyStart }, options);
}

const logStartOf = async (backend: Backend): Promise<number> => startOf(await backend.read(0, 1)).revision;

/** Where the log starts or, if later, the last epoch in it. */
async function historyStartOf(backend: Backend, lastRevision: number): Promise<number> {
  let start = Math.min(await logStartOf(backend), lastRevision);
  for (let revision = start; revision < lastRevision;) {
    const { batches } = await backend.read(revision);
    const epoch = batches.findLast((batch) => isEpoch(batch) && batch.position.revision <= lastRevision);
    start = epoch?.position.revision ?? start;
    revision = batches.at(-1)?.position.revision ?? lastRevision;
  }
  return start;
}

export const isLocked = ({ damage }: Entry): boolean => damage?.cause === 'undecryptable';

/** A server that can read nothing has the wrong keys, and what it wrote would be under those. */
function refuseIfLocked(sample: readonly Entry[]): void {
  const message = sample[0]?.damage?.message;
  if (message !== undefined && sample.every(isLocked)) throw new Error(message);
}
