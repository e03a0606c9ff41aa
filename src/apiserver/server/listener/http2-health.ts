import type { ServerHttp2Session } from 'node:http2';
import type { ListenerLimits } from './limits.js';

/** Finds the two ways in which an HTTP/2 connection stops working and does not close. */
export class Http2Health {
  readonly #session: ServerHttp2Session;
  readonly #limits: ListenerLimits;
  #pingedAtMs = performance.now();
  #awaitsPong = false;
  #hadLargeWindow = false;

  constructor(session: ServerHttp2Session, limits: ListenerLimits) {
    this.#session = session;
    this.#limits = limits;
    // By its first acknowledgement the peer has announced its window, and nothing much has used it.
    session.once('localSettings', () => this.#isWindowSpent());
  }

  /** Says what is wrong, if anything. Call it regularly: it also sends the pings. */
  check(nowMs: number): string | undefined {
    if (this.#session.destroyed) return undefined;
    if (this.#isWindowSpent()) return 'stalled readers have used up the send window';
    // Node closes a session whose peer has sent GOAWAY, and fails its pings, while its requests go on.
    if (this.#session.closed) return undefined;
    if (nowMs - this.#pingedAtMs < this.#limits.pingIntervalMs) return undefined;
    if (this.#awaitsPong) return 'the peer did not answer a ping';
    this.#pingedAtMs = nowMs;
    this.#awaitsPong = true;
    this.#session.ping((error) => (this.#awaitsPong = error !== null));
    return undefined;
  }

  /**
   * The aggregator grants 1 GiB for the whole connection, and each of its stalled readers keeps about 4 MiB of that.
   * At zero every request hangs, and only a new connection helps. A peer that never granted much is left alone.
   */
  #isWindowSpent(): boolean {
    const { remoteWindowSize = Infinity } = this.#session.state;
    if (remoteWindowSize >= 4 * this.#limits.minSendWindowBytes) this.#hadLargeWindow = true;
    return this.#hadLargeWindow && remoteWindowSize < this.#limits.minSendWindowBytes;
  }
}
