import type { X509Certificate } from 'node:crypto';
import type { Logger } from '../../../machinery/logger.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { Cluster } from '../../cluster/follow.js';
import { apiServiceObject, publish, readRegistration, type Registration } from './api-service.js';
import { encodeBundle, includes, type Leaf, type Material } from './material.js';
import type { NamedObject } from './named-object.js';
import { shouldSwitchTo, type Lifetimes, type Situation } from './plan.js';
import { reconcileSecret, secretObject } from './secret.js';

export interface ReconcilerOptions {
  readonly cluster: Cluster;
  readonly secret: NamespacedName;
  readonly service: NamespacedName;
  readonly apiServices: readonly string[];
  readonly lifetimes: Lifetimes;
  readonly now: () => number;
  readonly onSwitch: (leaf: Leaf) => void;
  readonly signal: AbortSignal;
}

/** Brings the Secret, the APIServices and this server's own certificate into line, a pass at a time. */
export class Reconciler {
  readonly #options: ReconcilerOptions;
  readonly #log: Logger;
  readonly #secret: NamedObject;
  readonly #apiServices: readonly NamedObject[];
  #remembered: Material | undefined;
  #serving: Situation['serving'];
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
    const read = await Promise.all(this.#apiServices.map((object) => this.#read(object)));
    const registrations = read.filter((registration) => registration !== undefined);
    this.#noteTrust(read.map((registration) => registration?.bundle ?? []));

    const isSecretCurrent = await this.#reconcileSecret(registrations.flatMap(({ bundle }) => bundle));
    const material = this.#remembered;
    if (material === undefined) return false;

    const needsBundle = ({ bundle }: Registration) =>
      // A bundle from memory may be out of date: it is only better than one that fails.
      isSecretCurrent ? encodeBundle(bundle) !== encodeBundle(material.bundle) : !this.#isCoveredBy(bundle);
    const outcomes = await Promise.all(
      registrations.map((registration) => this.#publish(registration, needsBundle(registration), material)),
    );
    // What was only just written counts in the next pass, which the write itself sets off.
    this.#isPublished ||= read.every((registration) => this.#isCoveredBy(registration?.bundle ?? []));
    return isSecretCurrent && registrations.length === read.length && outcomes.every(Boolean);
  }

  async #read(object: NamedObject): Promise<Registration | undefined> {
    try {
      return await readRegistration(object, this.#options.service);
    } catch (error) {
      object.complain(error);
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
    const situation: Situation = {
      nowMs: now(),
      lifetimes,
      host: `${service.name}.${service.namespace}.svc`,
      remembered: this.#remembered,
      serving: this.#serving,
      published,
      trustedSinceMs: this.#trustedSinceMs,
    };
    try {
      const { material, changed, wasWhole } = await reconcileSecret(this.#secret, situation);
      if (!wasWhole && this.#remembered) this.#log.warn({ changed }, 'put back the Secret of the serving certificate');
      else if (changed.length > 0) this.#log.info({ changed }, 'wrote the Secret of the serving certificate');
      this.#remembered = material;
      if (shouldSwitchTo(material.leaf, situation)) this.#switchTo(material.leaf);
      this.#secret.markHealthy();
      return true;
    } catch (error) {
      this.#secret.complain(error);
      return false;
    }
  }

  #switchTo(leaf: Leaf): void {
    this.#options.onSwitch(leaf);
    this.#serving = { leaf, sinceMs: this.#options.now() };
    const { issuer, validTo } = leaf.certificate;
    this.#log.info({ issuer, validTo }, 'serving with a new certificate');
  }

  async #publish(registration: Registration, isNeeded: boolean, { bundle }: Material): Promise<boolean> {
    try {
      if (isNeeded) {
        await publish(registration, bundle);
        this.#log.info({ object: registration.object.title, cas: bundle.length }, 'published the CA bundle');
      }
      registration.object.markHealthy();
      return true;
    } catch (error) {
      registration.object.complain(error);
      return false;
    }
  }

  #isCoveredBy(bundle: readonly X509Certificate[]): boolean {
    return this.#serving !== undefined && includes(bundle, this.#serving.leaf.issuer);
  }
}
