import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasReason } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { Follower } from '../cache/follower.js';
import type { Entry } from '../records/entry.js';
import type { RecordCodec } from '../records/record-codec.js';
import { RecordView } from '../records/record.js';
import type { Snapshot, StoredObject } from '../types.js';
import type { DraftTransaction } from './draft.js';

/** One transaction's worth. Other writes wait while it is committed. */
const OBJECTS_PER_STEP = 100;

interface Dependencies {
  readonly follower: Follower;
  readonly records: RecordCodec;
  readonly snapshot: () => Snapshot;
  readonly load: (entry: Entry, signal: AbortSignal) => Promise<StoredObject>;
  readonly transact: (run: (tx: DraftTransaction) => void, keys: string[], signal: AbortSignal) => Promise<void>;
}

/**
 * Lists under today's terms each record that has others: one from before the index, or from before a key or a selectable
 * field changed. Until a kind is done, its lists scan. No object changes, and no watcher hears of it.
 */
export async function reindex(deps: Dependencies, signal: AbortSignal): Promise<number> {
  let count = 0;
  for (const prefix of deps.follower.cache.usage.kinds()) {
    const today = deps.records.stampsFor(prefix);
    const isStale = ({ record, damage }: Entry): boolean => {
      const stamps = RecordView.of(record)?.stamps;
      return !damage && (stamps?.secret !== today.secret || stamps.fields !== today.fields);
    };
    let afterKey: string | undefined;
    while (today.secret !== 0 && !deps.follower.cache.usage.isIndexed(prefix, today)) {
      // A new snapshot each time, so that the work may outlast the history.
      const entries = await nextEntries(deps.snapshot(), prefix, afterKey, signal);
      afterKey = entries.at(-1)?.key;
      if (afterKey === undefined) break;
      count += await reindexAll(deps, entries.filter(isStale), signal);
    }
  }
  return count;
}

async function nextEntries(snapshot: Snapshot, prefix: string, afterKey: string | undefined, signal: AbortSignal) {
  for await (const { entries } of snapshot.scan({ range: { prefix }, afterKey, limit: OBJECTS_PER_STEP, signal })) {
    if (entries.length > 0) return entries;
  }
  return [];
}

async function reindexAll({ records, load, transact }: Dependencies, entries: Entry[], signal: AbortSignal) {
  const pairs: [old: Entry, next: Entry][] = [];
  for (const entry of entries) {
    try {
      pairs.push([entry, records.reindexed(entry, await load(entry, signal))]);
    } catch (error) {
      // Its body is damaged, or it has been replaced.
      if (!hasReason(error, 'StorageReadError') && !hasReason(error, 'Expired')) throw error;
    }
  }
  const keys = pairs.map(([{ key }]) => key);
  if (keys.length > 0) await transact((tx) => pairs.forEach(([old, next]) => tx.reindex(old, next)), keys, signal);
  return keys.length;
}

const WAIT_FOR_STORE_MS = 1000;
/** Looking costs nothing while all is indexed. */
const CHECK_INTERVAL_MS = 60_000;
/** During a rolling upgrade, servers of two releases would otherwise undo each other's work without pause. */
const REST_MS = 10 * 60_000;

/** Reindexes now and then, for as long as the server does. */
export function keepReindexing(deps: {
  readonly store: { reindex(signal: AbortSignal): Promise<number> };
  readonly log: Logger;
  /** False while this server must leave its store alone. */
  readonly mayWrite: () => boolean;
}): { close(): Promise<void> } {
  const { store, log, mayWrite } = deps;
  const stop = new AbortController();
  setMaxListeners(Infinity, stop.signal);
  const { signal } = stop;
  async function run(): Promise<void> {
    for (let passes = 0; !signal.aborted;) {
      let delayMs = WAIT_FOR_STORE_MS;
      if (mayWrite()) {
        const objects = await store.reindex(signal).catch((err: unknown) => {
          if (!signal.aborted) log.warn({ err }, 'cannot bring the index up to date, and will try again');
          return 0;
        });
        if (objects > 0) log.info({ objects }, 'brought the index up to date');
        delayMs = objects > 0 && ++passes > 1 ? REST_MS : CHECK_INTERVAL_MS;
      }
      await sleep(delayMs, undefined, { signal }).catch(() => undefined);
    }
  }
  const running = run();
  return {
    close() {
      stop.abort();
      return running;
    },
  };
}
