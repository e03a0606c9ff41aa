import { onAbort } from './abort.js';

/** Gives back what was taken. Call it once. */
export type Release = () => void;

/** Work that has none may take all the room. */
type Owner = string | undefined;

interface Waiter {
  readonly weight: number;
  readonly start: (release: Release) => void;
}

/** One user may hold this much for each unit that it leaves free: alone, three quarters of all. */
const HELD_PER_FREE = 3;

/** The fuller it gets, the less one user may hold, and the last of the room is for someone who has none. */
export const isWithinShare = (held: number, wanted: number, free: number): boolean =>
  held === 0 || held + wanted <= HELD_PER_FREE * (free - wanted);

/**
 * Bounds the total weight, such as bytes, of the work in progress. Each owner's work starts in the order that it came,
 * and the owner who holds least goes next. Work that weighs more than the capacity runs alone, and never starves.
 */
export class Semaphore {
  readonly #capacity: number;
  readonly #heldBy = new Map<Owner, number>();
  /** The owner who was served longest ago comes first. */
  readonly #queues = new Map<Owner, Set<Waiter>>();
  #held = 0;
  /** The next in line is waiting for room, which nobody else may take. */
  #isSpokenFor = false;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get hasWaiters(): boolean {
    return this.#queues.size > 0;
  }

  /** Runs `work` once there is room for it. Work that has begun holds on until it settles, even after an abort. */
  async hold<T>(weight: number, signal: AbortSignal, work: () => Promise<T>, owner?: string): Promise<T> {
    if (weight === 0) return work();
    const release = await this.acquire(weight, signal, owner);
    try {
      return await work();
    } finally {
      release();
    }
  }

  /** Undefined if it would have to wait. */
  tryAcquire(weight: number, owner?: string): Release | undefined {
    const wanted = Math.min(weight, this.#capacity);
    const isNext = !this.#isSpokenFor && !this.#queues.has(owner) && this.#mayHave(owner, wanted);
    return isNext && this.#held + wanted <= this.#capacity ? this.#take(owner, wanted) : undefined;
  }

  /** An abort ends the wait, with the signal's reason. */
  async acquire(weight: number, signal: AbortSignal, owner?: string): Promise<Release> {
    signal.throwIfAborted();
    const release = this.tryAcquire(weight, owner) ?? (await this.#wait(weight, signal, owner));
    if (release === undefined) throw signal.reason;
    return release;
  }

  #wait(weight: number, signal: AbortSignal, owner: Owner): Promise<Release | undefined> {
    const queue = this.#queues.get(owner) ?? new Set();
    return new Promise((resolve) => {
      const stopListening = onAbort(signal, () => {
        queue.delete(waiter);
        if (queue.size === 0) this.#queues.delete(owner);
        resolve(undefined);
        // Lighter work behind this waiter may fit.
        this.#startWaiters();
      });
      const waiter: Waiter = {
        weight: Math.min(weight, this.#capacity),
        start(release) {
          stopListening();
          resolve(release);
        },
      };
      this.#queues.set(owner, queue.add(waiter));
      this.#startWaiters();
    });
  }

  #holding(owner: Owner): number {
    return this.#heldBy.get(owner) ?? 0;
  }

  #mayHave(owner: Owner, weight: number): boolean {
    return owner === undefined || isWithinShare(this.#holding(owner), weight, this.#capacity - this.#held);
  }

  #take(owner: Owner, weight: number): Release {
    this.#add(owner, weight);
    return () => {
      this.#add(owner, -weight);
      this.#startWaiters();
    };
  }

  #add(owner: Owner, weight: number): void {
    const held = this.#holding(owner) + weight;
    if (held > 0) this.#heldBy.set(owner, held);
    else this.#heldBy.delete(owner);
    this.#held += weight;
  }

  #startWaiters(): void {
    for (let next = this.#nextInLine(); next; next = this.#nextInLine()) {
      const { owner, queue, waiter } = next;
      this.#isSpokenFor = this.#held + waiter.weight > this.#capacity;
      if (this.#isSpokenFor) return;
      queue.delete(waiter);
      this.#queues.delete(owner);
      if (queue.size > 0) this.#queues.set(owner, queue);
      waiter.start(this.#take(owner, waiter.weight));
    }
    this.#isSpokenFor = false;
  }

  #nextInLine(): { owner: Owner; queue: Set<Waiter>; waiter: Waiter } | undefined {
    let next;
    for (const [owner, queue] of this.#queues) {
      const [waiter] = queue;
      if (waiter === undefined || !this.#mayHave(owner, waiter.weight)) continue;
      if (this.#holding(owner) === 0) return { owner, queue, waiter };
      if (next === undefined || this.#holding(owner) < this.#holding(next.owner)) next = { owner, queue, waiter };
    }
    return next;
  }
}
