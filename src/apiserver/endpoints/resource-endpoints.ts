import { quote } from '../../machinery/errors/field-errors.js';
import {
  badRequest,
  methodNotAllowed,
  notFound,
  pathNotFound,
  verbNotSupported,
} from '../../machinery/errors/status.js';
import type { ResourceRequestInfo } from '../../machinery/request-info.js';
import { apiVersionOf } from '../../machinery/scheme/object-type.js';
import type { ResourceInVersion, ServedGroup } from './catalog.js';
import type { Filter } from './exchange.js';
import type { EndpointServices } from './verbs/resource-request.js';
import { VERBS, type VerbEntry } from './verbs/verb-table.js';
import type { Exchange } from './exchange.js';

const SUBRESOURCE_VERBS = ['get', 'update', 'patch'];

/** Serves resource requests, and passes the others on. It goes by the RequestInfo that was authorized, never the URL. */
export function resourceEndpoints(catalog: readonly ServedGroup[], services: EndpointServices): Filter {
  const routes = new Map<string, ResourceInVersion>();
  for (const { apiVersion, resources } of catalog.flatMap(({ versions }) => versions)) {
    for (const served of resources) {
      const route = `${apiVersion}/${served.codec.kind.plural}`;
      if (routes.has(route)) throw new Error(`two resources claim the path /apis/${route}`);
      routes.set(route, served);
    }
  }

  return (exchange) => {
    const { info } = exchange;
    if (info.kind !== 'resource') return undefined;
    const served = routes.get(`${apiVersionOf(info.group, info.version)}/${info.resource}`);
    if (served === undefined || info.rest.length > 0) throw pathNotFound();
    const { resource, codec } = served;
    const { namespace, name, subresource } = info;
    const verbs = subresource ? resource.subresources.get(subresource) : resource.verbs;
    if (namespace !== '' && !codec.kind.namespaced) throw pathNotFound();
    if (verbs === undefined) throw codec.kind.crd ? notFound(codec.kind, name) : pathNotFound();
    if (codec.kind.crd && ['status', 'scale'].includes(subresource) && !SUBRESOURCE_VERBS.includes(info.verb)) {
      throw verbNotSupported(codec.kind, info.verb);
    }

    const named = VERBS.filter((entry) => entry.name === info.verb);
    const verb = named.find(({ needs }) => verbs[needs] !== undefined) ?? named[0];
    if (verb === undefined || exchange.request.method === 'HEAD') throw methodNotAllowed();
    checkTarget(verb, info, codec.kind.namespaced);

    if (/%|^\.\.?$/.test(name))
      throw badRequest(`Name parameter invalid: ${quote(name)}: may not hold '%', nor be '.' or '..'`);

    const warn = warningsFor(exchange);
    if (codec.version.deprecationWarning !== undefined) warn(codec.version.deprecationWarning);
    const annotate = (key: string, value: string) => exchange.recorder?.annotate(key, value);
    const { user, signal, share } = exchange;
    const call = { codec, namespace, name, subresource, query: info.query, user, signal, warn, annotate, share };
    return verb.handle({ exchange, info, resource, verbs, codec: verbs.codec ?? codec, call, services });
  };
}

function checkTarget({ on }: VerbEntry, { namespace, name }: ResourceRequestInfo, namespaced: boolean): void {
  if (on === 'anywhere') return;
  const lacksNamespace = namespaced && namespace === '';
  if (lacksNamespace && name !== '') throw pathNotFound();
  if (lacksNamespace || (on === 'object') !== (name !== '')) throw methodNotAllowed();
}

/** All the warnings of one response, as in Kubernetes. It keeps the headers within what every client takes. */
const MAX_TOTAL_LENGTH = 4096;
/** What each warning is cut to, once they are too long together. */
const MAX_CROWDED_LENGTH = 256;

/** Makes the function that adds a Warning header. A repeat is sent once, since a write may run several times. */
function warningsFor({ response }: Exchange): (message: string) => void {
  const messages = new Set<string>();
  let crowdedLength = 0;
  return (message) => {
    if (response.headersSent || message === '' || messages.has(message) || crowdedLength >= MAX_TOTAL_LENGTH) return;
    messages.add(message);
    crowdedLength += Math.min(message.length, MAX_CROWDED_LENGTH);
    const all = [...messages];
    const isCrowded = all.join('').length > MAX_TOTAL_LENGTH;
    response.setHeader(
      'warning',
      all.map((text) => toHeader(isCrowded ? text.slice(0, MAX_CROWDED_LENGTH) : text)),
    );
  };
}

function toHeader(message: string): string {
  const quoted = message.replace(/\p{Cc}/gu, ' ').replace(/["\\]/g, '\\$&');
  // Node writes a header's characters as Latin-1, and clients read its bytes as UTF-8.
  return `299 - "${Buffer.from(quoted).toString('latin1')}"`;
}
