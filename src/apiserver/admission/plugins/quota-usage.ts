import { setMaxListeners } from 'node:events';
import { hasCode } from '../../../client/api-error.js';
import { WorkQueue } from '../../../client/controller/work-queue.js';
import { abortable, deadline, untilAborted } from '../../../machinery/abort.js';
import { StatusError } from '../../../machinery/errors/status.js';
import { parseQuantity } from '../../../machinery/quantity.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Cluster } from '../../cluster/follow.js';
import type { Quota, Quotas } from './quotas.js';

/** How long changes gather, so that a busy namespace costs one write a second for each quota. */
const DELAY_MS = 1000;
/** The quotas whose `status.used` is being brought up to date at once. */
const MAX_QUOTAS_AT_ONCE = 4;
/** For counting one quota's objects and writing its `status.used`. After a failure it is tried again. */
const USAGE_TIMEOUT_MS = 30_000;
/** How long a stopping server goes on writing the quotas that its last requests changed. */
const MAX_FLUSH_MS = 2000;
const RETRIES = { baseDelayMs: DELAY_MS, maxDelayMs: 30_000 };
const CURE =
  "kubectl create clusterrole NAME --verb=patch --resource=resourcequotas/status, and bind it to the server's account";

export interface QuotaUsageOptions {
  readonly cluster: Cluster;
  readonly quotas: Quotas;
  /** Undefined for a kind whose objects cannot be counted. Rejects with 503 if they cannot be counted now. */
  readonly count: (kind: Kind, namespace: string, signal: AbortSignal) => Promise<number | undefined>;
  readonly delayMs?: number;
}

/**
 * Keeps each quota's `status.used` true. kube-controller-manager recounts after a deletion and every five minutes, and
 * leaves creates to the server that admits them.
 *
 * Any change of a figure, even this server's own, brings another count. So a write that was already stale when it
 * landed is put right, and needs no precondition.
 */
export class QuotaUsage {
  readonly #options: QuotaUsageOptions;
  readonly #queue = new WorkQueue({ retries: RETRIES });
  /** The keys that wait out their delay. */
  readonly #gathering = new Set<string>();
  readonly #closing = new AbortController();
  readonly #workers: Promise<void>[];
  #hasNamedCure = false;
  #isClosing = false;

  constructor(options: QuotaUsageOptions) {
    this.#options = options;
    setMaxListeners(0, this.#closing.signal);
    options.quotas.onFigures((quota) => this.#schedule(quota));
    this.#workers = Array.from({ length: MAX_QUOTAS_AT_ONCE }, () => this.#work());
  }

  /** Objects may have come or gone in this namespace. */
  recount(namespace: string): void {
    for (const quota of this.#options.quotas.in(namespace)) this.#schedule(quota);
  }

  /** What is still unwritten afterwards is found when the next server starts. */
  async close(): Promise<void> {
    this.#isClosing = true;
    this.#queue.close();
    const flush = async (worker: Promise<void>) => {
      await worker;
      for (const key of this.#gathering) if (!this.#closing.signal.aborted) await this.#attempt(key);
    };
    const flushed = Promise.all(this.#workers.map(flush));
    await untilAborted(flushed, AbortSignal.timeout(MAX_FLUSH_MS));
    this.#closing.abort(new Error('the server is shutting down'));
    await flushed;
  }

  #schedule({ namespace, name }: Quota): void {
    if (this.#isClosing) return;
    const key = `${namespace}/${name}`;
    this.#gathering.add(key);
    this.#queue.addAfter(key, this.#options.delayMs ?? DELAY_MS);
  }

  async #work(): Promise<void> {
    for await (const key of this.#queue) await this.#attempt(key);
  }

  async #attempt(key: string): Promise<void> {
    this.#gathering.delete(key);
    const [namespace = '', name = ''] = key.split('/');
    const quota = this.#options.quotas.get(namespace, name);
    const limit = deadline(this.#closing.signal, USAGE_TIMEOUT_MS);
    try {
      if (quota) await abortable(this.#update(quota, limit.signal), limit.signal);
      this.#queue.forget(key);
    } catch (error) {
      this.#report(key, error);
      this.#queue.retry(key);
    } finally {
      limit.end();
    }
  }

  async #update({ namespace, name, counts }: Quota, signal: AbortSignal): Promise<void> {
    const used: Record<string, string> = {};
    for (const { key, kind, used: shown } of counts) {
      const count = await this.#options.count(kind, namespace, signal);
      if (count !== undefined && !parseQuantity(shown)?.eq(count)) used[key] = String(count);
    }
    if (Object.keys(used).length === 0) return;
    const path = `/api/v1/namespaces/${namespace}/resourcequotas/${name}/status`;
    const body = { status: { used } };
    await this.#options.cluster.client.send({ method: 'PATCH', path, body, timeoutMs: Infinity, signal });
    this.#hasNamedCure = false;
  }

  #report(quota: string, err: unknown): void {
    const { log } = this.#options.cluster;
    // A store that cannot be used, as at start-up, is reported by others.
    if (this.#closing.signal.aborted || hasCode(err, 404) || (err instanceof StatusError && err.code === 503)) return;
    if (hasCode(err, 403)) {
      if (!this.#hasNamedCure) log.error({ cure: CURE }, "this server may not write a quota's status");
      this.#hasNamedCure = true;
    } else if (this.#queue.failures(quota) === 0) log.warn({ err, quota }, "cannot update a quota's status; retrying");
  }
}
