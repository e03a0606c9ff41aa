import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { hasReason } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import { originalOf, storageVersionOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { UserInfo } from '../../../machinery/user-info.js';
import type { Store } from '../../storage/store.js';
import { inBatches } from '../in-batches.js';
import type { Expiry } from '../resource.js';
import type { ServedResource } from '../verbs.js';
import { convertsByWebhook, isIn } from '../versions/crd-versions.js';
import { END_OF_GRACE, endOfGraceMs, EXPIRY_START, expiryStartMs } from './findable.js';
import { nameIn, namespaceIn, prefixOf } from './keys.js';
import { writeObjects, type WriterContext } from './object-writer.js';
import { rewriteObject } from './rewrite-unserved.js';

/** A timestamp has whole seconds, so looking more often gains little. */
const CHECK_INTERVAL_MS = 500;
const RETRY_DELAY_MS = 5000;
/** Past this many, an object that could not be deleted is merely tried again sooner. */
const MAX_REMEMBERED_FAILURES = 100_000;

/** Whom admission sees. */
const EXPIRY_USER: UserInfo = { username: 'system:apiserver:expiry', groups: ['system:authenticated'], extra: {} };

interface Dependencies extends WriterContext {
  readonly store: Store;
  readonly resources: readonly ServedResource[];
  readonly log: Logger;
  /** False while this server must leave a kind's objects alone. */
  readonly mayWrite: (kind: Kind) => boolean;
}

/** Deletes the objects of one kind that have a moment of some name, `afterMs` later. */
interface Job {
  readonly kind: Kind;
  readonly moment: string;
  readonly afterMs: number;
  /** It checks that the moment is no later than `throughMs`: another server may have been first, and the name may have a new owner. */
  readonly remove: (key: string, throughMs: number, signal: AbortSignal) => Promise<unknown>;
}

/**
 * Deletes each object whose grace period has run out, or that has expired. It goes by the store's index alone, so a
 * restart forgets nothing, and several servers can run it at once.
 */
export function startReaper(deps: Dependencies): { close(): Promise<void> } {
  const stop = new AbortController();
  setMaxListeners(Infinity, stop.signal);
  const once = new Map(deps.resources.toReversed().map((resource) => [originalOf(resource.kind), resource]));
  const jobs = [...once.values()].flatMap((resource) => {
    const { expiry } = resource.strategy;
    return [
      ...(resource.strategy.gracePeriodSeconds ? [graceJob(resource.kind, deps)] : []),
      ...(expiry ? [expiryJob(resource, expiry, deps)] : []),
    ];
  });
  const running = jobs.map((job) => keepReaping(job, deps, stop.signal));
  return {
    async close() {
      stop.abort();
      await Promise.all(running);
    },
  };
}

const graceJob = (kind: Kind, deps: Dependencies): Job => ({
  kind,
  moment: END_OF_GRACE,
  afterMs: 0,
  remove: (key, throughMs, signal) =>
    writeObjects(deps.store, deps, { signal, keys: [key] }, (tx, writerOn) => {
      const head = tx.peek(key)?.head;
      if (head && endOfGraceMs(parseStored(head.bytes)) <= throughMs) writerOn(tx).deleteNow(originalOf(kind), key);
    }),
});

/** The delete that a client would send, so admission, finalizers and the kind's `commit` all have their say. */
const expiryJob = (
  { kind, codecs: [codec = new VersionCodec(kind, storageVersionOf(kind))], verbs }: ServedResource,
  expiry: Expiry<HubObject>,
  { store, converter }: Dependencies,
): Job => ({
  kind,
  moment: EXPIRY_START,
  afterMs: expiry.afterSeconds * 1000,
  async remove(key, throughMs, signal) {
    const item = await store.read(key, signal);
    if (!item) return;
    // The index cannot know when such an object expires.
    if (convertsByWebhook(kind) && !isIn(storageVersionOf(kind), item)) {
      await rewriteObject(store, key, signal, (old) => converter.inStorageVersion(kind, old, signal));
      return;
    }
    const object = await converter.hubOf(kind, item, signal);
    if (expiryStartMs(expiry, object) > throughMs) return;
    const { uid, resourceVersion } = object.metadata;
    const call = {
      codec,
      namespace: namespaceIn(key),
      name: nameIn(key),
      subresource: '',
      query: new URLSearchParams(),
    };
    const ignore = () => undefined;
    await verbs
      .delete?.(
        { ...call, user: EXPIRY_USER, signal, warn: ignore, annotate: ignore },
        { preconditions: { uid, resourceVersion } },
      )
      .catch((error: unknown) => {
        if (!hasReason(error, 'NotFound') && !hasReason(error, 'Conflict')) throw error;
      });
  },
});

async function keepReaping(job: Job, { store, log, now, mayWrite }: Dependencies, signal: AbortSignal): Promise<void> {
  const failed = new LRUCache<string, number>({ maxSize: MAX_REMEMBERED_FAILURES, sizeCalculation: () => 1 });
  function report(err: unknown, key?: string): void {
    if (!signal.aborted)
      log.warn({ err, resource: job.kind.plural, key }, 'could not delete what is due, and will try again');
  }

  async function pass(): Promise<void> {
    const nowMs = now().getTime();
    const query = { kindPrefix: prefixOf(job.kind), name: job.moment, throughMs: nowMs - job.afterMs, signal };
    if (store.count(query.kindPrefix) === 0) return;
    for await (const keys of store.keysByMoment(query)) {
      const due = keys.filter((key) => (failed.get(key) ?? 0) <= nowMs && mayWrite(job.kind));
      await inBatches(due, (key) =>
        job.remove(key, query.throughMs, signal).catch((err: unknown) => {
          failed.set(key, now().getTime() + RETRY_DELAY_MS);
          report(err, key);
        }),
      );
    }
  }

  for (let delayMs = 0; await sleep(delayMs, true, { signal }).catch(() => false);) {
    delayMs = CHECK_INTERVAL_MS;
    if (!mayWrite(job.kind)) continue;
    await pass().catch((err: unknown) => {
      delayMs = RETRY_DELAY_MS;
      report(err);
    });
  }
}
