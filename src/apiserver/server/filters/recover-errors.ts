import { StatusError } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { ErrorHandler } from '../../endpoints/exchange.js';
import { asStatusError, sendError } from '../../endpoints/response/send.js';

/** Answers whatever a filter or an endpoint throws with a Status. An error that is not one already is a bug. */
export const recoverErrors =
  (log: Logger): ErrorHandler =>
  (exchange, error) => {
    // Work that was stopped fails in many ways, and nobody is left to tell.
    if (exchange.isOver) return;
    const { method, url = '' } = exchange.request;
    const fields = { err: error, method, path: url.split('?', 1)[0] };
    if (!(error instanceof StatusError)) log.error(fields, 'a request failed unexpectedly');
    else if (error.code >= 500) log.warn(fields, 'a request failed');
    sendError(exchange, asStatusError(error));
  };
