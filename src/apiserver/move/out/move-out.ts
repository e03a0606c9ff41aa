import { setTimeout as sleep } from 'node:timers/promises';
import { expired, tooManyRequests, type StatusError } from '../../../machinery/errors/status.js';
import { jsonEqual } from '../../../machinery/json.js';
import type { ResourceRequestInfo } from '../../../machinery/request-info.js';
import type { Transaction } from '../../storage/types.js';
import { routeToCrd } from '../api-services.js';
import type { Move, MoveContext } from '../move.js';
import { MoveRecord } from '../record.js';
import { moveOutActions } from './actions.js';
import { hasLeft, parseState, type MoveOutState } from './state.js';

const POLL_MS = 200;
/** For the last catch-up of a move out. If the command has not asked for the switch by then, writes go on. */
const PAUSE_LEASE_MS = 4000;
/** From the end of a group's watches to the switch. An informer of client-go lists again after 0.8 to 3.2 s. */
const RELIST_WINDOW_MS = 3500;
const RETRY_DELAY_MS = 1000;

const READS = ['get', 'list', 'watch'];

/**
 * The server's side of moving a group to etcd. The command makes the copy. The server ends a pause by itself, and once
 * asked for the switch it carries that out, so that the group is served whatever becomes of the command.
 */
export class MoveOut implements Move {
  readonly actions: Move['actions'];
  readonly #context: MoveContext;
  readonly #record: MoveRecord<MoveOutState>;
  readonly #closing = new AbortController();
  readonly #closed: Promise<void>;

  constructor(context: MoveContext) {
    this.#context = context;
    this.#record = new MoveRecord(context.store, 'out', context.group, parseState);
    this.actions = moveOutActions(context, this.#record);
    this.#closed = this.#attend(this.#closing.signal);
  }

  state(): MoveOutState | undefined {
    return this.#record.read();
  }

  /**
   * A resourceVersion of this server's may be in etcd's future. kube-apiserver keeps a watch from there open and
   * silent, and has a list wait. After a 410 a client asks for the latest state, and retries that until etcd answers.
   */
  gate({ verb, query }: ResourceRequestInfo): void {
    const state = this.state();
    if (!READS.includes(verb)) this.#refuseWrite(state);
    if (!hasLeft(state)) return;
    const isFromRevision = !['', '0'].includes(query.get('resourceVersion') ?? '') || Boolean(query.get('continue'));
    throw isFromRevision && verb !== 'get' ? this.#expired() : this.#gone();
  }

  fence(tx: Transaction): void {
    this.#refuseWrite(this.#record.in(tx));
  }

  isWritable(): boolean {
    return (this.state()?.phase ?? 'copying') === 'copying';
  }

  close(): Promise<void> {
    this.#closing.abort();
    return this.#closed;
  }

  #refuseWrite(state: MoveOutState | undefined): void {
    if (hasLeft(state)) throw this.#gone();
    if (state?.phase === 'paused') throw tooManyRequests(`${this.#context.group} is moving to etcd; try again`);
  }

  /** Never 404, which would set off the garbage collector. */
  #gone(): StatusError {
    return tooManyRequests(`${this.#context.group} has moved from this server to its CRDs; try again`);
  }

  #expired(): StatusError {
    return expired(`${this.#context.group} has moved to etcd, which has other resource versions`);
  }

  async #attend(signal: AbortSignal): Promise<void> {
    const { group, log } = this.#context;
    for (let delayMs = POLL_MS; await sleep(delayMs, true, { signal }).catch(() => false);) {
      try {
        await this.#advance(signal);
        delayMs = POLL_MS;
      } catch (err) {
        if (!signal.aborted) log.error({ err, group }, 'cannot go on with a move');
        delayMs = RETRY_DELAY_MS;
      }
    }
  }

  /** Every server on the backend does this, and each step may be done twice. */
  async #advance(signal: AbortSignal): Promise<void> {
    const { group, resources, client, watches, mayWrite } = this.#context;
    const state = this.state();
    if (hasLeft(state)) watches.failGroup(group, () => this.#expired());
    if (!mayWrite()) return;
    // A pause ends by a write, and not by each server's clock, so that none of them takes a write after the switch.
    if (state?.phase === 'paused' && Math.abs(Date.now() - state.sinceMs) > PAUSE_LEASE_MS) {
      await this.#replace(state, { phase: 'copying', run: state.run }, signal);
    }
    if (state?.phase !== 'leaving') return;
    await sleep(RELIST_WINDOW_MS, undefined, { signal });
    const versions = new Set(resources.flatMap(({ kind }) => kind.versions.map(({ name }) => name)));
    await Promise.all([...versions].map((version) => routeToCrd({ client, signal }, group, version)));
    await this.#replace(state, { ...state, phase: 'repairing' }, signal);
  }

  #replace(seen: MoveOutState, next: MoveOutState, signal: AbortSignal): Promise<void> {
    const run = (tx: Transaction) => {
      if (jsonEqual(this.#record.in(tx), seen)) this.#record.write(tx, next);
    };
    return this.#context.store.transact(run, { signal });
  }
}
