import { onAbort } from '../../machinery/abort.js';
import type { Logger } from '../../machinery/logger.js';
import { hasCode } from '../api-error.js';
import { sleep, systemClock, waitAtMost, type Clock } from './clock.js';
import { Lease, type LeaseOptions } from './lease.js';

export interface ElectionOptions extends LeaseOptions {
  /** How long the leader goes on without a renewal. What is left of the Lease's duration is its time to stop. */
  readonly renewDeadlineMs: number;
  /** The pause between tries to take or renew the Lease. */
  readonly retryPeriodMs: number;
  /** Stops the work, and then releases the Lease. */
  readonly signal: AbortSignal;
  readonly log: Logger;
  /** After each try that has shown who leads. */
  readonly onContact?: () => void;
  readonly clock?: Clock;
}

type Work = (signal: AbortSignal) => Promise<void>;

/** Spreads out candidates that started together. */
const JITTER = 0.2;

/**
 * Runs the work whenever this process holds the Lease, until the signal aborts or the work ends by itself. When the
 * Lease is lost, the work's signal aborts and the process is a candidate again. Rejects if the work fails, or if it is
 * still running when another may take over: the process should then exit.
 *
 * @example
 * ```ts
 * import { randomUUID } from 'node:crypto';
 * import { once } from 'node:events';
 * import { ClusterClient, inClusterConfig, runAsLeader } from 'pizza-apiserver/client';
 *
 * const stopping = new AbortController();
 * process.once('SIGTERM', () => stopping.abort());
 * const election = {
 *   client: await ClusterClient.open(inClusterConfig(process.env)),
 *   namespace: 'shop',
 *   name: 'shop-controller',
 *   identity: randomUUID(),
 *   leaseDurationMs: 15_000,
 *   renewDeadlineMs: 10_000,
 *   retryPeriodMs: 2000,
 *   log: { debug: console.debug, info: console.info, warn: console.warn, error: console.error },
 *   signal: stopping.signal,
 * };
 * await runAsLeader(election, async (signal) => {
 *   console.log('leading');
 *   await once(signal, 'abort');
 * });
 * ```
 */
export async function runAsLeader(options: ElectionOptions, work: Work): Promise<void> {
  const { leaseDurationMs, renewDeadlineMs, retryPeriodMs } = options;
  if (!(leaseDurationMs > renewDeadlineMs && renewDeadlineMs > retryPeriodMs * (1 + JITTER) && retryPeriodMs > 0)) {
    throw new RangeError('the lease duration must exceed the renew deadline, and that 1.2 times the retry period');
  }
  await new LeaderElector(options).run(work);
}

class LeaderElector {
  readonly #options: ElectionOptions;
  readonly #clock: Clock;
  readonly #lease: Lease;
  readonly #fields: Record<string, string>;
  /** When the last acquisition or renewal that succeeded was begun. No other candidate can have seen it earlier. */
  #renewedAtMs = -Infinity;

  constructor(options: ElectionOptions) {
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#lease = new Lease(options, this.#clock);
    this.#fields = { lease: `${options.namespace}/${options.name}`, identity: options.identity };
  }

  async run(work: Work): Promise<void> {
    const { signal, retryPeriodMs, log } = this.#options;
    log.info(this.#fields, 'waiting for the lease');
    while (!signal.aborted) {
      // An attempt is not cut short by the signal, which could leave the Lease taken and never released.
      const leads = (await this.#tryAcquireOrRenew()) === 'ours' && this.#timeLeftMs() > 0;
      if (leads && (await this.#lead(work)) === 'ended') return;
      await sleep(this.#clock, retryPeriodMs * (1 + Math.random() * JITTER), signal);
    }
  }

  async #lead(work: Work): Promise<'ended' | 'lost'> {
    const { signal, leaseDurationMs, renewDeadlineMs, log } = this.#options;
    log.info(this.#fields, 'leading');
    const term = new AbortController();
    const working = new AbortController();
    const stopListening = onAbort(signal, () => working.abort());
    const finished = new AbortController();
    const outcome = (async () => work(working.signal))();
    const finish = () => finished.abort();
    const settled = outcome.then(finish, finish);

    // Renewals go on while the work winds down.
    await this.#keepRenewing(term, finished.signal);
    stopListening();
    working.abort();
    if (!term.signal.aborted) {
      await this.#release();
      return outcome.then(() => 'ended');
    }
    log.warn(this.#fields, 'lost the lease');
    await waitAtMost(this.#clock, leaseDurationMs - renewDeadlineMs, settled);
    if (!finished.signal.aborted) throw new Error('the lease was lost, and the work did not stop in time');
    return outcome.then(() => 'lost');
  }

  /** Until the work has finished or the term is over. A timer ends the term, so a slow request cannot stretch it. */
  async #keepRenewing(term: AbortController, finished: AbortSignal): Promise<void> {
    const isOver = () => term.signal.aborted || finished.aborted;
    const wakeUp = new AbortController();
    for (const signal of [term.signal, finished]) onAbort(signal, () => wakeUp.abort());
    while (!isOver()) {
      const cancel = this.#clock.after(this.#timeLeftMs(), () => term.abort());
      await sleep(this.#clock, this.#options.retryPeriodMs, wakeUp.signal);
      if (!isOver() && (await this.#tryAcquireOrRenew(term.signal)) === 'taken') term.abort();
      cancel();
      if (this.#timeLeftMs() <= 0) term.abort();
    }
  }

  #timeLeftMs(): number {
    return this.#renewedAtMs + this.#options.renewDeadlineMs - this.#clock.elapsedMs();
  }

  async #tryAcquireOrRenew(signal?: AbortSignal): Promise<'ours' | 'taken' | 'unknown'> {
    const startMs = this.#clock.elapsedMs();
    try {
      const isOurs = await this.#lease.tryAcquireOrRenew({ timeoutMs: this.#requestTimeoutMs(), signal });
      if (isOurs) this.#renewedAtMs = startMs;
      this.#options.onContact?.();
      return isOurs ? 'ours' : 'taken';
    } catch (err) {
      const isRoutine = hasCode(err, 409) || signal?.aborted;
      this.#options.log[isRoutine ? 'debug' : 'warn']({ ...this.#fields, err }, 'cannot claim the lease');
      return 'unknown';
    }
  }

  async #release(): Promise<void> {
    try {
      await this.#lease.release({ timeoutMs: this.#requestTimeoutMs() });
      this.#options.log.info(this.#fields, 'released the lease');
    } catch (err) {
      this.#options.log.warn({ ...this.#fields, err }, 'cannot release the lease');
    }
  }

  /** So that one silent connection leaves time for another try. */
  #requestTimeoutMs(): number {
    return this.#options.renewDeadlineMs / 2;
  }
}
