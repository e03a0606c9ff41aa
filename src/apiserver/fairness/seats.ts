import { onAbort } from '../../machinery/abort.js';
import { isWithinShare, type Release } from '../../machinery/semaphore.js';
import type { Flow, PriorityLevel } from './flows.js';

/** Why a request got no seat, in the words of Kubernetes' metrics. */
export type Refusal = 'concurrency-limit' | 'queue-full' | 'time-out' | 'cancelled';

type Settle = (outcome: Release | Refusal) => void;

interface Queue {
  readonly flow: Flow;
  readonly waiters: Settle[];
}

interface LevelUse {
  reserved: number;
  borrowed: number;
  queued: number;
}

/**
 * The requests that may run at once. Each priority level has seats of its own, and borrows from those that the levels
 * lend. No flow can take all that its level has, and the flow that holds fewest gets the next one.
 */
export class Seats {
  readonly #limit: number;
  /** By name, so that a level keeps its requests when it is reconfigured. */
  readonly #levels = new Map<string, LevelUse>();
  readonly #heldBy = new Map<string, number>();
  /** The flow that was served longest ago comes first. */
  readonly #queues = new Map<string, Queue>();
  #taken = 0;
  #borrowed = 0;

  /** 0 means no limit. */
  constructor(limit: number) {
    this.#limit = limit || Number.MAX_SAFE_INTEGER;
  }

  get taken(): number {
    return this.#taken;
  }

  get queued(): number {
    return [...this.#levels.values()].reduce((sum, { queued }) => sum + queued, 0);
  }

  /** Undefined if it would have to wait. */
  tryTake(flow: Flow): Release | undefined {
    return this.#queues.has(flow.id) || !this.#hasRoomFor(flow) ? undefined : this.#take(flow);
  }

  /** For a request that `tryTake` has turned away. */
  wait(flow: Flow, maxWaitMs: number, signal: AbortSignal): Promise<Release | Refusal> {
    const { level } = flow;
    const queue = this.#queues.get(flow.id) ?? { flow, waiters: [] };
    if (signal.aborted) return Promise.resolve('cancelled');
    if (level.maxQueued === 0) return Promise.resolve('concurrency-limit');
    if (!this.#makeRoomIn(queue, level)) return Promise.resolve('queue-full');
    const use = this.#useOf(level);
    return new Promise((resolve) => {
      const settle: Settle = (outcome) => {
        clearTimeout(timer);
        stopListening();
        use.queued--;
        queue.waiters.splice(queue.waiters.indexOf(settle), 1);
        if (queue.waiters.length === 0) this.#queues.delete(flow.id);
        resolve(outcome);
      };
      const timer = setTimeout(settle, maxWaitMs, 'time-out');
      const stopListening = onAbort(signal, () => settle('cancelled'));
      use.queued++;
      queue.waiters.push(settle);
      this.#queues.set(flow.id, queue);
    });
  }

  /** When the level's queues are full, it is the flow with the longest that loses a request. */
  #makeRoomIn({ waiters }: Queue, level: PriorityLevel): boolean {
    if (waiters.length >= level.maxQueuedPerFlow) return false;
    if (this.#useOf(level).queued < level.maxQueued) return true;
    let longest = waiters;
    for (const other of this.#queues.values()) {
      if (other.flow.level.name === level.name && other.waiters.length > longest.length) longest = other.waiters;
    }
    if (longest.length <= waiters.length + 1) return false;
    longest.at(-1)?.('queue-full');
    return true;
  }

  #useOf({ name }: PriorityLevel): LevelUse {
    const use = this.#levels.get(name) ?? { reserved: 0, borrowed: 0, queued: 0 };
    this.#levels.set(name, use);
    return use;
  }

  #holding({ id }: Flow): number {
    return this.#heldBy.get(id) ?? 0;
  }

  #freeOfItsOwn(level: PriorityLevel): number {
    return Math.max(0, Math.ceil(this.#limit * level.reservedShare) - this.#useOf(level).reserved);
  }

  #hasRoomFor(flow: Flow): boolean {
    const { level } = flow;
    const { reserved, borrowed } = this.#useOf(level);
    const toBorrow = Math.max(0, Math.ceil(this.#limit * level.lentShare) - this.#borrowed);
    const belowMax = Math.ceil(this.#limit * level.maxShare) - reserved - borrowed;
    const free = Math.min(this.#freeOfItsOwn(level) + toBorrow, belowMax);
    return free > 0 && isWithinShare(this.#holding(flow), 1, free);
  }

  #take(flow: Flow): Release {
    const source = this.#freeOfItsOwn(flow.level) > 0 ? 'reserved' : 'borrowed';
    this.#count(flow, source, 1);
    return () => {
      this.#count(flow, source, -1);
      this.#seatWaiters();
    };
  }

  #count(flow: Flow, source: 'reserved' | 'borrowed', seats: number): void {
    const held = this.#holding(flow) + seats;
    if (held > 0) this.#heldBy.set(flow.id, held);
    else this.#heldBy.delete(flow.id);
    this.#useOf(flow.level)[source] += seats;
    if (source === 'borrowed') this.#borrowed += seats;
    this.#taken += seats;
  }

  #seatWaiters(): void {
    for (let next = this.#nextInLine(); next; next = this.#nextInLine()) {
      const { flow, waiters } = next;
      this.#queues.delete(flow.id);
      this.#queues.set(flow.id, next);
      waiters[0]?.(this.#take(flow));
    }
  }

  #nextInLine(): Queue | undefined {
    const load = ({ flow }: Queue) => this.#holding(flow) / flow.level.weight;
    let next: Queue | undefined;
    for (const queue of this.#queues.values()) {
      if ((next === undefined || load(queue) < load(next)) && this.#hasRoomFor(queue.flow)) next = queue;
    }
    return next;
  }
}
