import { constants, type Http2ServerRequest, type ServerHttp2Session, type ServerHttp2Stream } from 'node:http2';

/** The usual spellings. One that is missed is only never chosen for the reset. */
const WATCH = /[?&](watch|follow)=(true|1)(&|$)/;

/**
 * Moves the aggregator off a connection that is about to close. A GOAWAY would fail the writes on their way, which it
 * never repeats. After one stream is reset with PROTOCOL_ERROR it sends new requests elsewhere, and we still serve the rest.
 */
export class Handover {
  readonly #session: ServerHttp2Session;
  readonly #watches = new Set<ServerHttp2Stream>();
  #onRead: (() => void) | undefined;
  #sawWrite = false;

  constructor(session: ServerHttp2Session) {
    this.#session = session;
  }

  /** Sees each new request, and says whether it is still to be served. */
  admits({ method, url, stream }: Http2ServerRequest): boolean {
    if (method !== 'GET') {
      this.#sawWrite = true;
    } else if (this.#onRead) {
      stream.close(constants.NGHTTP2_PROTOCOL_ERROR);
      this.#onRead();
      return false;
    } else if (WATCH.test(url)) {
      this.#watches.add(stream);
      stream.once('close', () => this.#watches.delete(stream));
    }
    return true;
  }

  /**
   * Resets the next read, which the aggregator repeats unnoticed. If none comes in time, a watch takes its place, but
   * only when there are writes to protect: its client sees the break.
   */
  async divert(waitMs: number): Promise<void> {
    if (this.#session.destroyed) return;
    this.#sawWrite = false;
    await new Promise<void>((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        this.#onRead = undefined;
        resolve();
      };
      const timer = setTimeout(() => {
        if (this.#sawWrite) this.#resetWatch();
        finish();
      }, waitMs);
      this.#onRead = finish;
      this.#session.once('close', finish);
    });
  }

  /** After one round trip the peer has seen the reset. After a second, what it had already begun to send is here. */
  async settle(): Promise<void> {
    await this.#ping();
    await this.#ping();
  }

  #resetWatch(): void {
    [...this.#watches].find((stream) => !stream.writableEnded)?.close(constants.NGHTTP2_PROTOCOL_ERROR);
  }

  #ping(): Promise<unknown> {
    return new Promise((resolve) => {
      if (this.#session.destroyed) resolve(undefined);
      else this.#session.once('close', resolve).ping(resolve);
    });
  }
}
