import { createHash } from 'node:crypto';
import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { notAcceptable } from '../../../machinery/errors/status.js';
import type { Exchange } from '../exchange.js';
import { covers, parseAccept } from '../request/media-types.js';
import { sendBody } from './body-writer.js';
import { TEXT_FORMATS } from './formats.js';

/** Answers a GET of one path that is not a resource. */
export type PathHandler = (exchange: Exchange) => void | Promise<void>;

/** Content that stays the same while the server runs, and that clients can revalidate. */
export interface FixedDocument {
  readonly hash: string;
  readonly send: PathHandler;
}

/** `typeParameters` is added to the Content-Type. */
export function fixedDocument(content: object, typeParameters = ''): FixedDocument {
  const json = toJsonBytes(content);
  const hash = createHash('sha256').update(json).digest('hex').toUpperCase();
  return {
    hash,
    async send(exchange) {
      const { request, response } = exchange;
      const [format] = parseAccept(request.headers.accept).flatMap((accepted) =>
        TEXT_FORMATS.filter(({ mediaType }) => covers(accepted, mediaType)),
      );
      if (format === undefined) throw notAcceptable(TEXT_FORMATS.map(({ mediaType }) => mediaType));
      response.setHeader('etag', `"${hash}"`);
      response.setHeader('vary', 'Accept');
      if (request.headers['if-none-match']?.includes(`"${hash}"`)) exchange.send(304, {});
      else await sendBody(exchange, 200, format.mediaType + typeParameters, format.document(json));
    },
  };
}
