import type { Filter } from '../../endpoints/exchange.js';
import type { Metrics } from '../../metrics/metrics.js';

/** Counts and times a request, whichever later step answers it. */
export const measure =
  (metrics: Metrics): Filter =>
  (exchange) =>
    metrics.track(exchange);
