import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../client/api-error.js';
import { Informer } from '../../client/informer.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { NamespacedName } from '../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../cluster/follow.js';
import { sameIdentity, type MaintainedBackend, type StoreIdentity } from '../storage/backends/maintained-backend.js';
import { storeName } from '../storage/backends/storage-url.js';
import { headOf } from '../storage/backup/check-log.js';
import { isEmpty } from '../storage/backup/object-source.js';
import { markRefusal, writeOffer } from './marker-files.js';
import { mismatch, mismatchOfHistory } from './mismatch.js';
import { configMapsIn, describeStore, parseStoreRecord, readRecord, swapRecord, type StoreRecord } from './record.js';

export interface GuardOptions {
  readonly cluster: Cluster;
  readonly record: NamespacedName;
  readonly backend: MaintainedBackend;
  /** The backend's URL. */
  readonly storage: string;
  readonly nodeName: string | undefined;
  readonly program: string;
  /** Called before this store takes another's place, whose resourceVersions clients may still hold. */
  readonly startEpoch: () => Promise<void>;
  /** As of the store's latest commit. Bookkeeping does not count. */
  readonly holdsObjects: () => Promise<boolean>;
  readonly timing?: GuardTiming;
}

export interface GuardTiming {
  /** How often a store that was written to takes a turn, and so how young a copy must be to pass for it. */
  readonly turnMs: number;
  /** How long an empty record is left to a running server, which would put its own store back. */
  readonly claimAfterMs: number;
  /** The same for an empty store, which has most to destroy. It outlasts an informer's longest back-off. */
  readonly emptyClaimAfterMs: number;
  readonly retryMs: number;
}

export interface StoreGuard {
  /** Why this server must not serve, and what to do about it. */
  problem(): string | undefined;
  /** Takes a last turn, so that no copy which lacks a write can pass for the store. */
  close(): Promise<void>;
}

const TIMING: GuardTiming = { turnMs: 10_000, claimAfterMs: 1000, emptyClaimAfterMs: 7000, retryMs: 1000 };

/** A server stops all the same when the cluster does not answer. */
const LAST_TURN_TIMEOUT_MS = 2000;

/** Keeps comparing a server's store with the one that the cluster has recorded. See docs/store-identity.md. */
export const guardStore = (options: GuardOptions): StoreGuard => new Guard(options);

class Guard implements StoreGuard {
  readonly #options: GuardOptions;
  readonly #timing: GuardTiming;
  readonly #recordName: string;
  readonly #informer: Informer<unknown>;
  readonly #checking: Promise<void>;
  readonly #run = randomUUID();
  /** A take-over records this. It becomes the store's id, which no copy of the store then shares. */
  #offer = randomUUID();
  #problem: string | undefined = "this server's store is not checked yet against the one that the cluster has recorded";
  #identity: StoreIdentity | undefined;
  #wasRefused = false;
  #emptySinceMs: number | undefined;
  #lastTurn = { commit: '', atMs: 0 };
  #wake = (): void => undefined;
  #hasNews = false;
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
      onChange: () => this.#notice(),
      onSync: () => this.#notice(),
      onError: (error) => this.#fail(error),
    });
    this.#checking = this.#keepChecking();
  }

  problem(): string | undefined {
    return this.#problem;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#informer.close();
    this.#wake();
    const lastTurn = this.#takeLastTurn().catch((err: unknown) => {
      if (!hasCode(err, 409)) this.#options.cluster.log.warn({ err }, "cannot record the store's last writes");
    });
    await Promise.race([lastTurn, sleep(LAST_TURN_TIMEOUT_MS, undefined, { ref: false })]);
  }

  async #takeLastTurn(): Promise<void> {
    const { backend, cluster, record } = this.#options;
    if (this.#problem !== undefined) return;
    await this.#checking;
    const configMap = await readRecord(cluster.client, record);
    const [recorded, identity] = [parseStoreRecord(configMap), await backend.identity()];
    if (!recorded || (await this.#whyRefused(identity, recorded)) !== undefined) return;
    if (await this.#hasWritesSince(recorded)) await this.#record(this.#turnAfter(recorded.turn, identity), configMap);
  }

  get #configMap(): unknown {
    return this.#informer.get(this.#options.record.name, this.#options.record.namespace);
  }

  /** Stops serving at once: the check may be waiting for a backend that is slow. */
  #notice(): void {
    const recorded = parseStoreRecord(this.#configMap);
    if (recorded || !this.#configMap) this.#emptySinceMs = undefined;
    if (recorded && this.#identity && this.#problem === undefined) {
      const why = this.#mismatch(this.#identity, recorded);
      if (why !== undefined) this.#refuse(this.#identity, recorded, why);
    }
    this.#hasNews = true;
    this.#wake();
  }

  async #keepChecking(): Promise<void> {
    await this.#publishOffer();
    while (!this.#isClosed) {
      this.#hasNews = false;
      const waitMs = await this.#check().catch((error: unknown) => {
        // After a conflict, the informer brings the record that won.
        if (!hasCode(error, 409)) this.#fail(error);
        return this.#timing.retryMs;
      });
      await this.#pause(waitMs);
    }
  }

  #pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, this.#hasNews || this.#isClosed ? 0 : ms);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Takes one step, and gives the time until the next. Only the informer's word makes the server serve. */
  async #check(): Promise<number> {
    const { backend } = this.#options;
    if (!this.#informer.hasSynced) return this.#timing.turnMs;
    const identity = (this.#identity = await backend.identity());
    const configMap = this.#configMap;
    const recorded = parseStoreRecord(configMap);
    if (!recorded) return this.#fillRecord(identity, configMap);

    if (recorded.id === this.#offer) {
      await this.#options.startEpoch();
      await this.#record({ id: recorded.id, turn: 1, run: this.#run }, configMap);
      return this.#timing.turnMs;
    }
    const why = await this.#whyRefused(identity, recorded);
    if (configMap !== this.#configMap) return 0;
    if (why !== undefined) this.#refuse(identity, recorded, why);
    else if (!sameIdentity(identity, recorded) || !(backend.shared || identity.run === this.#run)) {
      await this.#record(this.#turnAfter(recorded.turn, identity), configMap);
    } else {
      this.#serve(identity);
      if (await this.#isTurnDue(recorded)) await this.#record(this.#turnAfter(recorded.turn, identity), configMap);
    }
    return this.#timing.turnMs;
  }

  /** A server that was serving goes on, and puts its store back. No other can serve without changing the record. */
  async #fillRecord(identity: StoreIdentity, configMap: unknown): Promise<number> {
    const { backend, cluster } = this.#options;
    const { turnMs, claimAfterMs, emptyClaimAfterMs } = this.#timing;
    if (configMap === undefined) {
      const missing = `the ConfigMap ${this.#recordName}, which records the store, is missing; create it, empty`;
      if (this.#problem === undefined) cluster.log.warn({ problem: missing }, 'the record of the store is gone');
      else this.#report(missing);
      return turnMs;
    }
    if (this.#wasRefused) {
      this.#report(`${this.#recordName} recorded another store, and has been emptied. ${this.#cure()}`);
      return turnMs;
    }
    if (this.#problem !== undefined) {
      const sinceMs = (this.#emptySinceMs ??= performance.now());
      const leftMs = sinceMs + ((await isEmpty(backend)) ? emptyClaimAfterMs : claimAfterMs) - performance.now();
      if (leftMs > 0) return leftMs;
      await this.#options.startEpoch();
    }
    await this.#record(identity.run === this.#run ? identity : this.#turnAfter(identity.turn, identity), configMap);
    return turnMs;
  }

  /** Servers that share a store record only its head, since counting would leave the others behind. */
  #turnAfter(turn: number, identity: StoreIdentity): StoreIdentity {
    if (this.#options.backend.shared) return identity;
    return { id: identity.id, turn: Math.max(identity.turn, turn + 1), run: this.#run };
  }

  async #isTurnDue(recorded: StoreRecord): Promise<boolean> {
    return performance.now() - this.#lastTurn.atMs >= this.#timing.turnMs / 2 && this.#hasWritesSince(recorded);
  }

  async #hasWritesSince(recorded: StoreRecord): Promise<boolean> {
    const { backend } = this.#options;
    return (await headOf(backend)).commit !== (backend.shared ? recorded : this.#lastTurn).commit;
  }

  /** The store goes first, so that a crash in between never leaves it behind its own record. */
  async #record(identity: StoreIdentity, configMap: unknown): Promise<void> {
    const { backend, cluster, record: name } = this.#options;
    const head = await headOf(backend);
    if (this.#isClosed && this.#problem !== undefined) return;
    if (!this.#identity || !sameIdentity(identity, this.#identity)) await backend.setIdentity(identity);
    this.#identity = identity;
    if (identity.id === this.#offer) {
      this.#offer = randomUUID();
      await this.#publishOffer();
    }
    const history = backend.shared ? { ...head, holdsObjects: await this.#options.holdsObjects() } : {};
    await swapRecord(cluster.client, { name, configMap }, { ...this.#recordOf(identity), ...history });
    this.#lastTurn = { commit: head.commit, atMs: performance.now() };
  }

  #recordOf(identity: StoreIdentity): StoreRecord {
    const { backend, storage, nodeName } = this.#options;
    const name = storage === 'memory:' ? storage : storeName(storage);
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
      `To give that store up for this one, run: ${command} --identity ${this.#offer}`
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

  async #publishOffer(): Promise<void> {
    await writeOffer(this.#options.storage, this.#offer).catch((err: unknown) => {
      this.#options.cluster.log.warn({ err }, 'cannot leave the identity for "store take-over" in the directory');
    });
  }
}
