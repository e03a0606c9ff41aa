import { randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Logger } from '../../machinery/logger.js';
import { toTime } from '../../machinery/meta/scalars.js';
import type { ObjectMeta } from '../../machinery/meta/types.js';
import { ApiError, hasCode } from '../api-error.js';
import type { ClusterClient } from '../cluster-client.js';
import { systemClock, waitAtMost, type Clock } from './clock.js';
import { WorkQueue } from './work-queue.js';

export interface EventRecorderOptions {
  readonly client: Pick<ClusterClient, 'send'>;
  /** Shown as the Event's source. */
  readonly component: string;
  readonly log: Logger;
  readonly clock?: Clock;
}

/** An object as the server sent it. */
export interface EventSubject {
  readonly apiVersion?: string;
  readonly kind?: string;
  readonly metadata?: ObjectMeta;
}

export interface Occurrence {
  readonly type: 'Normal' | 'Warning';
  /** One CamelCase word. */
  readonly reason: string;
  readonly message: string;
}

/** One Event object, and the occurrences that it counts. */
interface Series {
  readonly name: string;
  readonly namespace: string;
  readonly fixed: object;
  latest: { readonly message: string; readonly count: number; readonly lastTimestamp: string };
  isStored: boolean;
}

/** The next three are client-go's. Past this many unsent Events, new ones are dropped. */
const MAX_UNSENT = 1000;
/** Pairs of object and reason whose repeats are recognized. */
const MAX_REMEMBERED = 4096;
/** Further messages for one object and reason share one Event. */
const MAX_MESSAGES = 10;
/** The limit of `events.k8s.io`. */
const MAX_MESSAGE_LENGTH = 1024;
/** With the suffix, a name's 253 characters. */
const MAX_NAME_PREFIX = 236;
/** Together, about two minutes of trying. */
const MAX_RETRIES = 12;
const RETRY_LIMITS = { baseDelayMs: 250, maxDelayMs: 15_000 };
const REQUEST_TIMEOUT_MS = 10_000;
const FLUSH_MS = 2000;

/**
 * Writes Events in the background, for `kubectl describe` to show. It never fails or delays the work that it reports.
 *
 * @example
 * ```ts
 * import { ClusterClient, EventRecorder, inClusterConfig } from 'pizza-apiserver/client';
 *
 * const cluster = await ClusterClient.open(inClusterConfig(process.env));
 * const log = { debug: console.debug, info: console.info, warn: console.warn, error: console.error };
 * const events = new EventRecorder({ client: cluster, component: 'shop-controller', log });
 * const subject = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'shop', name: 'settings' } };
 * events.record(subject, { type: 'Warning', reason: 'NoCurrency', message: 'The settings name no currency' });
 * await events.close();
 * ```
 */
export class EventRecorder {
  readonly #options: EventRecorderOptions;
  readonly #clock: Clock;
  readonly #queue: WorkQueue;
  readonly #recent = new LRUCache<string, Map<string | undefined, Series>>({ max: MAX_REMEMBERED });
  readonly #unsent = new Map<string, Series>();
  readonly #closing = new AbortController();
  #dropped = 0;
  #onFlushed: (() => void) | undefined;

  constructor(options: EventRecorderOptions) {
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#queue = new WorkQueue({ retries: RETRY_LIMITS, clock: this.#clock });
    void this.#sendAll();
  }

  /** A repeat raises the count of the Event that is there. */
  record(subject: EventSubject, { type, reason, message: wholeMessage }: Occurrence): void {
    const message = wholeMessage.slice(0, MAX_MESSAGE_LENGTH);
    const { apiVersion, kind, metadata: { namespace, name, uid } = {} } = subject;
    const about = { involvedObject: { apiVersion, kind, namespace, name, uid }, type, reason };
    const key = JSON.stringify(about);
    const similar = this.#recent.get(key) ?? new Map<string | undefined, Series>();
    const isCombined = similar.size >= MAX_MESSAGES && !similar.has(message);
    const slot = isCombined ? undefined : message;
    const series = similar.get(slot) ?? this.#newSeries(subject, about);
    this.#recent.set(key, similar.set(slot, series));
    series.latest = {
      message: isCombined ? `(combined from similar events): ${message}`.slice(0, MAX_MESSAGE_LENGTH) : message,
      count: series.latest.count + 1,
      lastTimestamp: toTime(this.#clock.date()),
    };
    if (this.#unsent.size >= MAX_UNSENT && !this.#unsent.has(series.name)) this.#dropped++;
    else {
      this.#unsent.set(series.name, series);
      this.#queue.add(series.name);
    }
  }

  /** Gives what is unsent two seconds. */
  async close(): Promise<void> {
    if (this.#unsent.size > 0) {
      await waitAtMost(this.#clock, FLUSH_MS, new Promise<void>((resolve) => (this.#onFlushed = resolve)));
    }
    this.#queue.close();
    this.#closing.abort();
  }

  #newSeries({ metadata }: EventSubject, about: object): Series {
    const { component } = this.#options;
    const prefix = (metadata?.name ?? '').slice(0, MAX_NAME_PREFIX).replace(/[.-]+$/, '');
    const now = toTime(this.#clock.date());
    return {
      name: `${prefix}.${randomBytes(8).toString('hex')}`,
      namespace: metadata?.namespace || 'default',
      fixed: { ...about, source: { component }, reportingComponent: component, firstTimestamp: now },
      latest: { message: '', count: 0, lastTimestamp: now },
      isStored: false,
    };
  }

  async #sendAll(): Promise<void> {
    for await (const name of this.#queue) {
      const series = this.#unsent.get(name);
      if (series !== undefined) await this.#trySending(series);
      if (this.#unsent.size > 0) continue;
      if (this.#dropped > 0) this.#options.log.warn({ count: this.#dropped }, 'dropped events that came too fast');
      this.#dropped = 0;
      this.#onFlushed?.();
    }
  }

  async #trySending(series: Series): Promise<void> {
    const { name, latest } = series;
    try {
      await this.#send(series);
    } catch (err) {
      const isRefused = err instanceof ApiError && err.code < 500 && ![401, 429].includes(err.code);
      if (!isRefused && this.#queue.failures(name) < MAX_RETRIES) return void this.#queue.retry(name);
      this.#options.log.warn({ err, event: `${series.namespace}/${name}` }, 'cannot record an event');
    }
    this.#queue.forget(name);
    if (series.latest === latest) this.#unsent.delete(name);
  }

  async #send(series: Series): Promise<void> {
    const { name, namespace, fixed, latest } = series;
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/events`;
    const { client } = this.#options;
    const limits = { timeoutMs: REQUEST_TIMEOUT_MS, signal: this.#closing.signal };
    const body = { apiVersion: 'v1', kind: 'Event', metadata: { name, namespace }, ...fixed, ...latest };
    const create = () => client.send({ method: 'POST', path, body, ...limits });
    const update = () =>
      client.send({ method: 'PATCH', path: `${path}/${encodeURIComponent(name)}`, body: latest, ...limits });
    try {
      await (series.isStored ? update() : create());
    } catch (error) {
      // Events expire, and a create may have succeeded without our hearing of it.
      if (!hasCode(error, series.isStored ? 404 : 409)) throw error;
      await (series.isStored ? create() : update());
    }
    series.isStored = true;
  }
}
