import { hasCode } from '../../../client/api-error.js';
import type { Call } from '../../../client/cluster-client.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { Informer } from '../../../client/informer.js';
import { onAbort } from '../../../machinery/abort.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import { API_SERVICES_PATH, CRD_PRIORITIES, groupIn, pointsAt } from '../api-services.js';
import { apiServicesListedOn } from '../crd-servers.js';
import type { Cluster } from '../follow.js';
import { apiServicesOf, installedCrds } from '../installed-crds.js';
import { CHECK_INTERVAL_MS, keepReconciling } from '../keep-reconciling.js';
import { differences, safeBeside, type Changes, type Registrations } from './plan.js';

/** One call to the cluster about the server's APIServices. */
const CALL_TIMEOUT_MS = 10_000;
const NAME_LABEL = 'app.kubernetes.io/name';
/** What an APIService takes over from the Service: the labels that find it, and cert-manager's order to fill it. */
const INHERITED = {
  labels: [NAME_LABEL, 'app.kubernetes.io/instance'],
  annotations: ['cert-manager.io/inject-ca-from'],
};

export interface RegistrarOptions {
  readonly cluster: Cluster;
  readonly service: NamespacedName;
  readonly apiServices: readonly string[];
  /** A group that has moved out is not registered again when its CRDs go: its 429 would hold up every namespace's deletion. */
  readonly hasLeft?: (group: string) => boolean;
}

/** Registers the groups that nothing else serves, and keeps up the APIServices that point here. It takes none over. */
export function keepRegistered(options: RegistrarOptions): { close(): void } {
  const closing = new AbortController();
  void keepReconciling(new Registrar(options, closing.signal), CHECK_INTERVAL_MS, closing.signal);
  return { close: () => closing.abort() };
}

class Registrar {
  readonly #options: RegistrarOptions;
  readonly #signal: AbortSignal;
  #lastFailure: string | undefined;

  constructor(options: RegistrarOptions, signal: AbortSignal) {
    this.#options = options;
    this.#signal = signal;
  }

  watch(onChange: () => void): void {
    const { client } = this.#options.cluster;
    // A pass meets the same error, and logs it.
    const informer = new Informer({ client, path: API_SERVICES_PATH, parse: () => null, onChange, onError: onChange });
    onAbort(this.#signal, () => informer.close());
  }

  async pass(): Promise<boolean> {
    try {
      await this.#reconcile();
      this.#lastFailure = undefined;
      return true;
    } catch (error) {
      const why = messageOf(error);
      const isNews = !hasCode(error, 409) && !this.#signal.aborted && why !== this.#lastFailure;
      if (isNews) this.#options.cluster.log.warn({ why }, 'cannot keep the APIServices up to date; retrying');
      this.#lastFailure = why;
      return false;
    }
  }

  async #reconcile(): Promise<void> {
    const { service: address, apiServices: served, cluster } = this.#options;
    const service = await this.#send('GET', `/api/v1/namespaces/${address.namespace}/services/${address.name}`);
    const all = listAt(await this.#send('GET', API_SERVICES_PATH), 'items');
    const here = new Map(all.filter((each) => pointsAt(each, address)).map((each) => [nameOf(each), each]));
    const { create, remove } = await this.#plan({
      served,
      wanted: apiServicesListedOn(service) ?? served,
      here: [...here.keys()],
      elsewhere: all.map(nameOf).filter((name) => !here.has(name)),
      labelled: [...here.keys()].filter((name) => stringAt(here.get(name), 'metadata', 'labels', NAME_LABEL)),
    });

    for (const name of create.filter((each) => !this.#options.hasLeft?.(groupIn(each)))) {
      await this.#create(name, service);
      cluster.log.info({ apiService: name }, 'registered a version with the aggregator');
    }
    for (const [name, apiService] of here) if (served.includes(name)) await this.#align(apiService, service);
    for (const name of remove) {
      const preconditions = { resourceVersion: stringAt(here.get(name), 'metadata', 'resourceVersion') };
      await this.#send('DELETE', `${API_SERVICES_PATH}/${name}`, { body: { preconditions } });
      cluster.log.info({ apiService: name }, 'removed the APIService of a version that is no longer served');
    }
  }

  async #plan(registrations: Registrations): Promise<Changes> {
    const changes = differences(registrations);
    const groups = new Set([...changes.create, ...changes.remove].map(groupIn));
    if (groups.size === 0) return changes;
    const crds = await installedCrds(this.#options.cluster.client, groups, this.#signal);
    return safeBeside(crds.flatMap(apiServicesOf), changes, registrations);
  }

  /** RBAC can limit an apply to one name, and not a POST. With a resourceVersion, it fails on an object that exists. */
  async #create(name: string, service: unknown): Promise<void> {
    const group = groupIn(name);
    const body = {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { name, resourceVersion: '1' },
      spec: {
        group,
        version: name.slice(0, -group.length - 1),
        ...CRD_PRIORITIES,
        service: { ...this.#options.service, port: portOf(service) },
      },
    };
    const apply = { contentType: 'application/apply-patch+yaml', query: { fieldManager: 'registrar' } };
    await this.#send('PATCH', `${API_SERVICES_PATH}/${name}`, { ...apply, body });
  }

  async #align(apiService: unknown, service: unknown): Promise<void> {
    const [wanted, port] = [inherited(service), portOf(service)];
    const isSamePort = valueAt(apiService, ['spec', 'service', 'port']) === port;
    if (isSamePort && JSON.stringify(inherited(apiService)) === JSON.stringify(wanted)) return;
    // The resourceVersion keeps this from an APIService that has just been handed back.
    const metadata = { ...wanted, resourceVersion: stringAt(apiService, 'metadata', 'resourceVersion') };
    const body = { metadata, spec: { service: { port } } };
    await this.#send('PATCH', `${API_SERVICES_PATH}/${nameOf(apiService)}`, { body });
  }

  #send(method: Call['method'], path: string, rest: Partial<Call> = {}): Promise<unknown> {
    const { client } = this.#options.cluster;
    return client.send({ method, path, timeoutMs: CALL_TIMEOUT_MS, signal: this.#signal, ...rest });
  }
}

const nameOf = (object: unknown): string => stringAt(object, 'metadata', 'name');

const portOf = (service: unknown): unknown => valueAt(listAt(service, 'spec', 'ports')[0], ['port']);

/** As a merge patch, in which null removes a key. */
function inherited(object: unknown): object {
  const pick = (field: keyof typeof INHERITED) =>
    Object.fromEntries(INHERITED[field].map((key) => [key, stringAt(object, 'metadata', field, key) || null]));
  return { labels: pick('labels'), annotations: pick('annotations') };
}
