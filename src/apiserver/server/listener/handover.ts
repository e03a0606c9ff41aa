import type { ServerHttp2Session } from 'node:http2';
import { setImmediate as afterPendingInput } from 'node:timers/promises';
import type { HttpResponse } from '../../endpoints/exchange.js';

/** The first rounds absorb the clients that wait for each answer. The later ones see the traffic that is left. */
const ROUNDS = 5;
/**
 * Requests after which a stopping server ends a round early. A busy connection then holds about twice this many, which
 * is within the in-flight limits.
 */
const MAX_ARRIVALS_PER_ROUND = 50;

/**
 * Finds a moment at which no request is on its way over an HTTP/2 connection, so that a GOAWAY fails none. The
 * aggregator never repeats a write that crosses a GOAWAY or a refusal, nor (since Kubernetes 1.37) a read that is reset.
 *
 * New requests are held back, which silences every client that waits for its answer. For the others, the stream limit
 * is lowered to a little above the streams that are open. Once those are all taken, the aggregator cannot be sending
 * anything here, and has begun to use another connection.
 */
export class Handover {
  readonly #session: ServerHttp2Session;
  readonly #open: ReadonlySet<HttpResponse>;
  readonly #held: (() => void)[] = [];
  #maxStreams: number;
  #arrivals = 0;
  #endRound: (() => void) | undefined;

  /** `open` is the connection's live set of responses, held ones included. */
  constructor(session: ServerHttp2Session, open: ReadonlySet<HttpResponse>, maxStreams: number) {
    this.#session = session;
    this.#open = open;
    this.#maxStreams = maxStreams;
    session.once('close', () => this.#endRound?.());
  }

  /** Takes the function that starts a new request. The stream limit bounds how many wait. */
  hold(start: () => void): void {
    this.#held.push(start);
    if (++this.#arrivals >= MAX_ARRIVALS_PER_ROUND || this.#isFull()) this.#endRound?.();
  }

  /** Takes up to `waitMs` and a few round trips. A connection that has not filled by then is all but silent. */
  async untilFullOrQuiet(waitMs: number): Promise<void> {
    const roundMs = waitMs / ROUNDS;
    for (let roundsLeft = ROUNDS; !this.#session.destroyed;) {
      const [openBefore, startMs] = [this.#open.size, performance.now()];
      await this.#observe(roundMs);
      // A round that ends early counts for its share, and one in which the network stalls for no more than one.
      roundsLeft -= this.#arrivals < MAX_ARRIVALS_PER_ROUND ? 1 : Math.min(1, (performance.now() - startMs) / roundMs);
      if (roundsLeft <= 0 || this.#isFull()) return;
      // Node refuses a stream over the limit before the peer can know of it. So there is room for as many arrivals
      // again, and for the return of each client that was answered in this round.
      this.#lowerLimit(openBefore + 2 * this.#arrivals + 1);
    }
  }

  release(): void {
    for (const start of this.#held.splice(0)) start();
  }

  async #observe(roundMs: number): Promise<void> {
    const session = this.#session;
    this.#arrivals = 0;
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.#endRound = resolve;
      // Only the answer to a ping tells a silent peer from a stalled network.
      timer = setTimeout(() => session.destroyed || session.ping(() => resolve()), roundMs);
    });
    clearTimeout(timer);
    await afterPendingInput();
  }

  #lowerLimit(maxStreams: number): void {
    if (maxStreams >= this.#maxStreams || this.#session.destroyed) return;
    this.#maxStreams = maxStreams;
    this.#session.settings({ maxConcurrentStreams: maxStreams });
  }

  #isFull(): boolean {
    if (this.#open.size < this.#maxStreams) return false;
    // The peer may already be reusing the place of a response that has ended.
    return [...this.#open].filter((response) => !response.writableEnded).length >= this.#maxStreams;
  }
}
