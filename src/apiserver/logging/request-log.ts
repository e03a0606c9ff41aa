import type { Logger } from '../../machinery/logger.js';
import type { Filter } from '../endpoints/exchange.js';

/** One debug line for each finished request. It leaves out the query, where a client may have put anything. */
export const logRequests =
  (log: Logger): Filter =>
  (exchange) => {
    const { request, response, receivedAt } = exchange;
    // A closed socket no longer knows it.
    const peer = request.socket.remoteAddress;
    exchange.onClose(() => {
      const fields = {
        method: request.method,
        path: request.url?.split('?', 1)[0],
        code: response.headersSent ? response.statusCode : 0,
        contentType: exchange.contentType,
        durationMs: Date.now() - receivedAt.getTime(),
        peer,
        userAgent: request.headers['user-agent'],
        auditID: request.headers['audit-id'] ?? response.getHeader('audit-id'),
      };
      log.debug(fields, 'finished a request');
    });
  };
