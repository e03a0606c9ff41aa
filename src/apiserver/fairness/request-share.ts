import type { Release, Semaphore } from '../../machinery/semaphore.js';
import type { Exchange, ReplyShare } from '../endpoints/exchange.js';
import type { Flow } from './flows.js';
import type { SendWindow } from './send-window.js';
import type { Turns } from './turns.js';

/** What replies hold in all while their clients take them: parts of lists, large objects and watch events. */
export const MAX_REPLY_BYTES = 128 * 1024 * 1024;
/** Less never waits. The limits on requests and watches bound the memory of those. */
const MIN_RESERVED_BYTES = 16 * 1024;
/** A reply counts for no more than what one user must leave free, so another user's largest object always fits. */
const MAX_RESERVED_BYTES = MAX_REPLY_BYTES / 4;

interface Shared {
  readonly turns: Turns;
  readonly replyMemory: Semaphore;
  /** Undefined on HTTP/1.1. */
  readonly window: SendWindow | undefined;
}

/** One request's claims on the thread, on the memory for replies and on its connection. */
export class RequestShare implements ReplyShare {
  readonly #exchange: Exchange;
  readonly #flow: Flow;
  readonly #shared: Shared;
  #reservedBytes = 0;
  #release: Release | undefined;
  #isClosed = false;

  constructor(exchange: Exchange, flow: Flow, shared: Shared) {
    this.#exchange = exchange;
    this.#flow = flow;
    this.#shared = shared;
  }

  turn(): Promise<void> | undefined {
    return this.#shared.turns.take(this.#flow)?.then(() => this.#exchange.signal.throwIfAborted());
  }

  reserve(bytes: number): Promise<void> | undefined {
    const wanted = bytes < MIN_RESERVED_BYTES || this.#isClosed ? 0 : Math.min(bytes, MAX_RESERVED_BYTES);
    if (wanted === this.#reservedBytes) return undefined;
    // Replies that each kept what they have while they waited for more could wait for each other for ever.
    this.#release?.();
    [this.#release, this.#reservedBytes] = [undefined, wanted];
    if (wanted === 0) return undefined;
    const { replyMemory } = this.#shared;
    const { user, signal } = this.#exchange;
    this.#release = replyMemory.tryAcquire(wanted, user.username);
    if (this.#release) return undefined;
    return replyMemory.acquire(wanted, signal, user.username).then((release) => {
      // The response may have closed meanwhile.
      if (this.#reservedBytes !== wanted || this.#release) release();
      else this.#release = release;
    });
  }

  sending(bytes: number): Promise<void> | undefined {
    return this.#shared.window?.sending(this, this.#exchange.user.username, bytes);
  }

  close(): void {
    this.#isClosed = true;
    void this.reserve(0);
    this.#shared.window?.ended(this);
  }
}
