import { toJsonBytes } from '../../machinery/codec/stored-json.js';
import { deadline } from '../../machinery/deadline.js';
import { StatusError } from '../../machinery/errors/status.js';
import type { WatchEvent } from '../../registry/verbs.js';
import type { Exchange } from '../exchange.js';
import { integerParameter } from '../request/query.js';
import { watchQuery } from '../request/read-options.js';
import { asksForWebSocket, offeredSubprotocols } from '../request/web-socket.js';
import { prepareReply } from '../response/reply.js';
import { asStatusError } from '../response/send-error.js';
import { writePieces } from '../response/send.js';
import type { View } from '../response/view.js';
import { beginWebSocket } from '../response/web-socket.js';
import { offered, type ResourceRequest, type VerbHandler } from './resource-request.js';

/** A watch that sets no time-out gets between this and twice this, so that clients do not all come back at once. */
const DEFAULT_TIMEOUT_SECONDS = 30 * 60;
/** Nearly the longest that a timer can wait. */
const MAX_TIMEOUT_SECONDS = 24 * 86_400;

const opening = (type: string) => Buffer.from(`{"type":"${type}","object":`);
const OPENINGS = {
  ADDED: opening('ADDED'),
  MODIFIED: opening('MODIFIED'),
  DELETED: opening('DELETED'),
  BOOKMARK: opening('BOOKMARK'),
};
const CLOSING = Buffer.from('}\n');

export const handleWatch: VerbHandler = async (request) => {
  const { exchange, info, call, services } = request;
  const watch = offered(request.verbs.watch);
  const { view } = prepareReply(request, 'watch');
  const query = watchQuery(info);
  const lifetime = deadline(call.signal, timeoutSeconds(info.query) * 1000);
  try {
    services.watches.add(lifetime);
    const batches = watch({ ...call, signal: lifetime.signal }, query);
    const send = asksForWebSocket(exchange.request) ? await beginMessages(exchange) : beginChunks(exchange);
    try {
      for await (const events of batches) await send(lines(events, view));
    } catch (error) {
      if (!lifetime.signal.aborted) sendErrorEvent(request, error);
    }
    exchange.end();
  } finally {
    lifetime.end();
  }
};

type Send = (events: Iterable<Buffer>) => Promise<void>;

function beginChunks(exchange: Exchange): Send {
  exchange.begin(200, { 'content-type': 'application/json' });
  return (events) => writePieces(exchange, events);
}

/** One text message for each event. A subprotocol means nothing here, but a client that offers some needs one back. */
async function beginMessages(exchange: Exchange): Promise<Send> {
  await beginWebSocket(exchange, { protocol: offeredSubprotocols(exchange.request).names[0], encoding: 'text' });
  return async (events) => {
    for (const event of events) await exchange.write(event);
  };
}

function timeoutSeconds(query: URLSearchParams): number {
  const asked = integerParameter(query, 'timeoutSeconds') ?? 0;
  return asked > 0 ? Math.min(asked, MAX_TIMEOUT_SECONDS) : DEFAULT_TIMEOUT_SECONDS * (1 + Math.random());
}

function* lines(events: readonly WatchEvent[], view: View): Generator<Buffer> {
  // Whole lines, so that an ERROR event never starts in the middle of one.
  for (const event of events) yield Buffer.concat([OPENINGS[event.type], objectOf(event, view), CLOSING]);
}

function objectOf(event: WatchEvent, view: View): Buffer {
  if (event.type !== 'BOOKMARK') return view.one(event.item);
  const annotations = event.endsInitialEvents ? { 'k8s.io/initial-events-end': 'true' } : undefined;
  return view.bookmark({ resourceVersion: event.resourceVersion, annotations });
}

/** The status code has been sent, so a failure travels as the last event. */
function sendErrorEvent({ exchange, info, services }: ResourceRequest, error: unknown): void {
  if (!(error instanceof StatusError)) services.log.error({ err: error, path: info.path }, 'a watch failed');
  exchange.end(Buffer.concat([opening('ERROR'), toJsonBytes(asStatusError(error).status), CLOSING]));
}
