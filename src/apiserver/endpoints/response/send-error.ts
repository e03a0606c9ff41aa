import { messageOf } from '../../../machinery/errors/message-of.js';
import { internalError, StatusError } from '../../../machinery/errors/status.js';
import type { Exchange } from '../exchange.js';
import { covers, parseAccept } from '../request/media-types.js';
import { JSON_FORMAT, PROTOBUF_FORMAT, TEXT_FORMATS, type Format } from './formats.js';

export const asStatusError = (error: unknown): StatusError =>
  error instanceof StatusError ? error : internalError(messageOf(error), { cause: error });

/** The one place where a failure becomes HTTP. */
export function sendError(exchange: Exchange, error: StatusError): void {
  exchange.recorder?.responseStatus(error.status);
  if (exchange.response.headersSent) {
    exchange.abort(error);
    return;
  }
  const format = statusFormat(exchange.request.headers.accept);
  const retryAfterSeconds = error.status.details?.retryAfterSeconds;
  exchange.send(
    error.code,
    {
      'content-type': format.mediaType,
      ...(retryAfterSeconds !== undefined && { 'retry-after': String(retryAfterSeconds) }),
    },
    format.status(error.status),
  );
}

/** The format for an error. A client that asks for protobuf only in another form gets its errors in the next format. */
function statusFormat(header: string | undefined): Format {
  const formats = parseAccept(header).flatMap((accepted) =>
    [...TEXT_FORMATS, ...(accepted.parameters.has('as') ? [] : [PROTOBUF_FORMAT])].filter(({ mediaType }) =>
      covers(accepted, mediaType),
    ),
  );
  return formats[0] ?? JSON_FORMAT;
}
