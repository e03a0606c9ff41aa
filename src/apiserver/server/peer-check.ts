import { randomUUID } from 'node:crypto';
import { hasCode } from '../../client/api-error.js';
import { Informer } from '../../client/informer.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../cluster/follow.js';
import type { Store } from '../storage/store.js';
import { configMapsIn } from '../store-identity/record.js';

interface PeerCheckOptions {
  readonly cluster: Cluster;
  /** The ConfigMap that records the store. */
  readonly record: NamespacedName;
  readonly store: Pick<Store, 'isAvailable' | 'refresh'>;
  /** Whether this server passes its readiness checks. */
  readonly isReady: () => boolean;
}

/** In the ConfigMap's data: `ping ID` from a server that cannot use the store, or `pong ID` from one that can. */
const KEY = 'peer-check';

/** A ping and its pong are two writes to the cluster. */
const PING_INTERVAL_MS = 2000;
/** Outlasts one late pong, so that readiness does not flap. It also bounds each write. */
const PONG_LIFETIME_MS = 6000;

/**
 * Tells a server that cannot use its database whether another can. If so it should leave the Service. If not it should
 * stay, since an APIService with no endpoints breaks discovery for the whole cluster. The servers talk through the
 * cluster, as the database is out of reach, and only while one of them is failing.
 */
export class PeerCheck {
  readonly #options: PeerCheckOptions;
  readonly #informer: Informer<unknown>;
  readonly #timer: NodeJS.Timeout;
  readonly #closing = new AbortController();
  #pongAtMs = -Infinity;
  #isSending = false;
  #hadToLeave = false;

  constructor(options: PeerCheckOptions) {
    const { cluster, record } = options;
    this.#options = options;
    this.#informer = new Informer({
      client: cluster.client,
      path: configMapsIn(record.namespace),
      selectors: { fieldSelector: `metadata.name=${record.name}` },
      parse: (configMap) => configMap,
      onChange: ({ before, after }) => this.#hear(messageIn(before), messageIn(after), before !== undefined),
      // The store's guard follows the same ConfigMap, and reports the same errors.
      onError: () => undefined,
    });
    this.#timer = setInterval(() => this.#tick(), PING_INTERVAL_MS);
  }

  get shouldLeave(): boolean {
    return !this.#options.store.isAvailable && performance.now() - this.#pongAtMs < PONG_LIFETIME_MS;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#informer.close();
    this.#closing.abort();
  }

  #hear(before: string, after: string, isUpdate: boolean): void {
    const { isAvailable } = this.#options.store;
    if (isAvailable) void this.#send();
    // A pong that the first list finds may be of any age.
    else if (isUpdate && after !== before && after.startsWith('pong ')) this.#pongAtMs = performance.now();
  }

  #tick(): void {
    const { log } = this.#options.cluster;
    const { shouldLeave } = this;
    if (shouldLeave && !this.#hadToLeave) log.warn({}, 'another server can use the store; leaving the Service');
    if (!shouldLeave && this.#hadToLeave) log.info({}, 'returning to the Service');
    this.#hadToLeave = shouldLeave;
    void this.#send();
  }

  /** A ping stands until it is answered, so an outage of all servers costs one write. */
  async #send(): Promise<void> {
    const { cluster, record, store, isReady } = this.#options;
    const { isAvailable } = store;
    const configMap = this.#informer.get(record.name, record.namespace);
    const isPinged = messageIn(configMap).startsWith('ping ');
    const isDue = isAvailable ? isPinged && isReady() : !isPinged;
    if (!isDue || this.#isSending || !isRecord(configMap)) return;

    this.#isSending = true;
    try {
      // This server may have yet to notice an outage that hit them all.
      if (isAvailable) await store.refresh(this.#closing.signal);
      const data = isRecord(configMap.data) ? configMap.data : {};
      const message = `${isAvailable ? 'pong' : 'ping'} ${randomUUID()}`;
      await cluster.client.send({
        method: 'PUT',
        path: `${configMapsIn(record.namespace)}/${encodeURIComponent(record.name)}`,
        body: { ...configMap, apiVersion: 'v1', kind: 'ConfigMap', data: { ...data, [KEY]: message } },
        timeoutMs: PONG_LIFETIME_MS,
      });
    } catch (err) {
      // After a conflict, the next tick sees whether there is still something to say.
      const isExpected = hasCode(err, 409) || this.#closing.signal.aborted;
      if (!isExpected) cluster.log.warn({ err }, 'cannot tell the other servers whether this one can use the store');
    } finally {
      this.#isSending = false;
    }
  }
}

function messageIn(configMap: unknown): string {
  const message = valueAt(configMap, ['data', KEY]);
  return typeof message === 'string' ? message : '';
}
