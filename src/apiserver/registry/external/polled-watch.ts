import { setTimeout as sleep } from 'node:timers/promises';
import { deadline } from '../../../machinery/abort.js';
import { expired, serviceUnavailable } from '../../../machinery/errors/status.js';
import { formatOpaqueVersion } from '../../../machinery/meta/metadata.js';
import type { Call, WatchEvent, WatchQuery } from '../verbs.js';
import type { ExternalItem } from './external-item.js';
import { matchesOf, scanOf } from './scan.js';
import { MAX_SNAPSHOT_BYTES, newRevision, scopeOf, sizeOf, type Snapshot, type Snapshots } from './snapshots.js';
import type { SourceAdapter } from './source-adapter.js';

/** As long as a list may take. */
const POLL_TIMEOUT_MS = 60_000;

interface Options {
  readonly adapter: SourceAdapter;
  readonly snapshots: Snapshots;
  readonly intervalMs: number;
}

/** Watches made by listing again and again. Each lists for itself, as its own user. */
export class PolledWatches {
  readonly #options: Options;
  /** The bytes that each open watch holds. */
  readonly #held = new Map<Call, number>();

  constructor(options: Options) {
    this.#options = options;
  }

  open(call: Call, query: WatchQuery): AsyncIterable<readonly WatchEvent[]> {
    // Outside the generator, so that a bad selector is refused before the response begins.
    scanOf(this.#options.adapter, call, query);
    return this.#events(call, query);
  }

  async *#events(call: Call, query: WatchQuery): AsyncGenerator<WatchEvent[]> {
    const { signal } = call;
    try {
      let known = yield* this.#start(call, query);
      while (!signal.aborted) {
        const current = await this.#poll(call, query, known).catch((error: unknown) => {
          if (!signal.aborted) throw error;
          return known;
        });
        const events = changesBetween(known, current);
        known = current;
        yield events;
        await sleep(this.#options.intervalMs, undefined, { signal }).catch(() => undefined);
      }
      // An object's own resourceVersion names no snapshot, so only this lets the client resume without a list.
      if (query.allowBookmarks) yield [this.#bookmark(call, query, known, false)];
    } finally {
      this.#held.delete(call);
    }
  }

  async *#start(call: Call, query: WatchQuery): AsyncGenerator<WatchEvent[], Snapshot> {
    const { freshness } = query;
    if (freshness.kind === 'exact') {
      const revision = formatOpaqueVersion(freshness.revision);
      const shown = this.#options.snapshots.find(scopeOf(call, query), revision);
      if (shown === undefined) throw expired(`too old resource version: ${revision}`);
      return shown;
    }
    const current = await this.#poll(call, query, new Map());
    if (!query.sendInitialEvents) return current;
    yield changesBetween(new Map(), current);
    if (query.allowBookmarks) yield [this.#bookmark(call, query, current, true)];
    return current;
  }

  #bookmark(call: Call, query: WatchQuery, known: Snapshot, endsInitialEvents: boolean): WatchEvent {
    const resourceVersion = newRevision();
    this.#options.snapshots.add(scopeOf(call, query), resourceVersion, known.values());
    return { type: 'BOOKMARK', resourceVersion, endsInitialEvents };
  }

  async #poll(call: Call, query: WatchQuery, known: Snapshot): Promise<Snapshot> {
    const { adapter } = this.#options;
    const limit = deadline(call.signal, POLL_TIMEOUT_MS);
    const limited = { ...call, signal: limit.signal };
    const scan = scanOf(adapter, limited, query);
    const current = new Map<string, ExternalItem>();
    let bytes = 0;
    try {
      for await (const items of matchesOf(scan)) {
        for (const item of items) current.set(item.key, item);
        this.#hold(call, (bytes += sizeOf(items)));
      }
      // Pages are no snapshot, so a list can miss an object that moved. The garbage collector acts on a DELETED.
      for (const { key, metadata } of known.values()) {
        if (current.has(key)) continue;
        const item = await adapter.get({ ...limited, namespace: metadata.namespace ?? '', name: metadata.name ?? '' });
        if (item !== undefined && scan.matches(item)) current.set(key, item);
      }
      return current;
    } finally {
      limit.end();
    }
  }

  #hold(call: Call, bytes: number): void {
    this.#held.set(call, Math.max(bytes, this.#held.get(call) ?? 0));
    if ([...this.#held.values()].reduce((sum, each) => sum + each) <= MAX_SNAPSHOT_BYTES) return;
    throw serviceUnavailable(
      `the watches of this resource would hold more than ${MAX_SNAPSHOT_BYTES} bytes; select less`,
    );
  }
}

function changesBetween(before: Snapshot, after: Snapshot): WatchEvent[] {
  const isSameObject = (item: ExternalItem, other: Snapshot) => other.get(item.key)?.metadata.uid === item.metadata.uid;
  const deleted = [...before.values()].filter((item) => !isSameObject(item, after));
  const changed = [...after.values()].filter(
    ({ key, metadata }) => before.get(key)?.metadata.resourceVersion !== metadata.resourceVersion,
  );
  return [
    ...deleted.map((item) => ({ type: 'DELETED', item }) as const),
    ...changed.map((item) => ({ type: isSameObject(item, before) ? 'MODIFIED' : 'ADDED', item }) as const),
  ];
}
