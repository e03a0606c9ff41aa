import { hasCode } from '../../../client/api-error.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { API_SERVICES_PATH, apiServiceNames, serviceBehind } from '../../cluster/api-services.js';
import type { ClusterClient } from '../../cluster/connect.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { Workload } from './workload.js';

/**
 * One call by `doctor`. Longer than the aggregator's 10 s for a TLS handshake, so that its message is the one shown.
 */
const CALL_TIMEOUT_MS = 15_000;
const WORKLOAD_KINDS = ['DaemonSet', 'StatefulSet', 'Deployment'];

export interface ApiService {
  readonly name: string;
  /** Undefined if the cluster does not have it. */
  readonly object: unknown;
}

interface Site {
  readonly api: ApiDefinition;
  readonly namespace: string;
  readonly client: ClusterClient;
  /** The pods' `app.kubernetes.io/name`, if it is not the program's. */
  readonly app?: string;
  /** Helm's, for a server of CRDs. */
  readonly release?: string;
}

/** What the cluster holds of one API's server. Each part is read once, when a check first asks for it. */
export class Installation {
  readonly api: ApiDefinition;
  readonly namespace: string;
  readonly client: ClusterClient;
  readonly release: string | undefined;
  readonly #site: Site;
  readonly #podLabels: [string, string][];
  readonly #answers: Map<string, Promise<unknown>>;

  constructor(site: Site, answers = new Map<string, Promise<unknown>>()) {
    this.api = site.api;
    this.namespace = site.namespace;
    this.client = site.client;
    this.release = site.release;
    this.#site = site;
    this.#answers = answers;
    this.#podLabels = [
      ['app.kubernetes.io/name', site.app ?? site.api.name],
      ['app.kubernetes.io/component', 'server'],
    ];
  }

  withResources(resources: ApiDefinition['resources']): Installation {
    return new Installation({ ...this.#site, api: { ...this.api, resources } }, this.#answers);
  }

  /** One that has read nothing yet. */
  afresh(): Installation {
    return new Installation(this.#site);
  }

  get kinds(): Kind[] {
    return this.api.resources.map(({ kind }) => kind);
  }

  get groups(): string[] {
    return [...new Set(this.kinds.map(({ group }) => group))];
  }

  /** Such a server takes its groups over from the cluster's CRDs. Any other clashes with them. */
  get servesCrds(): boolean {
    return this.kinds.length > 0 && this.kinds.every(({ crd }) => crd !== undefined);
  }

  get podSelector(): string {
    return this.#podLabels.map((label) => label.join('=')).join();
  }

  /** The command that shows the servers' logs. */
  get logsCommand(): string {
    return `kubectl -n ${this.namespace} logs -l ${this.podSelector} --tail=20`;
  }

  get(path: string, query: Record<string, string> = {}): Promise<unknown> {
    const key = JSON.stringify([path, query]);
    const call = { method: 'GET', path, query, timeoutMs: CALL_TIMEOUT_MS } as const;
    const answer = this.#answers.get(key) ?? this.client.send(call);
    this.#answers.set(key, answer);
    return answer;
  }

  /** Undefined if there is no such object. */
  find(path: string): Promise<unknown> {
    return this.get(path).catch((error: unknown) => {
      if (!hasCode(error, 404)) throw error;
    });
  }

  async isAllowed(spec: object): Promise<boolean> {
    const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
    const review = await this.client.send({ method: 'POST', path, body: { spec }, timeoutMs: CALL_TIMEOUT_MS });
    return valueAt(review, ['status', 'allowed']) === true;
  }

  /** False also if the caller may not look: the checks then say what they could not see. */
  isAbsent(): Promise<boolean> {
    return Promise.all([this.apiServices(), this.findWorkload()]).then(
      ([services, workload]) =>
        workload === undefined && !services.some(({ object }) => valueAt(object, ['spec', 'service'])),
      () => false,
    );
  }

  /** Whether the aggregator reaches the server by a host's name, and no workload runs it. */
  async isOutsideCluster(): Promise<boolean> {
    try {
      const [first] = await this.apiServices();
      const [namespace, name] = serviceBehind(first?.object)?.split('/') ?? [];
      if (namespace !== this.namespace || !name || (await this.findWorkload())) return false;
      return stringAt(await this.get(corePath(namespace, 'services', name)), 'spec', 'type') === 'ExternalName';
    } catch {
      // The checks then say what they could not see.
      return false;
    }
  }

  apiServices(): Promise<ApiService[]> {
    const read = (name: string) => this.find(`${API_SERVICES_PATH}/${name}`);
    return Promise.all(apiServiceNames(this.kinds).map(async (name) => ({ name, object: await read(name) })));
  }

  /** Those that run or are meant to. */
  async pods(): Promise<unknown[]> {
    const list = await this.get(corePath(this.namespace, 'pods'), { labelSelector: this.podSelector });
    return listAt(list, 'items').filter(
      (pod) =>
        !stringAt(pod, 'metadata', 'deletionTimestamp') &&
        !['Succeeded', 'Failed'].includes(stringAt(pod, 'status', 'phase')),
    );
  }

  async findWorkload(): Promise<Workload | undefined> {
    const runsServer = (object: unknown) =>
      this.#podLabels.every(
        ([key, value]) => stringAt(object, 'spec', 'template', 'metadata', 'labels', key) === value,
      );
    for (const kind of WORKLOAD_KINDS) {
      const path = `/apis/apps/v1/namespaces/${encodeURIComponent(this.namespace)}/${kind.toLowerCase()}s`;
      const object = listAt(await this.get(path), 'items').find(runsServer);
      if (object !== undefined) return new Workload(this.api, kind, object);
    }
    return undefined;
  }

  async workload(): Promise<Workload> {
    const workload = await this.findWorkload();
    if (!workload) throw new Error(`the namespace ${this.namespace} has no workload to read the server's flags from`);
    return workload;
  }
}

export const corePath = (namespace: string, ...rest: string[]): string =>
  `/api/v1/namespaces/${[namespace, ...rest].map(encodeURIComponent).join('/')}`;
