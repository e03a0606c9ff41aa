import { deadline } from '../../../machinery/abort.js';
import { fieldError, invalid, type FieldError } from '../../../machinery/errors/field-errors.js';
import { badRequest, serviceUnavailable } from '../../../machinery/errors/status.js';
import type { QueryParameter, QueryParameters, QueryValues } from '../../registry/subresources/subresource.js';
import type { Call } from '../../registry/verbs.js';
import type { Exchange } from '../exchange.js';
import { booleanParameter, integerParameter } from '../request/query.js';
import { asksForWebSocket, offeredSubprotocols } from '../request/web-socket.js';
import { sendError } from '../response/send-error.js';
import { beginWebSocket, type Framing } from '../response/web-socket.js';
import { offered, type VerbHandler } from './resource-request.js';

export const STREAM_MEDIA_TYPE = 'text/plain';

/** How long a streamed subresource may be followed, since access is checked only at the start. */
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
    if (info.follows) services.watches.add({ group: info.group, lifetime });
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

/** Throws 400 for a value of the wrong type, and 422 for those out of bounds. */
function streamQuery(parameters: QueryParameters, query: URLSearchParams, { codec, name }: Call): QueryValues {
  const declared = Object.entries(parameters);
  const values = Object.fromEntries(declared.map(([key, parameter]) => [key, valueOf(query, key, parameter)]));
  const errors = declared.flatMap(([key, parameter]) => boundErrors(key, values[key], parameter));
  if (errors.length > 0) throw invalid(codec.kind, name, errors);
  return values;
}

function valueOf(query: URLSearchParams, key: string, { type }: QueryParameter): QueryValues[string] {
  switch (type) {
    case 'boolean':
      return booleanParameter(query, key) ?? false;
    case 'integer':
      return integerParameter(query, key);
    case 'string':
      return query.get(key) ?? undefined;
  }
}

function boundErrors(key: string, value: QueryValues[string], parameter: QueryParameter): FieldError[] {
  if (parameter.type !== 'integer' || typeof value !== 'number') return [];
  const { minimum = -Infinity, maximum = Infinity } = parameter;
  if (value < minimum) return [fieldError.invalid(key, value, `must be greater than or equal to ${minimum}`)];
  if (value > maximum) return [fieldError.invalid(key, value, `must be less than or equal to ${maximum}`)];
  return [];
}
