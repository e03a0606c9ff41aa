import { hasCode } from '../../client/api-error.js';
import { stringAt } from '../../client/fields.js';
import type { Informer } from '../../client/informer.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { notFound, serviceUnavailable } from '../../machinery/errors/status.js';
import { isRecord } from '../../machinery/json.js';
import { checkDnsLabel } from '../../machinery/validation/names.js';
import { follow, pathOf, type Cluster } from './follow.js';
import { ifThrottled } from './throttled.js';

const NAMESPACES = { group: '', version: 'v1', plural: 'namespaces' };
/** How long to wait when a namespace is read straight from the cluster. */
const LOOK_UP_TIMEOUT_MS = 10_000;

export interface Namespace {
  readonly uid: string;
  readonly createdMs: number;
  readonly isTerminating: boolean;
  readonly labels: Readonly<Record<string, string>>;
  /** As kube-apiserver's own informer has it: without apiVersion, kind and managedFields. */
  readonly object: Readonly<Record<string, unknown>>;
}

/** The cluster's namespaces, from an informer wherever that is safe. */
export class Namespaces {
  readonly #cluster: Cluster;
  readonly #informer: Informer<Namespace>;

  constructor(cluster: Cluster) {
    this.#cluster = cluster;
    this.#informer = follow(cluster, NAMESPACES, { parse: parseNamespace });
  }

  get hasSynced(): boolean {
    return this.#informer.hasSynced;
  }

  /**
   * Throws 404 if there is no such namespace, and 503 if the cluster cannot say. The informer may be behind, so bad news
   * comes from the cluster itself: a namespace created, or created again, a moment ago counts.
   */
  async get(name: string, signal: AbortSignal): Promise<Namespace> {
    const cached = this.#informer.get(name);
    const namespace = cached?.isTerminating === false ? cached : await this.lookUp(name, signal);
    if (namespace === undefined) throw notFound(NAMESPACES, name);
    return namespace;
  }

  cached(name: string): Namespace | undefined {
    return this.#informer.get(name);
  }

  /** Asks the cluster itself. Throws 429 if it stays too busy, and 503 if it cannot say. */
  async lookUp(name: string, signal: AbortSignal): Promise<Namespace | undefined> {
    // Nothing but a name goes into the path.
    if (checkDnsLabel(name).length > 0) return undefined;
    try {
      const path = `${pathOf(NAMESPACES)}/${name}`;
      return parseNamespace(
        await this.#cluster.client.send({ method: 'GET', path, timeoutMs: LOOK_UP_TIMEOUT_MS, signal }),
      );
    } catch (error) {
      if (hasCode(error, 404)) return undefined;
      throw (
        ifThrottled(error) ??
        serviceUnavailable(`cannot look up the namespace ${name}: ${messageOf(error)}`, { cause: error })
      );
    }
  }

  onChange(listener: (name: string) => void): void {
    this.#informer.addHandler(({ before, after }) => listener(stringAt((after ?? before)?.object, 'metadata', 'name')));
  }

  close(): void {
    this.#informer.close();
  }
}

function parseNamespace(object: unknown): Namespace {
  if (!isRecord(object) || !isRecord(object.metadata)) throw new Error('it is not a Namespace');
  const { managedFields, ...metadata } = object.metadata;
  const keys = Object.keys(isRecord(metadata.labels) ? metadata.labels : {});
  return {
    uid: stringAt(metadata, 'uid'),
    createdMs: Date.parse(stringAt(metadata, 'creationTimestamp')),
    isTerminating: stringAt(object, 'status', 'phase') === 'Terminating',
    labels: Object.fromEntries(keys.map((key) => [key, stringAt(metadata, 'labels', key)])),
    object: { metadata, spec: object.spec, status: object.status },
  };
}
