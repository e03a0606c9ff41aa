import { setMaxListeners } from 'node:events';
import { onAbort } from '../../machinery/abort.js';
import type { Logger } from '../../machinery/logger.js';
import { isConflict, isNotFound } from '../api-error.js';
import type { Change, Informer } from '../informer.js';
import { WorkQueue, type WorkQueueOptions } from './work-queue.js';

interface NamedObject {
  readonly metadata: { readonly name: string; readonly namespace?: string };
}

/** The object to reconcile. It may be gone by now. */
export interface Target {
  readonly name: string;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
}

/** Nothing, if the object needs no further look until it changes. */
export type ReconcileResult = { readonly requeueAfterMs: number } | undefined;

/** A source of work. Made by `changesOf` and `affectedBy`. */
export interface Trigger {
  readonly whenSynced: (signal: AbortSignal) => Promise<void>;
  readonly subscribe: (enqueue: (object: NamedObject) => void) => () => void;
}

/** How a reconcile ended, in controller-runtime's words. */
export type Outcome = 'success' | 'error' | 'requeue_after';

/** Hears what one run of a loop does. */
export interface LoopObserver {
  added(key: string): void;
  started(key: string): void;
  finished(key: string, outcome: Outcome): void;
  stopped(): void;
}

/** Where loops are measured. The `controller` command has one. */
export interface LoopMetrics {
  observe(controller: string, workers: number): LoopObserver;
}

export interface ReconcileLoopOptions extends Pick<WorkQueueOptions, 'retries' | 'clock'> {
  /** For the log and the metrics. */
  readonly name: string;
  readonly triggers: readonly Trigger[];
  /** Brings one object to its wanted state. If it throws, it is tried again with backoff. */
  readonly reconcile: (target: Target, signal: AbortSignal) => Promise<ReconcileResult>;
  /** How many objects are reconciled at once. No object is ever with two workers. */
  readonly workers?: number;
  readonly log: Logger;
  readonly metrics?: LoopMetrics;
  readonly signal: AbortSignal;
}

/** A 404 or a conflict mostly means that an informer is behind. After this many, which take about a second, it does not. */
const MAX_QUIET_FAILURES = 8;
/** With no delay at all, a reconcile that does no I/O would keep the event loop from turning, and lose the Lease. */
const MIN_REQUEUE_MS = 1;

export const keyOf = ({ metadata }: NamedObject): string => `${metadata.namespace ?? ''}/${metadata.name}`;

type Source<T> = Pick<Informer<T>, 'addHandler' | 'whenSynced'>;

/** Reconciles the objects that a change to another one affects. */
export const affectedBy = <T>(
  informer: Source<T>,
  affected: (change: Change<T>) => readonly NamedObject[],
): Trigger => ({
  whenSynced: (signal) => informer.whenSynced(signal),
  subscribe: (enqueue) => informer.addHandler((change) => affected(change).forEach((object) => enqueue(object))),
});

/** Reconciles each of an informer's objects at the start, and when it is added, changed or deleted. */
export const changesOf = <T extends NamedObject>(informer: Source<T>): Trigger =>
  affectedBy(informer, ({ before, after }) => [after ?? before].filter((object) => object !== undefined));

/**
 * Runs a controller: queues each object that a trigger names, and calls `reconcile` for it. Starts once every trigger's
 * informer has synced. Resolves when the signal has aborted and no worker is busy.
 *
 * @example
 * ```ts
 * import { changesOf, ClusterClient, inClusterConfig, namespaced, runReconcileLoop } from 'pizza-apiserver/client';
 *
 * interface ConfigMap {
 *   apiVersion: 'v1';
 *   kind: 'ConfigMap';
 *   metadata: { name?: string; namespace?: string };
 *   data?: Record<string, string>;
 * }
 *
 * const cluster = await ClusterClient.open(inClusterConfig(process.env));
 * const configMaps = namespaced<ConfigMap>(cluster, { apiVersion: 'v1', kind: 'ConfigMap', plural: 'configmaps' });
 * const informer = configMaps.informer({ labelSelector: 'app=shop', onError: console.error });
 * const log = { debug: console.debug, info: console.info, warn: console.warn, error: console.error };
 *
 * await runReconcileLoop({
 *   name: 'default-currency',
 *   triggers: [changesOf(informer)],
 *   async reconcile({ name, namespace }, signal) {
 *     const configMap = informer.get(name, namespace);
 *     if (configMap === undefined || configMap.data?.currency) return undefined;
 *     await configMaps.in(namespace).patch(name, { data: { currency: 'EUR' } }, { signal });
 *     return undefined;
 *   },
 *   log,
 *   signal: AbortSignal.timeout(60_000),
 * });
 * informer.close();
 * ```
 */
export async function runReconcileLoop(options: ReconcileLoopOptions): Promise<void> {
  const { triggers, workers = 1, retries, clock } = options;
  if (!Number.isInteger(workers) || workers < 1) throw new RangeError('workers must be a whole number from 1');
  const observer = options.metrics?.observe(options.name, workers);
  const queue = new WorkQueue({ retries, clock, onAdd: (key) => observer?.added(key) });
  const stopping = new AbortController();
  const { signal } = stopping;
  // Each worker's requests listen to it.
  setMaxListeners(0, signal);
  onAbort(signal, () => queue.close());

  const enqueue = (object: NamedObject) => queue.add(keyOf(object));
  const undo = [onAbort(options.signal, () => stopping.abort()), ...triggers.map((each) => each.subscribe(enqueue))];
  try {
    await Promise.all(triggers.map((each) => each.whenSynced(signal)));
    await Promise.all(Array.from({ length: workers }, () => work(queue, observer, { ...options, signal })));
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    stopping.abort();
    for (const step of undo) step();
    observer?.stopped();
  }
}

async function work(
  queue: WorkQueue,
  observer: LoopObserver | undefined,
  { name: controller, reconcile, log, signal }: ReconcileLoopOptions,
) {
  for await (const key of queue) {
    const [namespace = '', name = ''] = key.split('/');
    observer?.started(key);
    try {
      const delayMs = (await reconcile({ name, namespace }, signal))?.requeueAfterMs;
      if (delayMs !== undefined && (typeof delayMs !== 'number' || Number.isNaN(delayMs)))
        throw new RangeError(`requeueAfterMs must be a number, not ${String(delayMs)}`);
      queue.forget(key);
      if (delayMs !== undefined) queue.addAfter(key, Math.max(delayMs, MIN_REQUEUE_MS));
      observer?.finished(key, delayMs === undefined ? 'success' : 'requeue_after');
    } catch (err) {
      if (signal.aborted) return;
      observer?.finished(key, 'error');
      const isRoutine = (isConflict(err) || isNotFound(err)) && queue.failures(key) < MAX_QUIET_FAILURES;
      const level = isRoutine ? 'debug' : 'warn';
      log[level]({ controller, namespace, name, err, retryInMs: queue.retry(key) }, 'cannot reconcile');
    }
  }
}
