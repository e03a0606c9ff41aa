import { once } from 'node:events';
import { stringAt } from '../../../client/fields.js';
import type { Informer } from '../../../client/informer.js';
import { untilAborted } from '../../../machinery/abort.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import { matchesLabels } from '../../../machinery/selectors/label-selector.js';
import { follow, type Cluster } from '../../cluster/follow.js';
import { toCel } from '../cel/values.js';
import { discover } from './discover.js';
import type { ParamKind, ParamRef } from './policy.js';

/** As long as kube-apiserver keeps a write waiting for a new policy's params. */
const SYNC_WAIT_MS = 1000;
/** A param's CRD is often applied together with its policy. */
const DISCOVERY_BACKOFF = { firstDelayMs: 200, factor: 2, maxDelayMs: 10_000 };

interface Param {
  readonly namespace: string;
  readonly labels: Readonly<Record<string, string>>;
  /** As CEL sees it. */
  readonly value: unknown;
}

/** The objects of one param kind, followed from its construction until `close()`. */
export class ParamSource {
  readonly #kind: ParamKind;
  readonly #closing = new AbortController();
  readonly #events = new EventTarget();
  readonly #synced = once(this.#events, 'sync');
  #source: { informer: Informer<Param>; namespaced: boolean } | undefined;

  constructor(cluster: Cluster, kind: ParamKind) {
    this.#kind = kind;
    void this.#start(cluster);
  }

  /** The values of `params` for a write in this namespace. Throws if the binding cannot be used. */
  async select(ref: ParamRef, writeNamespace: string): Promise<unknown[]> {
    const { informer, namespaced } = await this.#syncedSource();
    if (!namespaced && ref.namespace) {
      throw new Error('paramRef.namespace must not be provided for a cluster-scoped `paramKind`');
    }
    const namespace = namespaced ? ref.namespace || writeNamespace : '';
    if (namespaced && !namespace) {
      throw new Error('cannot use namespaced paramRef in policy binding that matches cluster-scoped resources');
    }
    const found = ref.name
      ? [informer.get(ref.name, namespace)].filter((param) => param !== undefined)
      : informer.values().filter((param) => param.namespace === namespace && matchesLabels(ref.selector, param.labels));
    if (found.length === 0 && ref.isRequired) {
      throw new Error('no params found for policy binding with `Deny` parameterNotFoundAction');
    }
    return found.map(({ value }) => value);
  }

  close(): void {
    this.#closing.abort();
    this.#source?.informer.close();
  }

  async #start(cluster: Cluster): Promise<void> {
    const { kind, apiVersion } = this.#kind;
    const { signal } = this.#closing;
    const resource = await discover(cluster, { kind, apiVersions: [apiVersion], backoff: DISCOVERY_BACKOFF, signal });
    if (!resource || signal.aborted) return;
    const informer = follow(cluster, resource, {
      parse: (object) => parseParam(object, this.#kind),
      onSync: () => this.#events.dispatchEvent(new Event('sync')),
    });
    this.#source = { informer, namespaced: resource.namespaced };
  }

  async #syncedSource(): Promise<{ informer: Informer<Param>; namespaced: boolean }> {
    if (!this.#source?.informer.hasSynced) {
      await untilAborted(this.#synced, AbortSignal.timeout(SYNC_WAIT_MS));
    }
    if (this.#source?.informer.hasSynced) return this.#source;
    const problem = this.#source ? 'not yet synced to use for admission' : 'not known';
    throw new Error(`paramKind kind \`${this.#kind.apiVersion}, Kind=${this.#kind.kind}\` ${problem}`);
  }
}

function parseParam(object: unknown, kind: ParamKind): Param {
  const labels = valueAt(object, ['metadata', 'labels']);
  const keys = Object.keys(isRecord(labels) ? labels : {});
  return {
    namespace: stringAt(object, 'metadata', 'namespace'),
    labels: Object.fromEntries(keys.map((key) => [key, stringAt(labels, key)])),
    // The items of a built-in kind's list do not say what they are.
    value: toCel({ ...kind, ...(isRecord(object) && object) }),
  };
}
