import { messageOf } from '../../../machinery/errors/message-of.js';
import { StatusError } from '../../../machinery/errors/status.js';
import type { Transaction } from '../../storage/types.js';
import type { Move, MoveContext } from '../move.js';
import { MoveRecord } from '../record.js';
import { moveInActions } from './actions.js';
import { compare } from './compare.js';
import { copyAndSwitch } from './copy.js';
import { discard } from './import.js';
import { Job } from './job.js';
import { isIdle, isServed, parseState, type MoveInState, type Phase } from './state.js';
import { paused, switchBack, switchOver } from './switch.js';

const POLL_MS = 500;
/** A move whose record has not been written for this long has lost its server. */
const TAKE_OVER_AFTER_MS = 3000;

/** For each phase that has work: what is done, and the phase that follows if that fails. */
const STEPS: Partial<Record<Phase, { run: (job: Job) => Promise<void>; onFailure: Phase }>> = {
  copying: { run: copyAndSwitch, onFailure: 'stopped' },
  copied: { run: copyAndSwitch, onFailure: 'stopped' },
  paused: { run: (job) => switchOver(job, []), onFailure: 'reverting' },
  comparing: { run: compare, onFailure: 'compared' },
  reverting: { run: switchBack, onFailure: 'reverting' },
  discarding: { run: discardCopy, onFailure: 'discarding' },
};

/**
 * Moves a group from etcd into the store. The server does this, and not the command, so that a pause ends whatever
 * becomes of the command. It goes on after a restart, and on a shared backend one server takes over from another.
 */
export class MoveIn implements Move {
  readonly actions: Move['actions'];
  readonly #context: MoveContext;
  readonly #record: MoveRecord<MoveInState>;
  readonly #timer: NodeJS.Timeout;
  #running: { readonly job: Job; readonly done: Promise<void> } | undefined;
  /** The last state of a move that another server holds, and since when it has been that. */
  #seen: { readonly state: MoveInState; readonly sinceMs: number } | undefined;
  #isClosed = false;

  constructor(context: MoveContext) {
    this.#context = context;
    this.#record = new MoveRecord(context.store, 'in', context.group, parseState);
    this.actions = moveInActions(context, this.#record, () => this.#takeUp());
    this.#timer = setInterval(() => this.#takeUp(), POLL_MS);
  }

  state(): MoveInState | undefined {
    return this.#record.read();
  }

  gate(): void {
    this.#refuseUnlessServed(this.state());
  }

  fence(tx: Transaction): void {
    this.#refuseUnlessServed(this.#record.in(tx));
  }

  isWritable(): boolean {
    const state = this.state();
    return state === undefined || isServed(state);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    this.#running?.job.end();
    await this.#running?.done;
  }

  #refuseUnlessServed(state: MoveInState | undefined): void {
    const { group } = this.#context;
    if (state === undefined || isServed(state)) return;
    if (state.phase !== 'stopped' && state.phase !== 'discarding') throw paused(group);
    // Just after a switch was undone, the retry goes to etcd.
    const message = `this server has only an unfinished copy of ${group}`;
    throw new StatusError({ code: 503, message, retryAfterSeconds: 1 });
  }

  #takeUp(): void {
    if (this.#running || this.#isClosed || !this.#context.mayWrite()) return;
    const job = new Job(this.#context, this.#record);
    const done = this.#run(job)
      .catch((err: unknown) => {
        if (!job.signal.aborted)
          this.#context.log.error({ err, group: this.#context.group }, 'cannot go on with a move');
      })
      .finally(() => {
        job.end();
        this.#running = undefined;
      });
    this.#running = { job, done };
  }

  async #run(job: Job): Promise<void> {
    const { group, log } = this.#context;
    const seen = this.state();
    if (!seen || isIdle(seen) || !this.#isUnattended(seen) || !(await job.take(seen))) return;
    for (let step = STEPS[seen.phase]; step; step = this.state() && STEPS[job.state.phase]) {
      log.info({ group, phase: job.state.phase }, 'moving a group in');
      try {
        await step.run(job);
      } catch (err) {
        job.signal.throwIfAborted();
        const { phase } = job.state;
        log.warn({ err, group, phase }, 'a step of a move has failed');
        // By the phase in the transaction: the write that failed may have opened the group all the same.
        await job.update((now) => ({ phase: STEPS[now.phase]?.onFailure ?? now.phase, problem: messageOf(err) }));
        // It is tried again as a move that has lost its server.
        if (job.state.phase === phase) return;
      }
    }
  }

  #isUnattended(state: MoveInState): boolean {
    if (this.#seen?.state !== state) this.#seen = { state, sinceMs: performance.now() };
    return state.holder === undefined || performance.now() - this.#seen.sinceMs > TAKE_OVER_AFTER_MS;
  }
}

async function discardCopy(job: Job): Promise<void> {
  const { group, store } = job.context;
  for (const prefix of store.kinds().filter((kind) => kind.startsWith(`${group}/`))) await discard(job, prefix);
  await job.deleteRecord();
}
