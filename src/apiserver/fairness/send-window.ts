import type { Http2Session } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';

const MIB = 1 << 20;
/** What the aggregator takes in of one reply that its client does not read. */
const MAX_UNREAD_BYTES = 4 * MIB;
/** A smaller window is a client's own, and not the aggregator's 1 GiB. */
const MIN_SHARED_WINDOW_BYTES = 256 * MIB;
const CHECK_INTERVAL_MS = 100;

interface Reply {
  readonly user: string;
  /** What it has sent since the window was last whole, and so the most that can be unread. */
  bytes: number;
}

/**
 * All users' replies share the send window of the aggregator's connection. What a client leaves unread stays taken from
 * it, even if the reply is cut off, and at zero every reply hangs. So when half is gone, the user who may hold most of
 * it is held back until it recovers, and another user each time that the rest halves.
 */
export class SendWindow {
  readonly #session: Pick<Http2Session, 'state' | 'destroyed'>;
  readonly #replies = new Map<object, Reply>();
  readonly #heldBack = new Set<string>();
  #recovery: Promise<void> | undefined;
  #grantedBytes = 0;
  #uncheckedBytes = Infinity;

  constructor(session: Pick<Http2Session, 'state' | 'destroyed'>) {
    this.#session = session;
  }

  holdsBack(user: string): boolean {
    return this.#heldBack.has(user);
  }

  /** Counts bytes that a reply is about to send. They must wait for the promise, if there is one. */
  sending(key: object, user: string, bytes: number): Promise<void> | undefined {
    const reply = this.#replies.get(key) ?? { user, bytes: 0 };
    this.#replies.set(key, reply);
    reply.bytes += bytes;
    this.#uncheckedBytes += bytes;
    if (this.#uncheckedBytes >= MAX_UNREAD_BYTES) this.#check();
    return this.holdsBack(user) ? this.#recovery : undefined;
  }

  ended(key: object): void {
    this.#replies.delete(key);
  }

  #check(): void {
    this.#uncheckedBytes = 0;
    const left = this.#shareLeft();
    if (left > 0.95) this.#replies.clear();
    const user = left < 0.5 ** (this.#heldBack.size + 1) ? this.#mostInDebt() : undefined;
    if (user === undefined) return;
    this.#heldBack.add(user);
    this.#recovery ??= this.#untilRecovered();
  }

  #shareLeft(): number {
    const { remoteWindowSize = this.#grantedBytes } = this.#session.state;
    this.#grantedBytes = Math.max(this.#grantedBytes, remoteWindowSize);
    return this.#grantedBytes < MIN_SHARED_WINDOW_BYTES ? 1 : remoteWindowSize / this.#grantedBytes;
  }

  /** Nobody is blamed whose open replies could not hold a fair part of what is missing. */
  #mostInDebt(): string | undefined {
    const debts = new Map<string, number>();
    let most: { user?: string; debt: number } = { debt: this.#grantedBytes / 2 ** (this.#heldBack.size + 3) };
    for (const { user, bytes } of this.#replies.values()) {
      const debt = (debts.get(user) ?? 0) + Math.min(bytes, MAX_UNREAD_BYTES);
      debts.set(user, debt);
      if (debt > most.debt && !this.holdsBack(user)) most = { user, debt };
    }
    return most.user;
  }

  async #untilRecovered(): Promise<void> {
    do await sleep(CHECK_INTERVAL_MS, undefined, { ref: false });
    while (!this.#session.destroyed && this.#shareLeft() < 0.75);
    this.#heldBack.clear();
    this.#recovery = undefined;
  }
}
