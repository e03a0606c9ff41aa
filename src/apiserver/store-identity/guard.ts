import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../client/api-error.js';
import { Informer } from '../../client/informer.js';
import { abortable } from '../../machinery/abort.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../cluster/follow.js';
import { headOf } from '../storage/backends/backend.js';
import type { MaintainedBackend, StoreIdentity } from '../storage/backends/maintained-backend.js';
import { backendName } from '../storage/backends/storage-url.js';
import { isEmpty } from '../storage/backup/object-source.js';
import { markRefusal, writeTakeOverId } from './marker-files.js';
import { mismatch, mismatchOfHistory, sameIdentity } from './mismatch.js';
import { configMapsIn, describeStore, parseStoreRecord, readRecord, swapRecord, type StoreRecord } from './record.js';

export interface GuardOptions {
  readonly cluster: Cluster;
  readonly record: NamespacedName;
  readonly backend: MaintainedBackend;
  /** The backend's URL. */
  readonly storage: string;
  readonly nodeName: string | undefined;
  readonly program: string;
  /** Called before this backend takes another's place, whose resourceVersions clients may still hold. */
  readonly startEpoch: () => Promise<void>;
  /** As of the backend's latest commit. Bookkeeping does not count. */
  readonly holdsObjects: () => Promise<boolean>;
  readonly timing?: GuardTiming;
}

export interface GuardTiming {
  /** How often `turn` is incremented while there are writes. A copy that is younger than this passes for the original. */
  readonly intervalMs: number;
  /** How long an empty record is left to a running server, which would put its own backend back. */
  readonly claimAfterMs: number;
  /** The same for an empty backend, which has most to destroy. It outlasts an informer's longest back-off. */
  readonly emptyClaimAfterMs: number;
  readonly retryMs: number;
}

export interface StoreGuard {
  /** Why this server must not serve, and what to do about it. */
  problem(): string | undefined;
  /** Until the record names a shared backend's address, only its log shows that it holds the recorded commit. */
  needsLog(): boolean;
  /** Updates the record once more, so that no copy which lacks a write can pass for the original. */
  close(): Promise<void>;
}

const TIMING: GuardTiming = { intervalMs: 10_000, claimAfterMs: 1000, emptyClaimAfterMs: 7000, retryMs: 1000 };

/** How long a stopping server tries to record its last writes. It stops even if the cluster does not answer. */
const CLOSE_TIMEOUT_MS = 2000;

/** Keeps comparing a server's backend with the one that the cluster has recorded. See docs/storage.md. */
export const guardStore = (options: GuardOptions): StoreGuard => new Guard(options);

class Guard implements StoreGuard {
  readonly #options: GuardOptions;
  readonly #timing: GuardTiming;
  readonly #recordName: string;
  readonly #informer: Informer<unknown>;
  readonly #checking: Promise<void>;
  readonly #run = randomUUID();
  /** A take-over records this. It becomes the backend's id, which no copy of the backend then shares. */
  #takeOverId = randomUUID();
  #problem: string | undefined = "this server's store is not checked yet against the one that the cluster has recorded";
  #identity: StoreIdentity | undefined;
  #wasRefused = false;
  #wasAddressRecorded = false;
  #emptySinceMs: number | undefined;
  #lastRecorded = { commit: '', atMs: 0 };
  /** Cuts short the pause after the current check. */
  #wakeUp = new AbortController();
  #isClosed = false;

  constructor(options: GuardOptions) {
    const { cluster, record, timing = TIMING } = options;
    this.#options = options;
    this.#timing = timing;
    this.#recordName = `${record.namespace}/${record.name}`;
    this.#informer = new Informer({
      client: cluster.client,
      path: configMapsIn(record.namespace),
      selectors: { fieldSelector: `metadata.name=${record.name}` },
      parse: (configMap) => configMap,
      onChange: () => this.#onRecordChange(),
      onSync: () => this.#onRecordChange(),
      onError: (error) => this.#fail(error),
    });
    this.#checking = this.#keepChecking();
  }

  problem(): string | undefined {
    return this.#problem;
  }

  needsLog(): boolean {
    return this.#options.backend.shared && !this.#wasAddressRecorded;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#informer.close();
    this.#wakeUp.abort();
    await abortable(this.#recordLastWrites(), AbortSignal.timeout(CLOSE_TIMEOUT_MS)).catch((err: unknown) => {
      if (!hasCode(err, 409)) this.#options.cluster.log.warn({ err }, "cannot record the store's last writes");
    });
  }

  async #recordLastWrites(): Promise<void> {
    const { backend, cluster, record } = this.#options;
    if (this.#problem !== undefined) return;
    await this.#checking;
    const configMap = await readRecord(cluster.client, record);
    const [recorded, identity] = [parseStoreRecord(configMap), await backend.identity()];
    if (!recorded || (await this.#whyRefused(identity, recorded)) !== undefined) return;
    if (await this.#hasWritesSince(recorded)) await this.#record(this.#incremented(recorded.turn, identity), configMap);
  }

  get #configMap(): unknown {
    return this.#informer.get(this.#options.record.name, this.#options.record.namespace);
  }

  /** Stops serving at once: the check may be waiting for a backend that is slow. */
  #onRecordChange(): void {
    const recorded = parseStoreRecord(this.#configMap);
    if (recorded || !this.#configMap) this.#emptySinceMs = undefined;
    if (recorded && this.#identity && this.#problem === undefined) {
      const why = this.#mismatch(this.#identity, recorded);
      if (why !== undefined) this.#refuse(this.#identity, recorded, why);
    }
    this.#wakeUp.abort();
  }

  async #keepChecking(): Promise<void> {
    await this.#publishTakeOverId();
    while (!this.#isClosed) {
      this.#wakeUp = new AbortController();
      const waitMs = await this.#check().catch((error: unknown) => {
        // After a conflict, the informer brings the record that won.
        if (!hasCode(error, 409)) this.#fail(error);
        return this.#timing.retryMs;
      });
      await sleep(waitMs, undefined, { signal: this.#wakeUp.signal }).catch(() => undefined);
    }
  }

  /** Takes one step, and gives the time until the next. The server serves only once the informer has seen the record. */
  async #check(): Promise<number> {
    const { backend } = this.#options;
    if (!this.#informer.hasSynced) return this.#timing.intervalMs;
    const identity = (this.#identity = await backend.identity());
    const configMap = this.#configMap;
    const recorded = parseStoreRecord(configMap);
    if (!recorded) return this.#claimEmptyRecord(identity, configMap);
    this.#wasAddressRecorded ||= recorded.storage === this.#recordOf(identity).storage;

    if (recorded.id === this.#takeOverId) {
      await this.#options.startEpoch();
      await this.#record({ id: recorded.id, turn: 1, run: this.#run }, configMap);
      return this.#timing.intervalMs;
    }
    const why = await this.#whyRefused(identity, recorded);
    if (configMap !== this.#configMap) return 0;
    if (why !== undefined) this.#refuse(identity, recorded, why);
    else if (!sameIdentity(identity, recorded) || !(backend.shared || identity.run === this.#run)) {
      await this.#record(this.#incremented(recorded.turn, identity), configMap);
    } else {
      this.#serve(identity);
      if (await this.#isUpdateDue(recorded)) await this.#record(this.#incremented(recorded.turn, identity), configMap);
    }
    return this.#timing.intervalMs;
  }

  /** A server that was serving goes on, and puts its backend back. No other can serve without changing the record. */
  async #claimEmptyRecord(identity: StoreIdentity, configMap: unknown): Promise<number> {
    const { backend, cluster } = this.#options;
    const { intervalMs, claimAfterMs, emptyClaimAfterMs } = this.#timing;
    if (configMap === undefined) {
      const missing = `the ConfigMap ${this.#recordName}, which records the store, is missing; create it, empty`;
      if (this.#problem === undefined) cluster.log.warn({ problem: missing }, 'the record of the store is gone');
      else this.#report(missing);
      return intervalMs;
    }
    if (this.#wasRefused) {
      this.#report(`${this.#recordName} recorded another store, and has been emptied. ${this.#cure()}`);
      return intervalMs;
    }
    if (this.#problem !== undefined) {
      const sinceMs = (this.#emptySinceMs ??= performance.now());
      const leftMs = sinceMs + ((await isEmpty(backend)) ? emptyClaimAfterMs : claimAfterMs) - performance.now();
      if (leftMs > 0) return leftMs;
      await this.#options.startEpoch();
    }
    await this.#record(identity.run === this.#run ? identity : this.#incremented(identity.turn, identity), configMap);
    return intervalMs;
  }

  /** Moves `turn` past the given one, but not on a shared backend, whose other servers would look like old copies. */
  #incremented(turn: number, identity: StoreIdentity): StoreIdentity {
    if (this.#options.backend.shared) return identity;
    return { id: identity.id, turn: Math.max(identity.turn, turn + 1), run: this.#run };
  }

  async #isUpdateDue(recorded: StoreRecord): Promise<boolean> {
    return performance.now() - this.#lastRecorded.atMs >= this.#timing.intervalMs / 2 && this.#hasWritesSince(recorded);
  }

  async #hasWritesSince(recorded: StoreRecord): Promise<boolean> {
    const { backend } = this.#options;
    return (await headOf(backend)).commit !== (backend.shared ? recorded : this.#lastRecorded).commit;
  }

  /** The backend goes first, so that a crash in between never leaves it behind its own record. */
  async #record(identity: StoreIdentity, configMap: unknown): Promise<void> {
    const { backend, cluster, record: name } = this.#options;
    const head = await headOf(backend);
    if (this.#isClosed && this.#problem !== undefined) return;
    if (!this.#identity || !sameIdentity(identity, this.#identity)) await backend.setIdentity(identity);
    this.#identity = identity;
    if (identity.id === this.#takeOverId) {
      this.#takeOverId = randomUUID();
      await this.#publishTakeOverId();
    }
    const history = backend.shared ? { ...head, holdsObjects: await this.#options.holdsObjects() } : {};
    await swapRecord(cluster.client, { name, configMap }, { ...this.#recordOf(identity), ...history });
    this.#lastRecorded = { commit: head.commit, atMs: performance.now() };
  }

  #recordOf(identity: StoreIdentity): StoreRecord {
    const { backend, storage, nodeName } = this.#options;
    const name = storage === 'memory:' ? storage : backendName(storage);
    return { ...identity, storage: name, node: backend.shared ? undefined : nodeName };
  }

  #mismatch(identity: StoreIdentity, recorded: StoreRecord): string | undefined {
    return mismatch({ identity, shared: this.#options.backend.shared, node: this.#recordOf(identity).node }, recorded);
  }

  async #whyRefused(identity: StoreIdentity, recorded: StoreRecord): Promise<string | undefined> {
    const own = { backend: this.#options.backend, identity, storage: this.#recordOf(identity).storage };
    return this.#mismatch(identity, recorded) ?? mismatchOfHistory(own, recorded);
  }

  #refuse(identity: StoreIdentity, recorded: StoreRecord, why: string): void {
    this.#setRefused(true);
    const served = `this cluster is served from ${describeStore(recorded)}`;
    this.#report(`${served}, and this server's ${describeStore(this.#recordOf(identity))} ${why}. ${this.#cure()}`);
  }

  #cure(): string {
    const command = `${this.#options.program} store take-over --store-record ${this.#recordName}`;
    return (
      'Run the server on the recorded store; servers on several nodes need PostgreSQL. ' +
      `To give that store up for this one, run: ${command} --identity ${this.#takeOverId}`
    );
  }

  #serve(identity: StoreIdentity): void {
    if (this.#problem === undefined) return;
    this.#problem = undefined;
    this.#setRefused(false);
    this.#options.cluster.log.info({ store: describeStore(this.#recordOf(identity)) }, 'serving the recorded store');
  }

  #setRefused(isRefused: boolean): void {
    this.#wasRefused = isRefused;
    try {
      markRefusal(this.#options.storage, isRefused);
    } catch (err) {
      this.#options.cluster.log.warn({ err }, 'cannot note in the directory whether this store is served');
    }
  }

  #report(problem: string): void {
    if (problem !== this.#problem) this.#options.cluster.log.error({ problem }, 'refusing to serve from this store');
    this.#problem = problem;
  }

  /** A verdict stands until there is another. */
  #fail(err: unknown): void {
    if (this.#isClosed) return;
    this.#options.cluster.log.warn({ err }, 'cannot check the store against its record; retrying');
    if (this.#problem === undefined || this.#wasRefused) return;
    const cure = hasCode(err, 403) ? '; grant the server get, list, watch and update on that ConfigMap' : '';
    this.#problem = `this server's store is not checked yet against ${this.#recordName}: ${messageOf(err)}${cure}`;
  }

  async #publishTakeOverId(): Promise<void> {
    await writeTakeOverId(this.#options.storage, this.#takeOverId).catch((err: unknown) => {
      this.#options.cluster.log.warn({ err }, 'cannot leave the identity for "store take-over" in the directory');
    });
  }
}
