import type { Filter } from '../../endpoints/exchange.js';

/** Names the namespace of each request that may have created or deleted an object, once that request is over. */
export const reportCounts =
  (recount: (namespace: string) => void): Filter =>
  (exchange) => {
    const { info, request, response } = exchange;
    if (request.method === 'GET' || info.kind !== 'resource' || info.namespace === '') return;
    exchange.onClose(() => {
      const { statusCode, headersSent } = response;
      // A write that timed out, or whose client left, may have landed.
      const isUnknown = !headersSent || statusCode === 504;
      if (statusCode === 201 || request.method === 'DELETE' || isUnknown) recount(info.namespace);
    });
  };
