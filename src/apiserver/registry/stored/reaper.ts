import { setTimeout as sleep } from 'node:timers/promises';
import { deadline } from '../../../machinery/abort.js';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { hasReason } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Store } from '../../storage/store.js';
import type { StoredObject, Watcher } from '../../storage/types.js';
import { inBatches } from '../in-batches.js';
import { prefixOf } from './keys.js';
import { ObjectWriter, type WriterContext } from './object-writer.js';
import { scanInBatches } from './selection.js';

/** A deletionTimestamp has whole seconds, so looking more often gains little. */
const CHECK_INTERVAL_MS = 500;
const RETRY_DELAY_MS = 5000;

interface Dependencies extends WriterContext {
  readonly store: Store;
  readonly log: Logger;
  /** False while this server must leave its store alone. */
  readonly mayWrite: () => boolean;
}

/**
 * Removes each object whose grace period has run out. It goes by the store alone, so a restart forgets nothing, and
 * several servers can run it at once.
 */
export function startReaper(deps: Dependencies): { close(): Promise<void> } {
  const stop = new AbortController();
  const running = deps.resources
    .filter(({ strategy }) => strategy.gracePeriodSeconds !== undefined)
    .map(({ kind }) => new Reaper(kind, deps, stop.signal).run());
  return {
    async close() {
      stop.abort();
      await Promise.all(running);
    },
  };
}

class Reaper {
  readonly #kind: Kind;
  readonly #deps: Dependencies;
  readonly #signal: AbortSignal;
  /** When to remove each stored object that is in its grace period. */
  readonly #dueMs = new Map<string, number>();

  constructor(kind: Kind, deps: Dependencies, signal: AbortSignal) {
    this.#kind = kind;
    this.#deps = deps;
    this.#signal = signal;
  }

  async run(): Promise<void> {
    while (!this.#signal.aborted) {
      await this.#follow().catch(async (err: unknown) => {
        // A new epoch ends every watch, and a server starts one whenever it claims its store.
        const isExpected = hasReason(err, 'Expired');
        if (!isExpected) this.#report(err, 'lost track of graceful deletions, and will look again');
        await sleep(isExpected ? CHECK_INTERVAL_MS : RETRY_DELAY_MS, undefined, { signal: this.#signal }).catch(
          () => undefined,
        );
      });
    }
  }

  async #follow(): Promise<void> {
    const { store } = this.#deps;
    const range = { prefix: prefixOf(this.#kind) };
    const snapshot = store.snapshot();
    this.#dueMs.clear();
    for await (const batch of scanInBatches(snapshot.scan(range), mayHaveGrace, this.#signal)) {
      for (const object of batch) this.#note(object.key, object);
    }

    const watcher = store.watch(range, snapshot.revision);
    await this.#removeWhenDue(watcher).finally(() => watcher.close());
  }

  async #removeWhenDue(watcher: Watcher): Promise<void> {
    while (!this.#signal.aborted) {
      const interval = deadline(this.#signal, CHECK_INTERVAL_MS);
      try {
        while (!interval.signal.aborted) {
          for (const { key, after } of await watcher.next(interval.signal)) this.#note(key, after);
        }
      } finally {
        interval.end();
      }
      if (this.#deps.mayWrite()) await this.#removeDue();
    }
  }

  #note(key: string, object: StoredObject | undefined): void {
    const dueMs = endOfGrace(object);
    if (dueMs === Infinity) this.#dueMs.delete(key);
    else this.#dueMs.set(key, dueMs);
  }

  async #removeDue(): Promise<void> {
    const nowMs = this.#deps.now().getTime();
    const keys = [...this.#dueMs].filter(([, dueMs]) => dueMs <= nowMs).map(([key]) => key);
    await inBatches(keys, (key) => this.#remove(key, nowMs));
  }

  async #remove(key: string, nowMs: number): Promise<void> {
    try {
      await this.#deps.store.transact(
        (tx) => {
          // Another server may have been first, and the name may have a new owner by now.
          if (endOfGrace(tx.get(key)) <= nowMs) new ObjectWriter(tx, this.#deps).deleteNow(this.#kind, key);
        },
        { signal: this.#signal },
      );
    } catch (err) {
      this.#dueMs.set(key, nowMs + RETRY_DELAY_MS);
      this.#report(err, 'could not finish a graceful deletion, and will try again', key);
    }
  }

  #report(err: unknown, message: string, key?: string): void {
    if (!this.#signal.aborted) this.#deps.log.warn({ err, resource: this.#kind.plural, key }, message);
  }
}

/** Spares nearly every object the decoding. */
const mayHaveGrace = ({ bytes }: StoredObject): boolean => bytes.includes('"deletionGracePeriodSeconds"');

function endOfGrace(object: StoredObject | undefined): number {
  if (object === undefined || !mayHaveGrace(object)) return Infinity;
  const { deletionTimestamp, deletionGracePeriodSeconds } = parseStored(object.bytes).metadata;
  return deletionTimestamp && deletionGracePeriodSeconds ? Date.parse(deletionTimestamp) : Infinity;
}
