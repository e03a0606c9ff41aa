import { isIP } from 'node:net';
import { hasCode, orAbsent } from '../../../client/api-error.js';
import type { Call } from '../../../client/cluster-client.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { Informer } from '../../../client/informer.js';
import { onAbort } from '../../../machinery/abort.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { valueAt } from '../../../machinery/json.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import { API_SERVICES_PATH, apiServicesListedOn, CRD_PRIORITIES, groupIn, pointsAt } from '../api-services.js';
import { conditionOf, holds, nameOf } from '../objects.js';
import type { Cluster } from '../follow.js';
import { apiServicesOf, crdMetadata, installedCrds } from '../installed-crds.js';
import { CHECK_INTERVAL_MS, keepReconciling } from '../keep-reconciling.js';
import { hasWantedMetadata, NAME_LABEL, wantedMetadata, type Sources } from './metadata.js';
import { differences, safeBeside, type Changes, type Registrations } from './plan.js';

/** One call to the cluster about the server's APIServices. */
const CALL_TIMEOUT_MS = 10_000;
const READINESS_POLL_MS = 100;
const IP_ADDRESSES_PATH = '/apis/networking.k8s.io/v1/ipaddresses';
/** For a new APIService to turn Available. That takes seconds, or one of the aggregator's one-minute back-offs. */
const REACH_TIMEOUT_MS = 3 * 60_000;
/** On an APIService until it has been Available, so that a server which restarts goes on waiting for that. */
const UNPROVEN = 'apiserver/unproven';

export interface RegistrarOptions {
  readonly cluster: Cluster;
  readonly service: NamespacedName;
  /** A ClusterRole, to own the APIServices on a cluster that has no IPAddress for the Service. */
  readonly owner: string | undefined;
  readonly apiServices: readonly string[];
  /** Such a server shares its groups with the cluster's CRDs, and is of use before any of them has moved in. */
  readonly servesCrds: boolean;
  /** By every check but the registration itself. */
  readonly isReady: () => boolean;
  /** A group that has moved out is not registered again when its CRDs go: its 429 would hold up every namespace's deletion. */
  readonly hasLeft: (group: string) => boolean;
  readonly timing?: { readonly checkIntervalMs: number; readonly reachTimeoutMs: number };
}

export interface Registration {
  readonly isComplete: boolean;
  close(): void;
}

/**
 * Registers the groups that nothing else serves, and keeps up the APIServices that point here. It takes none over. An
 * APIService that gets no answer keeps every namespace from being deleted, so it makes none until the server is ready,
 * and removes those that cannot work.
 */
export function keepRegistered(options: RegistrarOptions): Registration {
  const registrar = new Registrar(options);
  void keepReconciling(registrar, options.timing?.checkIntervalMs ?? CHECK_INTERVAL_MS, registrar.signal);
  return registrar;
}

class Registrar implements Registration {
  isComplete = false;
  readonly #options: RegistrarOptions;
  readonly #closing = new AbortController();
  /** Since when this server has been ready for each APIService that has never been Available. */
  readonly #waitingSinceMs = new Map<string, number>();
  readonly #unreachable = new Set<string>();
  #lastFailure: string | undefined;

  constructor(options: RegistrarOptions) {
    this.#options = options;
  }

  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  close(): void {
    this.#closing.abort();
  }

  watch(onChange: () => void): void {
    const { cluster, service, isReady } = this.#options;
    // A pass meets the same error, and logs it.
    const common = { client: cluster.client, parse: () => null, onChange, onError: onChange };
    const selectors = { fieldSelector: `metadata.name=${service.namespace}` };
    const informers = [
      new Informer({ ...common, path: API_SERVICES_PATH }),
      new Informer({ ...common, path: '/api/v1/namespaces', selectors }),
    ];
    let wasReady = false;
    const polling = setInterval(() => {
      if (isReady() === wasReady) return;
      wasReady = !wasReady;
      onChange();
    }, READINESS_POLL_MS);
    onAbort(this.signal, () => {
      clearInterval(polling);
      for (const informer of informers) informer.close();
    });
  }

  async pass(): Promise<boolean> {
    try {
      await this.#reconcile();
      this.#lastFailure = undefined;
      return true;
    } catch (error) {
      const why = messageOf(error);
      const isNews = !hasCode(error, 409) && !this.signal.aborted && why !== this.#lastFailure;
      if (isNews) this.#options.cluster.log.warn({ why }, 'cannot keep the APIServices up to date; retrying');
      this.#lastFailure = why;
      return false;
    }
  }

  async #reconcile(): Promise<void> {
    const { service: address, cluster, servesCrds, isReady, hasLeft } = this.#options;
    const service = await this.#liveService();
    const all = listAt(await this.#send('GET', API_SERVICES_PATH), 'items');
    const here = new Map(all.filter((each) => pointsAt(each, address)).map((each) => [nameOf(each), each]));
    this.#noteUnreachable(here);
    const canWork = (name: string) => service !== undefined && !this.#unreachable.has(name);
    const listed = apiServicesListedOn(service) ?? this.#options.apiServices;
    const served = this.#options.apiServices.filter(canWork);
    const { create, remove } = await this.#plan({
      served,
      wanted: listed.filter(canWork),
      here: [...here.keys()],
      elsewhere: all.map(nameOf).filter((name) => !here.has(name)),
      labelled: [...here.keys()].filter((name) => stringAt(here.get(name), 'metadata', 'labels', NAME_LABEL)),
    });

    if (service !== undefined) {
      const sources = await this.#sources(service);
      for (const [name, apiService] of here) if (served.includes(name)) await this.#align(apiService, sources);
      if (isReady()) {
        for (const name of create.filter((each) => !hasLeft(groupIn(each)))) await this.#create(name, sources);
        const due = this.#options.apiServices.filter((name) => listed.includes(name));
        const missing = servesCrds ? [] : due.filter((name) => !here.has(name) && !create.includes(name));
        this.isComplete = missing.length === 0;
        const taken = missing.filter(canWork);
        if (taken.length > 0) throw new Error(`a CRD or another server has the group of ${taken.join(', ')}`);
      }
    }
    for (const name of remove) {
      const preconditions = { resourceVersion: stringAt(here.get(name), 'metadata', 'resourceVersion') };
      await this.#send('DELETE', `${API_SERVICES_PATH}/${name}`, { body: { preconditions } });
      cluster.log.info({ apiService: name }, 'removed the APIService of a version that is no longer served');
    }
    if (service === undefined)
      throw new Error(`the Service ${address.namespace}/${address.name} is missing, or about to go`);
  }

  /** Undefined once the server is being uninstalled. Its own namespace could not go while its APIServices stand. */
  async #liveService(): Promise<unknown> {
    const { namespace, name } = this.#options.service;
    const path = `/api/v1/namespaces/${namespace}`;
    if (stringAt(await this.#send('GET', path), 'metadata', 'deletionTimestamp')) return undefined;
    return orAbsent(this.#send('GET', `${path}/services/${name}`));
  }

  #noteUnreachable(here: ReadonlyMap<string, unknown>): void {
    const { cluster, isReady, timing } = this.#options;
    for (const [name, apiService] of here) {
      if (!isReady() || !isUnproven(apiService) || holds(apiService, 'Available')) this.#waitingSinceMs.delete(name);
      else if (!this.#waitingSinceMs.has(name)) this.#waitingSinceMs.set(name, performance.now());
      const waitedMs = performance.now() - (this.#waitingSinceMs.get(name) ?? Infinity);
      if (waitedMs < (timing?.reachTimeoutMs ?? REACH_TIMEOUT_MS) || this.#unreachable.has(name)) continue;
      this.#unreachable.add(name);
      const why = stringAt(conditionOf(apiService, 'Available'), 'message');
      const cure =
        "open firewalls and network policies to the server's port, or use the host network; then restart the pod";
      cluster.log.error({ apiService: name, why, cure }, 'kube-apiserver cannot reach this server');
    }
  }

  async #plan(registrations: Registrations): Promise<Changes> {
    const changes = differences(registrations);
    const groups = new Set([...changes.create, ...changes.remove].map(groupIn));
    if (groups.size === 0 || !this.#options.servesCrds) return changes;
    const crds = await installedCrds(this.#options.cluster.client, groups, this.signal);
    return safeBeside(crds.flatMap(apiServicesOf), changes, registrations);
  }

  async #sources(service: unknown): Promise<Sources> {
    const { cluster, servesCrds, apiServices } = this.#options;
    const owner = await this.#owner(service);
    if (owner === undefined || !servesCrds) return { service, owner, crds: [] };
    return { service, owner, crds: await crdMetadata(cluster.client, new Set(apiServices.map(groupIn)), this.signal) };
  }

  /**
   * A Service cannot own what is cluster-scoped, but its IPAddress can, and goes with it. So the garbage collector
   * deletes the APIServices even if the namespace is deleted while no server runs. Kubernetes has those since 1.33.
   */
  async #owner(service: unknown): Promise<unknown> {
    const [ip, role] = [stringAt(service, 'spec', 'clusterIP'), this.#options.owner];
    const address = isIP(ip) ? await orAbsent(this.#send('GET', `${IP_ADDRESSES_PATH}/${ip}`)) : undefined;
    if (address !== undefined || role === undefined) return address;
    return this.#send('GET', `/apis/rbac.authorization.k8s.io/v1/clusterroles/${encodeURIComponent(role)}`);
  }

  /** RBAC can limit an apply to one name, and not a POST. With a resourceVersion, it fails on an object that exists. */
  async #create(name: string, sources: Sources): Promise<void> {
    const group = groupIn(name);
    const withoutNulls = (_key: string, value: unknown) => value ?? undefined;
    const apiService = {
      apiVersion: 'apiregistration.k8s.io/v1',
      kind: 'APIService',
      metadata: { ...wantedMetadata(name, sources, { [UNPROVEN]: 'true' }), name, resourceVersion: '1' },
      spec: {
        group,
        version: name.slice(0, -group.length - 1),
        ...CRD_PRIORITIES,
        service: { ...this.#options.service, port: portOf(sources.service) },
      },
    };
    await this.#send('PATCH', `${API_SERVICES_PATH}/${name}`, {
      contentType: 'application/apply-patch+yaml',
      query: { fieldManager: 'registrar' },
      body: Buffer.from(JSON.stringify(apiService, withoutNulls)),
    });
    this.#waitingSinceMs.delete(name);
    this.#options.cluster.log.info({ apiService: name }, 'registered a version with the aggregator');
  }

  async #align(apiService: unknown, sources: Sources): Promise<void> {
    const [name, port] = [nameOf(apiService), portOf(sources.service)];
    const isJustProven = isUnproven(apiService) && holds(apiService, 'Available');
    const isSamePort = valueAt(apiService, ['spec', 'service', 'port']) === port;
    if (!isJustProven && isSamePort && hasWantedMetadata(apiService, sources)) return;
    // The resourceVersion keeps this from an APIService that has just been handed back.
    const resourceVersion = stringAt(apiService, 'metadata', 'resourceVersion');
    const metadata = wantedMetadata(name, sources, isJustProven ? { [UNPROVEN]: null } : {});
    const body = { metadata: { ...metadata, resourceVersion }, spec: { service: { port } } };
    await this.#send('PATCH', `${API_SERVICES_PATH}/${name}`, { body });
  }

  #send(method: Call['method'], path: string, rest: Partial<Call> = {}): Promise<unknown> {
    const { client } = this.#options.cluster;
    return client.send({ method, path, timeoutMs: CALL_TIMEOUT_MS, signal: this.signal, ...rest });
  }
}

const portOf = (service: unknown): unknown => valueAt(listAt(service, 'spec', 'ports')[0], ['port']);

const isUnproven = (apiService: unknown): boolean => stringAt(apiService, 'metadata', 'annotations', UNPROVEN) !== '';
