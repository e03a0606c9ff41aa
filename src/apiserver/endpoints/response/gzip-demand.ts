import { LRUCache } from 'lru-cache';
import type { GzipDemand, HttpRequest } from '../exchange.js';
import { parseAccept } from '../request/media-types.js';

/** The clients of the aggregator whose wish for gzip is remembered. One that is forgotten gets gzip for a while. */
const MAX_REMEMBERED_CLIENTS = 1000;
/** The characters of a user's name, and of its program's, that tell one such client from another. */
const MAX_CLIENT_NAME_LENGTH = 200;
/** A client's own header comes last about one time in ten, so this many in a row are no chance. */
const CONVINCING_RUN = 16;

/**
 * Says whether a large reply would reach its client compressed.
 *
 * The aggregator asks for gzip when its client did not, and then expands the reply again, which wastes a quarter of the
 * time of both. Go sends the headers that it forwards in a random order, and its own `Accept-Encoding` after them.
 */
export function gzipDemand(): GzipDemand {
  /** For each client, how many large replies in a row were asked for with that header last. */
  const runs = new LRUCache<string, number>({ max: MAX_REMEMBERED_CLIENTS });

  return (exchange) => {
    const { headers } = exchange.request;
    if (!parseAccept(headers['accept-encoding']).some(({ type }) => type === 'gzip')) return false;
    const isForwarded = headers['x-forwarded-uri'] !== undefined;
    if (!isForwarded) return true;

    const names = [exchange.user.username, headers['user-agent'] ?? ''];
    const client = JSON.stringify(names.map((name) => name.slice(0, MAX_CLIENT_NAME_LENGTH)));
    const run = endsWithGzip(exchange.request) ? (runs.get(client) ?? 0) + 1 : 0;
    runs.set(client, run);
    return run < CONVINCING_RUN;
  };
}

const endsWithGzip = ({ rawHeaders }: HttpRequest): boolean =>
  rawHeaders.at(-2)?.toLowerCase() === 'accept-encoding' && rawHeaders.at(-1) === 'gzip';
