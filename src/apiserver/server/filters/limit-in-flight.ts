import { tooManyRequests } from '../../../machinery/errors/status.js';
import { isLongRunning, type RequestInfo } from '../../../machinery/request-info.js';
import type { Filter } from '../../endpoints/exchange.js';
import { isHealthPath } from '../../endpoints/health.js';

export interface InFlightLimit {
  readonly reads: Seats;
  readonly writes: Seats;
  readonly onRefusal: (info: RequestInfo, code: number) => void;
}

const READ_VERBS = new Set(['get', 'list', 'head']);

/** Answers 429 when too many requests are running. Probes and administrators get through, as they do in Kubernetes. */
export const limitInFlight =
  ({ reads, writes, onRefusal }: InFlightLimit): Filter =>
  (exchange) => {
    const { info, user } = exchange;
    if (isLongRunning(info) || isHealthPath(info.path)) return;
    const seats = READ_VERBS.has(info.verb) ? reads : writes;
    if (seats.take(user.username)) {
      exchange.onClose(() => seats.release(user.username));
    } else if (!user.groups.includes('system:masters')) {
      const error = tooManyRequests('Too many requests, please try again later.');
      onRefusal(info, error.code);
      throw error;
    }
  };

/** A user may hold this many seats for each one that it leaves free: alone, three quarters of them. */
const HELD_PER_FREE_SEAT = 3;

/**
 * A number of requests that may run at once, shared so that no user can take them all. The fuller it gets, the fewer
 * one user may hold, and the last seat is always for someone who has none.
 */
export class Seats {
  readonly #limit: number;
  readonly #heldBy = new Map<string, number>();
  #taken = 0;

  /** 0 means no limit. */
  constructor(limit: number) {
    this.#limit = limit || Infinity;
  }

  get taken(): number {
    return this.#taken;
  }

  /** Whether the user got one. */
  take(user: string): boolean {
    const held = this.#heldBy.get(user) ?? 0;
    const leftFree = this.#limit - this.#taken - 1;
    if (held > HELD_PER_FREE_SEAT * leftFree) return false;
    this.#heldBy.set(user, held + 1);
    this.#taken++;
    return true;
  }

  release(user: string): void {
    const held = this.#heldBy.get(user) ?? 0;
    if (held > 1) this.#heldBy.set(user, held - 1);
    else this.#heldBy.delete(user);
    this.#taken--;
  }
}
