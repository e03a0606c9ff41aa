import { setImmediate } from 'node:timers/promises';
import type { Flow } from './flows.js';

/**
 * How long turns run before the event loop reads and writes again. It fits some eight writes, which share a sync. Were
 * all that have arrived prepared, then synced, then answered, the aggregator and this server would wait for each other.
 */
const SLICE_MS = 4;
/** A step that cannot be split and takes longer than this is followed by a rest: others need the loop several times over. */
const LONG_STEP_MS = 20;
const REST_PER_LONG_STEP = 1 / 4;
const MAX_REST_MS = 30;

/** What one flow has had of the thread. */
interface Account {
  readonly flow: Flow;
  readonly waiters: (() => void)[];
  /** Milliseconds, divided by the flow's weight at the time. */
  used: number;
  isResting: boolean;
}

/** A tick that a microtask asks for runs when no microtask is left: when all that a turn has set off is waiting again. */
const untilWorkPauses = () => new Promise((resolve) => process.nextTick(resolve));

/** Shares the one thread. Work asks for a turn wherever it can stop, and the flow that has had least goes next. */
export class Turns {
  readonly #nowMs: () => number;
  readonly #accounts = new Map<string, Account>();
  #running: string | undefined;
  #sliceEndMs = 0;
  /** What the flow in the latest turn had used. A newcomer starts from here, so nobody saves up by being idle. */
  #baseline = 0;
  #isDealing = false;

  constructor(nowMs = () => performance.now()) {
    this.#nowMs = nowMs;
  }

  /** Gives nothing to wait for while the flow's turn lasts. */
  take(flow: Flow): Promise<void> | undefined {
    if (this.#running === flow.id && this.#nowMs() < this.#sliceEndMs) return undefined;
    const account = this.#accounts.get(flow.id) ?? { flow, waiters: [], used: 0, isResting: false };
    this.#accounts.set(flow.id, account);
    if (account.waiters.length === 0) account.used = Math.max(account.used, this.#baseline);
    this.#wake();
    return new Promise((start) => account.waiters.push(start));
  }

  #wake(): void {
    if (!this.#isDealing) void this.#deal();
  }

  async #deal(): Promise<void> {
    this.#isDealing = true;
    await setImmediate();
    let startMs = this.#nowMs();
    this.#sliceEndMs = startMs + SLICE_MS;
    for (let next = this.#nextInLine(); next && startMs < this.#sliceEndMs; next = this.#nextInLine()) {
      const { account, weight } = next;
      [this.#running, this.#baseline] = [account.flow.id, account.used];
      account.waiters.shift()?.();
      await untilWorkPauses();
      const tookMs = this.#nowMs() - startMs;
      account.used += tookMs / weight;
      if (tookMs > LONG_STEP_MS) this.#rest(account, tookMs);
      startMs += tookMs;
    }
    [this.#running, this.#isDealing] = [undefined, false];
    if (this.#nextInLine()) this.#wake();
    else this.#forgetIdle(Infinity);
  }

  #rest(account: Account, tookMs: number): void {
    account.isResting = true;
    setTimeout(
      () => {
        account.isResting = false;
        this.#wake();
      },
      Math.min(tookMs * REST_PER_LONG_STEP, MAX_REST_MS),
    );
  }

  /** A level's weight is divided among its flows that are waiting. */
  #nextInLine(): { account: Account; weight: number } | undefined {
    this.#forgetIdle(this.#baseline);
    let next: Account | undefined;
    for (const account of this.#accounts.values()) {
      if (account.waiters.length > 0 && !account.isResting && account.used < (next?.used ?? Infinity)) next = account;
    }
    if (next === undefined) return undefined;
    const { level } = next.flow;
    let peers = 0;
    for (const { flow, waiters } of this.#accounts.values()) {
      if (waiters.length > 0 && flow.level.name === level.name) peers++;
    }
    return { account: next, weight: level.weight / peers };
  }

  #forgetIdle(maxUsed: number): void {
    for (const [id, { waiters, used, isResting }] of this.#accounts) {
      if (waiters.length === 0 && !isResting && used <= maxUsed) this.#accounts.delete(id);
    }
    if (this.#accounts.size === 0) this.#baseline = 0;
  }
}
