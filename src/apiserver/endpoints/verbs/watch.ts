import { deadline } from '../../../machinery/abort.js';
import { StatusError } from '../../../machinery/errors/status.js';
import type { Status } from '../../../machinery/meta/types.js';
import type { WatchEvent } from '../../registry/verbs.js';
import type { Exchange } from '../exchange.js';
import { integerParameter } from '../request/query.js';
import { watchQuery } from '../request/read-options.js';
import type { OpenWatch } from '../open-watches.js';
import { asksForWebSocket, offeredSubprotocols } from '../request/web-socket.js';
import { CHUNK_BYTES } from '../response/body-writer.js';
import { JSON_EVENTS, PROTOBUF_EVENTS, type EventSyntax } from '../response/event-syntax.js';
import { PROTOBUF_FORMAT } from '../response/formats.js';
import { prepareReply } from '../response/reply.js';
import { asStatusError } from '../response/send-error.js';
import type { View } from '../response/view.js';
import { beginWebSocket } from '../response/web-socket.js';
import { offered, type ResourceRequest, type VerbHandler } from './resource-request.js';

/** A watch that sets no time-out gets between this and twice this, so that clients do not all come back at once. */
const DEFAULT_TIMEOUT_SECONDS = 30 * 60;
/** The time-out that a watch may ask for. Nearly the longest that a timer can wait. */
const MAX_TIMEOUT_SECONDS = 24 * 86_400;

export const handleWatch: VerbHandler = async (request) => {
  const { exchange, info, call, services } = request;
  const watch = offered(request.verbs.watch);
  const { view, format, metadataOnly } = prepareReply(request, 'watch');
  const query = { ...watchQuery(request), metadataOnly };
  const lifetime = deadline(call.signal, timeoutSeconds(info.query) * 1000);
  try {
    const open: OpenWatch = { group: info.group, lifetime };
    services.watches.add(open);
    const batches = watch({ ...call, signal: lifetime.signal }, query);
    const syntax = format === PROTOBUF_FORMAT ? PROTOBUF_EVENTS : JSON_EVENTS;
    const send = asksForWebSocket(exchange.request)
      ? await beginMessages(exchange, syntax)
      : beginChunks(exchange, syntax);
    try {
      for await (const events of batches) await send(encoded(events, view, syntax));
    } catch (error) {
      // The status code has been sent, so a failure travels as the last event.
      if (!lifetime.signal.aborted) await send([syntax.error(reported(request, error))]);
    }
    if (open.failure) await send([syntax.error(reported(request, open.failure))]);
    exchange.end();
  } finally {
    lifetime.end();
  }
};

type Send = (events: Iterable<Buffer>) => Promise<void>;

function beginChunks(exchange: Exchange, { contentType, frame }: EventSyntax): Send {
  exchange.begin(200, { 'content-type': contentType });
  return async (events) => {
    let [pending, bytes]: [Buffer[], number] = [[], 0];
    function flush(): Promise<void> {
      const chunk = pending.length === 1 && pending[0] ? pending[0] : Buffer.concat(pending, bytes);
      [pending, bytes] = [[], 0];
      return exchange.write(chunk);
    }
    for (const event of frame(events)) {
      pending.push(event);
      bytes += event.length;
      if (bytes >= CHUNK_BYTES) await flush();
      const turn = exchange.share?.turn();
      if (turn) await turn;
    }
    if (bytes > 0) await flush();
  };
}

/** One message for each event. A subprotocol means nothing here, but a client that offers some needs one back. */
async function beginMessages(exchange: Exchange, { encoding }: EventSyntax): Promise<Send> {
  await beginWebSocket(exchange, { protocol: offeredSubprotocols(exchange.request).names[0], encoding });
  return async (events) => {
    for (const event of events) {
      await exchange.write(event);
      await exchange.share?.turn();
    }
  };
}

function timeoutSeconds(query: URLSearchParams): number {
  const asked = integerParameter(query, 'timeoutSeconds') ?? 0;
  return asked > 0 ? Math.min(asked, MAX_TIMEOUT_SECONDS) : DEFAULT_TIMEOUT_SECONDS * (1 + Math.random());
}

function* encoded(events: readonly WatchEvent[], view: View, syntax: EventSyntax): Generator<Buffer> {
  // Whole events, so that an ERROR never starts in the middle of one.
  for (const event of events) yield syntax.event(event.type, objectOf(event, view), view.type);
}

function objectOf(event: WatchEvent, view: View): Buffer {
  if (event.type !== 'BOOKMARK') return view.one(event.item);
  const annotations = event.endsInitialEvents ? { 'k8s.io/initial-events-end': 'true' } : undefined;
  return view.bookmark({ resourceVersion: event.resourceVersion, annotations });
}

function reported({ info, services: { log } }: ResourceRequest, error: unknown): Status {
  if (!(error instanceof StatusError)) log.error({ err: error, path: info.path }, 'a watch failed');
  else if (error.cause !== undefined) log.warn({ err: error, path: info.path }, 'a watch failed');
  return asStatusError(error).status;
}
