import { deadline } from '../../machinery/deadline.js';
import { badRequest, serviceUnavailable } from '../../machinery/errors/status.js';
import type { Exchange } from '../exchange.js';
import { streamQuery } from '../request/stream-options.js';
import { asksForWebSocket, offeredSubprotocols } from '../request/web-socket.js';
import { sendError } from '../response/send-error.js';
import { beginWebSocket, type Framing } from '../response/web-socket.js';
import { offered, type VerbHandler } from './resource-request.js';

export const STREAM_MEDIA_TYPE = 'text/plain';

/** Access is checked only at the start, so even a stream that follows does not last for ever. */
const MAX_FOLLOW_MS = 24 * 3_600_000;

/** Those of a pod's log. */
const SUBPROTOCOLS = new Map<string, Framing['encoding']>([
  ['binary.k8s.io', 'binary'],
  ['base64.binary.k8s.io', 'base64'],
]);

export const handleStream: VerbHandler = async ({ exchange, info, verbs, call, services }) => {
  const { parameters, open } = offered(verbs.stream);
  const query = streamQuery(parameters, info.query, call);
  const framing = asksForWebSocket(exchange.request) ? framingFor(exchange) : undefined;
  const begin = async () => {
    if (exchange.response.headersSent) return;
    if (framing) await beginWebSocket(exchange, framing);
    else exchange.begin(200, { 'content-type': STREAM_MEDIA_TYPE, 'x-content-type-options': 'nosniff' });
  };

  const lifetime = deadline(call.signal, MAX_FOLLOW_MS);
  // A clean end would say that the text is complete. This does not wait for the source, which may ignore its signal.
  const cutShort = () => {
    if (!exchange.isOver)
      sendError(exchange, serviceUnavailable('this server cannot go on with the stream; ask again'));
  };
  lifetime.signal.addEventListener('abort', cutShort);
  try {
    if (info.follows) services.watches.add(lifetime);
    for await (const text of open({ ...call, signal: lifetime.signal }, query)) {
      await begin();
      await exchange.write(text);
    }
    await begin();
    exchange.end();
  } finally {
    lifetime.signal.removeEventListener('abort', cutShort);
    lifetime.end();
  }
};

function framingFor({ request }: Exchange): Framing {
  const { names } = offeredSubprotocols(request);
  const protocol = names.find((name) => SUBPROTOCOLS.has(name));
  if (protocol === undefined && names.length > 0) {
    throw badRequest(`the WebSocket subprotocol must be ${[...SUBPROTOCOLS.keys()].join(' or ')}, or be left out`);
  }
  return { protocol, encoding: SUBPROTOCOLS.get(protocol ?? '') ?? 'binary', greets: true };
}
