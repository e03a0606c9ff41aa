import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseStored } from '../../../machinery/codec/json-text.js';
import { notFound, serviceUnavailable } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { ObjectMeta } from '../../../machinery/meta/types.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import type { Store } from '../../storage/store.js';
import type { Snapshot, Transaction } from '../../storage/types.js';
import { inBatches } from '../in-batches.js';
import { nameIn, namespaceIn, prefixOf, setAsideKeyOf } from '../stored/keys.js';
import { parseUnpruned } from '../stored/store-codec.js';
import {
  deleteRecord,
  leftBehind,
  readRecord,
  RECORDS_PREFIX,
  writeRecord,
  type LiveNamespace,
  type NamespaceRecord,
} from './namespace-record.js';

/** The informer reports each change. A sweep finds what it cannot, such as a store that went back in time. */
const SWEEP_INTERVAL_MS = 60_000;
const RETRY_DELAY_MS = 1000;
const START_POLL_MS = 20;
/** Stands for the UID of a namespace that the store has no record of. */
const UNRECORDED = 'unrecorded';

interface Found {
  readonly key: string;
  readonly metadata: ObjectMeta;
}

/** The cluster's namespaces. */
export interface NamespaceSource {
  /** From a cache, which may be behind. */
  cached(name: string): LiveNamespace | undefined;
  /** From the cluster itself. Undefined if there is none, and 503 if the cluster cannot say. */
  lookUp(name: string, signal: AbortSignal): Promise<LiveNamespace | undefined>;
  readonly hasSynced: boolean;
  onChange(listener: (name: string) => void): void;
}

export interface GuardDependencies {
  readonly store: Store;
  /** The namespaced kinds, as they are stored. */
  readonly kinds: readonly Kind[];
  readonly namespaces: NamespaceSource;
  readonly log: Logger;
  /** False while this server must leave its store alone. */
  readonly mayWrite: () => boolean;
}

/**
 * Keeps a namespace's objects from whoever has its name next. Kubernetes empties a namespace before it goes, but not
 * of objects that it cannot see: those of an API that is not registered, or those in a backup. They are set aside.
 */
export class NamespaceGuard {
  readonly #deps: GuardDependencies;
  readonly #stop = new AbortController();
  /** The last of the jobs that wait for each namespace. */
  readonly #jobs = new Map<string, Promise<unknown>>();
  readonly #sweeping: Promise<void>;
  #hasSwept = false;

  constructor(deps: GuardDependencies) {
    this.#deps = deps;
    setMaxListeners(Infinity, this.#stop.signal);
    deps.namespaces.onChange((name) => {
      if (this.#hasSwept && deps.mayWrite()) this.#reconcile(name).catch((err: unknown) => this.#report(err));
    });
    this.#sweeping = this.#keepSweeping();
  }

  /** Until then, a list of all namespaces could show objects that are about to be set aside. */
  get hasSwept(): boolean {
    return this.#hasSwept;
  }

  /** Resolves when a request may see what the store has under this name. Nearly always it makes no promise. */
  enter(namespace: string, signal: AbortSignal): Promise<void> | undefined {
    if (!this.#jobs.has(namespace) && this.#isInOrder(namespace)) return undefined;
    return this.#deps.namespaces.lookUp(namespace, signal).then(async (live) => {
      await this.#jobs.get(namespace);
      if (live && live.uid !== readRecord(this.#deps.store, namespace)?.uid) await this.#reconcile(namespace);
    });
  }

  /** Gives the step with which a transaction that adds an object records whose it is. 404 if there is no namespace. */
  async claim(namespace: string, signal: AbortSignal): Promise<(tx: Transaction) => void> {
    await this.enter(namespace, signal);
    const { uid } = await this.#get(namespace, signal);
    const clusterUid = (await this.#get('kube-system', signal)).uid;
    return (tx) => {
      if (readRecord(tx, namespace) === undefined) writeRecord(tx, namespace, { uid, clusterUid });
    };
  }

  /** Runs a job after the earlier ones for that namespace. This server's requests for the namespace wait for it. */
  exclusively<T>(namespace: string, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const result = Promise.resolve(this.#jobs.get(namespace)).then(() => job(this.#stop.signal));
    const last = Promise.allSettled([result]).then(() => {
      if (this.#jobs.get(namespace) === last) this.#jobs.delete(namespace);
    });
    this.#jobs.set(namespace, last);
    return result;
  }

  /** How many objects are served under each name that no namespace has. */
  homeless(): { namespace: string; objects: number }[] {
    return [...this.#namesWithObjects()]
      .sort()
      .filter((namespace) => this.#deps.namespaces.cached(namespace) === undefined)
      .map((namespace) => ({ namespace, objects: this.#count(namespace) }));
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await Promise.all([this.#sweeping, ...this.#jobs.values()]);
  }

  async #keepSweeping(): Promise<void> {
    const { namespaces, mayWrite } = this.#deps;
    const { signal } = this.#stop;
    while (!signal.aborted) {
      let delayMs = this.#hasSwept ? RETRY_DELAY_MS : START_POLL_MS;
      if (namespaces.hasSynced && mayWrite()) {
        try {
          await inBatches(await this.#namesInStore(signal), (name) => this.#reconcile(name));
          this.#hasSwept = true;
          delayMs = SWEEP_INTERVAL_MS;
        } catch (err) {
          this.#report(err);
          delayMs = RETRY_DELAY_MS;
        }
      }
      await sleep(delayMs, undefined, { signal }).catch(() => undefined);
    }
  }

  async #reconcile(namespace: string): Promise<void> {
    if (this.#isInOrder(namespace)) return;
    await this.exclusively(namespace, async (signal) => {
      const { store, namespaces } = this.#deps;
      // The store is read before the cluster, so that nothing of a namespace that is created meanwhile is judged.
      await store.refresh(signal);
      const [record, snapshot] = [readRecord(store, namespace), store.snapshot()];
      const live = await namespaces.lookUp(namespace, signal);
      if (record?.uid === live?.uid) return;
      const cluster = await this.#get('kube-system', signal);
      const damaged = new Set<string>();
      const objects = () => this.#objectsIn(snapshot, namespace, damaged);
      const isLeftBehind = await leftBehind(objects(), { record, live, cluster });
      if (isLeftBehind) await this.#setAside(namespace, record, objects(), isLeftBehind);
      // One that cannot be read today may be readable tomorrow, and must then not pass for the new holder's.
      if (isLeftBehind && damaged.size > 0) return;
      // A store that is full must still be served, or nobody could make room. The next sweep tries again.
      await this.#updateRecord(namespace, record, live && { uid: live.uid, clusterUid: cluster.uid }).catch(
        (err: unknown) => this.#report(err),
      );
    });
  }

  async *#objectsIn(snapshot: Snapshot, namespace: string, damaged: Set<string>): AsyncGenerator<Found[]> {
    for (const kind of this.#deps.kinds) {
      for await (const { entries } of snapshot.scan({
        range: { prefix: prefixOf(kind, namespace) },
        signal: this.#stop.signal,
      })) {
        for (const { key, damage } of entries) if (damage) damaged.add(key);
        yield entries
          .filter(({ damage }) => !damage)
          .map(({ key, head }) => ({ key, metadata: parseStored(head.bytes).metadata }));
      }
    }
  }

  async #setAside(
    namespace: string,
    record: NamespaceRecord | undefined,
    runs: AsyncIterable<readonly Found[]>,
    isLeftBehind: (metadata: ObjectMeta) => boolean,
  ): Promise<void> {
    let objects = 0;
    for await (const run of runs) {
      const left = run.filter(({ metadata }) => isLeftBehind(metadata));
      objects += left.length;
      await inBatches(left, ({ key, metadata }) =>
        this.#unlessRecordChanged(namespace, record, (tx) => {
          const current = tx.get(key);
          const object = current && parseUnpruned(current);
          if (!object || object.metadata.uid !== metadata.uid) return;
          tx.delete(key);
          tx.put(setAsideKeyOf(key, record?.uid ?? UNRECORDED), object, 'bookkeeping');
        }),
      );
    }
    if (objects > 0) this.#deps.log.warn({ namespace, objects }, 'set aside the objects of a deleted namespace');
  }

  #updateRecord(namespace: string, old: NamespaceRecord | undefined, next: NamespaceRecord | undefined): Promise<void> {
    return this.#unlessRecordChanged(namespace, old, (tx) => {
      if (this.#deps.kinds.every((kind) => tx.count(prefixOf(kind, namespace)) === 0)) deleteRecord(tx, namespace);
      else if (next) writeRecord(tx, namespace, next);
    });
  }

  /** Another server may have done the same job first. */
  #unlessRecordChanged(namespace: string, record: NamespaceRecord | undefined, write: (tx: Transaction) => void) {
    return this.#deps.store.transact(
      (tx) => {
        if (readRecord(tx, namespace)?.uid === record?.uid) write(tx);
      },
      { signal: this.#stop.signal },
    );
  }

  /** A namespace that the cache shows as terminating may be gone by now, and its name taken again. */
  #isInOrder(namespace: string): boolean {
    const record = readRecord(this.#deps.store, namespace);
    if (record === undefined) return this.#count(namespace) === 0;
    const cached = this.#deps.namespaces.cached(namespace);
    return cached?.uid === record.uid && !cached.isTerminating;
  }

  async #get(name: string, signal: AbortSignal): Promise<LiveNamespace> {
    const cached = this.#deps.namespaces.cached(name);
    const live = cached?.isTerminating === false ? cached : await this.#deps.namespaces.lookUp(name, signal);
    if (live !== undefined) return live;
    if (name === 'kube-system') throw serviceUnavailable('the cluster has no namespace kube-system yet');
    throw notFound({ group: '', plural: 'namespaces' }, name);
  }

  #count(namespace: string): number {
    return this.#deps.kinds.reduce((sum, kind) => sum + this.#deps.store.count(prefixOf(kind, namespace)), 0);
  }

  #namesWithObjects(): Set<string> {
    const { store, kinds } = this.#deps;
    return new Set(kinds.flatMap((kind) => store.foldersIn(prefixOf(kind))).map(namespaceIn));
  }

  /** Those with a record or an object. */
  async #namesInStore(signal: AbortSignal): Promise<string[]> {
    const names = this.#namesWithObjects();
    for await (const { entries } of this.#deps.store.snapshot().scan({ range: { prefix: RECORDS_PREFIX }, signal })) {
      for (const { key } of entries) names.add(nameIn(key));
    }
    return [...names];
  }

  #report(err: unknown): void {
    if (!this.#stop.signal.aborted)
      this.#deps.log.warn({ err }, "cannot check the store against the cluster's namespaces");
  }
}
