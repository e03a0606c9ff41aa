import type { X509Certificate } from 'node:crypto';
import { hasCode } from '../../../client/api-error.js';
import { stringAt } from '../../../client/fields.js';
import type { Logger } from '../../../machinery/logger.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import { API_SERVICES_PATH, pointsAt, serviceBehind } from '../../cluster/api-services.js';
import type { Cluster } from '../../cluster/follow.js';
import { ClusterObject } from './cluster-object.js';
import { decodeBundle, encodeBundle, includes, type Leaf, type SecretContent } from './content.js';
import { shouldSwitchTo, type Lifetimes, type ObservedState } from './plan.js';
import { reconcileSecret, secretObject } from './secret.js';

export interface ReconcilerOptions {
  readonly cluster: Cluster;
  readonly secret: NamespacedName;
  readonly service: NamespacedName;
  readonly apiServices: readonly string[];
  readonly skipsOthers?: boolean;
  readonly lifetimes: Lifetimes;
  readonly now: () => number;
  readonly onSwitch: (leaf: Leaf) => void;
  readonly signal: AbortSignal;
}

/** Brings the Secret, the APIServices and this server's own certificate into line, a pass at a time. */
export class Reconciler {
  readonly #options: ReconcilerOptions;
  readonly #log: Logger;
  readonly #secret: ClusterObject;
  readonly #apiServices: readonly ClusterObject[];
  #remembered: SecretContent | undefined;
  #serving: ObservedState['serving'];
  #trustedSinceMs = new Map<string, number>();
  #isPublished = false;

  constructor(options: ReconcilerOptions) {
    const { cluster, secret, apiServices, signal } = options;
    this.#options = options;
    this.#log = cluster.log;
    this.#secret = secretObject(cluster, secret, signal);
    this.#apiServices = apiServices.map((name) => apiServiceObject(cluster, name, signal));
  }

  get isPublished(): boolean {
    return this.#isPublished;
  }

  watch(onChange: () => void): void {
    for (const object of [this.#secret, ...this.#apiServices]) object.watch(onChange);
  }

  /** Resolves to whether all went well. What did not is logged. */
  async pass(): Promise<boolean> {
    // The APIServices come first. The Secret is then at least as new as they are, so no older bundle is published.
    const all = await Promise.all(this.#apiServices.map((object) => this.#read(object)));
    const read = all.filter((apiService) => apiService !== 'skipped');
    const apiServices = read.filter((apiService) => apiService !== undefined);
    // With no APIService to wait for, a new CA must still come into use.
    this.#noteTrust((read.length > 0 ? read : [this.#remembered]).map((holder) => holder?.bundle ?? []));

    const isSecretCurrent = await this.#reconcileSecret(apiServices.flatMap(({ bundle }) => bundle));
    const content = this.#remembered;
    if (content === undefined) return false;

    const needsBundle = ({ bundle }: ApiServiceState) =>
      // A bundle from memory may be out of date: it is only better than one that fails.
      isSecretCurrent ? encodeBundle(bundle) !== encodeBundle(content.bundle) : !this.#isCoveredBy(bundle);
    const outcomes = await Promise.all(
      apiServices.map((apiService) => this.#publish(apiService, needsBundle(apiService), content)),
    );
    // What was only just written counts in the next pass, which the write itself sets off.
    this.#isPublished ||= read.every((apiService) => this.#isCoveredBy(apiService?.bundle ?? []));
    return isSecretCurrent && apiServices.length === read.length && outcomes.every(Boolean);
  }

  async #read(object: ClusterObject): Promise<ApiServiceState | 'skipped' | undefined> {
    const { service, skipsOthers } = this.#options;
    try {
      const apiService = await object.send('GET');
      return skipsOthers && !pointsAt(apiService, service) ? 'skipped' : stateOf(object, apiService, service);
    } catch (error) {
      if (skipsOthers && hasCode(error, 404)) return 'skipped';
      object.logFailure(error);
      return undefined;
    }
  }

  #noteTrust(bundles: readonly (readonly X509Certificate[])[]): void {
    const nowMs = this.#options.now();
    const inAll = bundles.flat().filter((ca) => bundles.every((bundle) => includes(bundle, ca)));
    this.#trustedSinceMs = new Map(inAll.map(({ fingerprint256: id }) => [id, this.#trustedSinceMs.get(id) ?? nowMs]));
  }

  async #reconcileSecret(published: readonly X509Certificate[]): Promise<boolean> {
    const { service, lifetimes, now } = this.#options;
    const state: ObservedState = {
      nowMs: now(),
      lifetimes,
      host: `${service.name}.${service.namespace}.svc`,
      remembered: this.#remembered,
      serving: this.#serving,
      published,
      trustedSinceMs: this.#trustedSinceMs,
    };
    try {
      const { content, changed, wasComplete } = await reconcileSecret(this.#secret, state);
      if (!wasComplete && this.#remembered)
        this.#log.warn({ changed }, 'put back the Secret of the serving certificate');
      else if (changed.length > 0) this.#log.info({ changed }, 'wrote the Secret of the serving certificate');
      this.#remembered = content;
      if (shouldSwitchTo(content.leaf, state)) this.#switchTo(content.leaf);
      this.#secret.markHealthy();
      return true;
    } catch (error) {
      this.#secret.logFailure(error);
      return false;
    }
  }

  #switchTo(leaf: Leaf): void {
    this.#options.onSwitch(leaf);
    this.#serving = { leaf, sinceMs: this.#options.now() };
    const { issuer, validTo } = leaf.certificate;
    this.#log.info({ issuer, validTo }, 'serving with a new certificate');
  }

  async #publish(apiService: ApiServiceState, isNeeded: boolean, { bundle }: SecretContent): Promise<boolean> {
    try {
      if (isNeeded) {
        await publish(apiService, bundle);
        this.#log.info({ object: apiService.object.title, cas: bundle.length }, 'published the CA bundle');
      }
      apiService.object.markHealthy();
      return true;
    } catch (error) {
      apiService.object.logFailure(error);
      return false;
    }
  }

  #isCoveredBy(bundle: readonly X509Certificate[]): boolean {
    return this.#serving !== undefined && includes(bundle, this.#serving.leaf.issuer);
  }
}

/** What an APIService trusted when it was read. */
interface ApiServiceState {
  readonly object: ClusterObject;
  readonly resourceVersion: string;
  readonly bundle: readonly X509Certificate[];
}

function apiServiceObject(cluster: Cluster, name: string, signal: AbortSignal): ClusterObject {
  const cures = {
    forbidden: `kubectl create clusterrole NAME --verb=get,list,watch,patch --resource=apiservices.apiregistration.k8s.io --resource-name=${name}, and bind it to the server's account`,
    missing: `apply the server's manifests again: they hold the APIService ${name}`,
  };
  const collectionPath = API_SERVICES_PATH;
  return new ClusterObject(cluster, { collectionPath, name, title: `APIService ${name}`, cures }, signal);
}

function stateOf(object: ClusterObject, apiService: unknown, service: NamespacedName): ApiServiceState {
  const target = serviceBehind(apiService) ?? '';
  const own = `${service.namespace}/${service.name}`;
  // It belongs to another installation, whose requests a bundle from here would break.
  if (target !== own) throw new Error(`its spec.service is "${target}", but --serving-service is "${own}"`);
  return {
    object,
    resourceVersion: stringAt(apiService, 'metadata', 'resourceVersion'),
    bundle: decodeBundle(stringAt(apiService, 'spec', 'caBundle')),
  };
}

/** Fails with a 409 if the APIService has changed since it was read. */
async function publish(
  { object, resourceVersion }: ApiServiceState,
  bundle: readonly X509Certificate[],
): Promise<void> {
  // Kubernetes refuses a caBundle beside insecureSkipTLSVerify.
  const spec = { caBundle: encodeBundle(bundle), insecureSkipTLSVerify: null };
  await object.send('PATCH', { metadata: { resourceVersion }, spec });
}
