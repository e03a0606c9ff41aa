import { tooManyRequests } from '../../../machinery/errors/status.js';
import { isLongRunning, type RequestInfo } from '../../../machinery/request-info.js';
import type { Filter } from '../../endpoints/exchange.js';
import { isHealthPath } from '../../endpoints/health.js';
import type { Seats } from '../seats.js';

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
