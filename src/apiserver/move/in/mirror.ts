import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../client/api-error.js';
import { Malformed } from '../../../machinery/codec/document.js';
import { StatusError } from '../../../machinery/errors/status.js';
import { importChanges } from './import.js';
import type { Job } from './job.js';
import { isSame, visitPairs } from './pairs.js';
import { CLUSTER_PATIENCE_MS, type Change, type Source } from './source.js';

const REWATCH_DELAY_MS = 200;

interface SyncOptions {
  /** See `isSame`. */
  readonly unchangedThrough?: number;
  readonly isCurrent?: (key: string) => boolean;
}

/** Compares every object of a kind, and writes those that differ. Gives the revision of etcd that the store has then. */
export function sync(job: Job, source: Source, { unchangedThrough, isCurrent }: SyncOptions): Promise<number> {
  const { store } = job.context;
  return visitPairs(source, store, async (pairs) => {
    const changes: Change[] = [];
    for (const pair of pairs) {
      const isCopied = await isSame(pair, { store, signal: source.signal, unchangedThrough });
      if (!isCopied) changes.push({ key: pair.key, object: pair.inEtcd?.object });
      if (pair.inEtcd) job.progress++;
    }
    await importChanges(job, source.resource, changes, isCurrent);
  });
}

/**
 * Keeps the store's copy of one kind up to date. It watches while it lists, since a long list would outlast the history
 * that kube-apiserver keeps for a watch.
 */
export class Mirror {
  readonly source: Source;
  /** Resolves with the time at which the last watch ended. Rejects if the copy cannot be kept up to date. */
  readonly ended: Promise<number>;
  /** Every change up to this revision of etcd has been written. */
  revision: number;
  lastChangeAtMs = -Infinity;
  readonly #job: Job;
  /** During a list, the keys that the watch has written. What the list has for them may be older. */
  #watched: Set<string> | undefined;
  #isLastWatch = false;

  static async start(job: Job, source: Source): Promise<Mirror> {
    return new Mirror(job, source, await source.revisionToWatch());
  }

  private constructor(job: Job, source: Source, revision: number) {
    this.#job = job;
    this.source = source;
    this.revision = revision;
    this.ended = this.#follow();
    // It may fail before anyone waits for it.
    this.ended.catch(() => undefined);
  }

  async sync(): Promise<void> {
    const watched = (this.#watched = new Set());
    await sync(this.#job, this.source, { isCurrent: (key) => !watched.has(key) });
    this.#watched = undefined;
  }

  /** After the switch, a new watch would reach this server. The open one stays on the CRD. */
  stopReconnecting(): void {
    this.#isLastWatch = true;
  }

  async #follow(): Promise<number> {
    let workedAtMs = performance.now();
    for (;;) {
      const startMs = performance.now();
      try {
        if (!this.#isLastWatch) await this.#watch();
        workedAtMs = performance.now();
      } catch (error) {
        // A quiet watch that lasted was working too.
        if (performance.now() - startMs > CLUSTER_PATIENCE_MS) workedAtMs = performance.now();
        const isLasting = error instanceof StatusError || error instanceof Malformed || hasCode(error, 410);
        if (isLasting || this.#isLastWatch || performance.now() - workedAtMs > CLUSTER_PATIENCE_MS) throw error;
      }
      if (this.#isLastWatch) return performance.now();
      await sleep(REWATCH_DELAY_MS, undefined, { signal: this.source.signal });
    }
  }

  async #watch(): Promise<void> {
    for await (const { changes, revision } of this.source.watch(this.revision)) {
      if (changes.length > 0) this.lastChangeAtMs = performance.now();
      for (const { key } of changes) this.#watched?.add(key);
      await importChanges(this.#job, this.source.resource, changes);
      this.revision = revision;
    }
  }
}
