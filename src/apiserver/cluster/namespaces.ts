import { hasCode } from '../../client/api-error.js';
import { stringAt } from '../../client/fields.js';
import type { Informer } from '../../client/informer.js';
import { messageOf } from '../machinery/errors/message-of.js';
import { notFound, serviceUnavailable } from '../machinery/errors/status.js';
import { isRecord } from '../machinery/json.js';
import { checkDnsLabel } from '../machinery/validation/names.js';
import { follow, pathOf, type Cluster } from './follow.js';

const NAMESPACES = { group: '', version: 'v1', plural: 'namespaces' };
const LOOK_UP_TIMEOUT_MS = 10_000;

export interface Namespace {
  readonly isTerminating: boolean;
  readonly labels: Readonly<Record<string, string>>;
  /** The whole object, less its managedFields. */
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
    if (cached?.isTerminating === false) return cached;
    // Nothing but a name goes into the path.
    if (checkDnsLabel(name).length > 0) throw notFound(NAMESPACES, name);
    try {
      const path = `${pathOf(NAMESPACES)}/${name}`;
      return parseNamespace(
        await this.#cluster.client.send({ method: 'GET', path, timeoutMs: LOOK_UP_TIMEOUT_MS, signal }),
      );
    } catch (error) {
      if (hasCode(error, 404)) throw notFound(NAMESPACES, name);
      throw serviceUnavailable(`cannot look up the namespace ${name}: ${messageOf(error)}`, { cause: error });
    }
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
    isTerminating: stringAt(object, 'status', 'phase') === 'Terminating',
    labels: Object.fromEntries(keys.map((key) => [key, stringAt(metadata, 'labels', key)])),
    object: { ...object, metadata },
  };
}
