import { samePosition, type Backend, type Batch, type ObjectRecord, type Position } from '../backends/backend.js';
import { isJump } from '../backends/revision-jump.js';
import { ChangeWindow } from '../history/change-window.js';
import type { StoredObject } from '../types.js';
import { Cache, type CacheOptions } from './cache.js';
import { ObjectIndex } from './object-index.js';
import { revive } from './stored-object.js';

/** Reads the current objects, and then the log that led to them, so that watches and pages outlive a restart. */
export async function loadCache(backend: Backend, options: CacheOptions): Promise<Cache> {
  const index = new ObjectIndex();
  const position = await backend.snapshot((records) => {
    for (const record of records) index.set(record.key, revive(options.codec, record));
  });
  const window = await loadWindow(backend, { position, index }, options);
  return new Cache({ position, index, window }, options);
}

async function loadWindow(
  backend: Backend,
  { position, index }: { position: Position; index: ObjectIndex },
  { codec, windowBytes }: CacheOptions,
): Promise<ChangeWindow> {
  // One change's `after` is the next one's `before`, or else the current object. Each is held once.
  const superseded = new Map<number, StoredObject>();
  const stateOf = (record: ObjectRecord): StoredObject => {
    const current = index.get(record.key);
    if (current?.revision === record.revision) return current;
    const object = superseded.get(record.revision) ?? revive(codec, record);
    superseded.set(record.revision, object);
    return object;
  };

  let window = new ChangeWindow(position.revision, windowBytes);
  let reached: Position | undefined;
  for await (const batch of batchesThrough(backend, position.revision)) {
    // Another server may compact the log between two pages.
    if (!reached || !samePosition(batch.parent, reached)) window = new ChangeWindow(batch.parent.revision, windowBytes);
    if (isJump(batch)) window.skip(batch.parent.revision, batch.position.revision);
    else if (batch.changes.length === 0) window = new ChangeWindow(batch.position.revision, windowBytes);
    const changes = batch.changes.map(({ key, revision, before, after }) => ({
      key,
      revision,
      before: before && stateOf({ key, ...before }),
      after: after && stateOf({ key, revision, bytes: after }),
    }));
    for (const { before } of changes) if (before) superseded.delete(before.revision);
    window.add(changes);
    reached = batch.position;
  }
  return reached && samePosition(reached, position) ? window : new ChangeWindow(position.revision, windowBytes);
}

async function* batchesThrough(backend: Backend, lastRevision: number): AsyncIterable<Batch> {
  for (let revision = 0; revision < lastRevision;) {
    const { batches } = await backend.read(revision);
    yield* batches.filter((batch) => batch.position.revision <= lastRevision);
    revision = batches.at(-1)?.position.revision ?? lastRevision;
  }
}
