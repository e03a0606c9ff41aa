import { parseDurationMs } from '../../../machinery/duration.js';
import { quote } from '../../../machinery/errors/field-errors.js';
import { badRequest, timeout } from '../../../machinery/errors/status.js';
import { isLongRunning, type RequestInfo } from '../../../machinery/request-info.js';
import type { Filter } from '../../endpoints/exchange.js';
import { sendError } from '../../endpoints/response/send-error.js';

/** How long past the limit a client has to take its reply. One that never does would keep its seat for ever. */
const DELIVERY_GRACE_MS = 1000;

export interface TimeLimit {
  /** `?timeout=` can only shorten it. */
  readonly maxMs: number;
  readonly onTimeout: (info: RequestInfo, code: number) => void;
}

/** Stops a request's work when its time is up, and answers 504. A write that was being committed may still land. */
export const limitTime =
  ({ maxMs, onTimeout }: TimeLimit): Filter =>
  (exchange) => {
    const { info } = exchange;
    if (isLongRunning(info)) return;
    const limitMs = Math.min(askedMs(info) || maxMs, maxMs);
    let timer = setTimeout(() => {
      timer = setTimeout(() => exchange.abort(new Error('the client did not take its reply')), DELIVERY_GRACE_MS);
      if (exchange.isOver) return;
      const error = timeout(`request did not complete within the allotted timeout of ${limitMs / 1000}s`);
      onTimeout(info, error.code);
      sendError(exchange, error);
      exchange.stop(error);
    }, limitMs);
    exchange.onClose(() => clearTimeout(timer));
  };

function askedMs({ query }: RequestInfo): number {
  const text = query.get('timeout') || '0';
  const ms = parseDurationMs(text);
  if (ms === undefined)
    throw badRequest(`invalid timeout specified in the request URL: ${quote(text)} is not a duration such as 30s`);
  return ms;
}
