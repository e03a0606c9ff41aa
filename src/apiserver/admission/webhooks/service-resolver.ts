import { LRUCache } from 'lru-cache';
import { hasCode } from '../../../client/api-error.js';
import type { ClusterClient } from '../../../client/cluster-client.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import { checkDnsLabel } from '../../../machinery/validation/names.js';
import type { ServiceReference } from './configuration.js';

/** Webhook Services whose address is cached. Several times the number in a large cluster. */
const MAX_SERVICES = 1000;
/** A Service that is made again gets another address, and calls go to the old one for this long at most. */
const FRESH_MS = 5000;
/** Short, so that a Service counts soon after it is mended, yet a flood of writes is no flood of look-ups. */
const UNROUTABLE_MS = 200;
/** How long to wait for a webhook's Service to be read. Short, so that the last known address can still be tried. */
const LOOK_UP_TIMEOUT_MS = 2000;

/** A `guess` is the Service's DNS name, for when this server may not read the Service. */
export type Route =
  { readonly kind: 'host' | 'guess'; readonly host: string } | { readonly kind: 'none'; readonly why: string };

/** The name that a service's certificate must bear. */
export const dnsNameOf = ({ name, namespace }: ServiceReference): string => `${name}.${namespace}.svc`;

/** Finds where to connect to a Service from its object, as kube-apiserver does, and so needs no cluster DNS. */
export class ServiceResolver {
  readonly #client: Pick<ClusterClient, 'send'>;
  readonly #routes = new LRUCache<string, Route, ServiceReference>({
    max: MAX_SERVICES,
    ttl: FRESH_MS,
    ignoreFetchAbort: true,
    fetchMethod: async (_key, lastKnown, { context, options }) => {
      const route = await this.#lookUp(context, lastKnown);
      if (route.kind === 'none') options.ttl = UNROUTABLE_MS;
      return route;
    },
  });

  constructor(client: Pick<ClusterClient, 'send'>) {
    this.#client = client;
  }

  /** Rejects if the cluster cannot say, and has not said before. */
  async routeTo(service: ServiceReference): Promise<Route> {
    const { namespace, name, port } = service;
    // Nothing but names goes into the path.
    const isNamed = [namespace, name].every((each) => checkDnsLabel(each).length === 0);
    return isNamed ? this.#routes.forceFetch(`${namespace}/${name}:${port}`, { context: service }) : missing(service);
  }

  async #lookUp(service: ServiceReference, lastKnown: Route | undefined): Promise<Route> {
    const path = `/api/v1/namespaces/${service.namespace}/services/${service.name}`;
    // With an address in hand, a busy cluster is not worth waiting for.
    const patience = { timeoutMs: LOOK_UP_TIMEOUT_MS, maxRetries: lastKnown ? 0 : undefined };
    try {
      return routeIn(await this.#client.send({ method: 'GET', path, ...patience }), service);
    } catch (error) {
      if (hasCode(error, 404)) return missing(service);
      if (hasCode(error, 403)) return { kind: 'guess', host: dnsNameOf(service) };
      if (lastKnown) return lastKnown;
      throw error;
    }
  }
}

const missing = ({ name }: ServiceReference): Route => ({ kind: 'none', why: `service "${name}" not found` });

function routeIn(object: unknown, { name, port }: ServiceReference): Route {
  const spec = valueAt(object, ['spec']);
  if (stringAt(spec, 'type') === 'ExternalName') return { kind: 'host', host: stringAt(spec, 'externalName') };
  const host = stringAt(spec, 'clusterIP');
  if (host === 'None' || !host) return { kind: 'none', why: 'cannot route to service with ClusterIP "None"' };
  const hasPort = listAt(spec, 'ports').some((each) => valueAt(each, ['port']) === port);
  return hasPort
    ? { kind: 'host', host }
    : { kind: 'none', why: `no service port ${port} found for service "${name}"` };
}
