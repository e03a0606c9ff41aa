import { StatusError } from '../../../machinery/errors/status.js';
import type { Filter } from '../../endpoints/exchange.js';

/** The requests that are being served, so that a server which stops closes its store and its logs after the last. */
export class RequestsInFlight {
  #count = 0;
  #onIdle: (() => void) | undefined;

  /** Returns false once the server takes no more. */
  enter(): boolean {
    if (this.#onIdle !== undefined) return false;
    this.#count++;
    return true;
  }

  readonly leave = (): void => {
    if (--this.#count === 0) this.#onIdle?.();
  };

  /** Takes no more, and resolves when the last has left. The listener's closing bounds the wait. */
  close(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      if (this.#count === 0) resolve();
    });
  }
}

export const trackInFlight =
  (requests: RequestsInFlight): Filter =>
  (exchange) => {
    if (!requests.enter()) throw shuttingDown();
    exchange.onClose(requests.leave);
  };

const shuttingDown = () =>
  new StatusError({
    code: 503,
    reason: 'ServiceUnavailable',
    message: 'the server is shutting down',
    details: { retryAfterSeconds: 1 },
  });
