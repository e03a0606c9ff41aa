import type { X509Certificate } from 'node:crypto';
import { hasCode } from '../../../client/api-error.js';
import { stringAt } from '../../../client/fields.js';
import { qualifiedName } from '../../../machinery/errors/status.js';
import type { Logger } from '../../../machinery/logger.js';
import type { NamespacedName } from '../../../machinery/meta/namespaced-name.js';
import { pathOf, type Cluster } from '../../cluster/follow.js';
import type { CaHolder } from './ca-holder.js';
import { ClusterObject } from './cluster-object.js';
import { decodeBundle, encodeBundle, includes, type Leaf, type SecretContent } from './content.js';
import { shouldSwitchTo, type Lifetimes, type ObservedState } from './plan.js';
import { reconcileSecret, secretObject } from './secret.js';

export interface ReconcilerOptions {
  readonly cluster: Cluster;
  readonly secret: NamespacedName;
  readonly service: NamespacedName;
  readonly holders: readonly CaHolder[];
  readonly skipsOthers?: boolean;
  readonly lifetimes: Lifetimes;
  readonly now: () => number;
  readonly onSwitch: (leaf: Leaf) => void;
  readonly signal: AbortSignal;
}

/** Brings the Secret, the holders of the CA and this server's own certificate into line, a pass at a time. */
export class Reconciler {
  readonly #options: ReconcilerOptions;
  readonly #log: Logger;
  readonly #secret: ClusterObject;
  readonly #holders: readonly Followed[];
  #remembered: SecretContent | undefined;
  #serving: ObservedState['serving'];
  #trustedSinceMs = new Map<string, number>();
  #isPublished = false;

  constructor(options: ReconcilerOptions) {
    const { cluster, secret, holders, signal } = options;
    this.#options = options;
    this.#log = cluster.log;
    this.#secret = secretObject(cluster, secret, signal);
    this.#holders = holders.map((holder) => ({ holder, object: holderObject(cluster, holder, signal) }));
  }

  get isPublished(): boolean {
    return this.#isPublished;
  }

  watch(onChange: () => void): void {
    for (const object of [this.#secret, ...this.#holders.map(({ object }) => object)]) object.watch(onChange);
  }

  /** Resolves to whether all went well. What did not is logged. */
  async pass(): Promise<boolean> {
    // The holders come first. The Secret is then at least as new as they are, so no older bundle is published.
    const all = await Promise.all(this.#holders.map((followed) => this.#read(followed)));
    const read = all.filter((holder) => holder !== 'skipped');
    const holders = read.filter((holder) => holder !== undefined);
    // With no holder to wait for, a new CA must still come into use.
    this.#noteTrust((read.length > 0 ? read : [this.#remembered]).map((holder) => holder?.bundle ?? []));

    const isSecretCurrent = await this.#reconcileSecret(holders.flatMap(({ bundle }) => bundle));
    const content = this.#remembered;
    if (content === undefined) return false;

    const needsBundle = ({ bundle }: HolderState) =>
      // A bundle from memory may be out of date: it is only better than one that fails.
      isSecretCurrent ? encodeBundle(bundle) !== encodeBundle(content.bundle) : !this.#isCoveredBy(bundle);
    const outcomes = await Promise.all(holders.map((holder) => this.#publish(holder, needsBundle(holder), content)));
    // What was only just written counts in the next pass, which the write itself sets off.
    this.#isPublished ||= read.every((holder) => this.#isCoveredBy(holder?.bundle ?? []));
    return isSecretCurrent && holders.length === read.length && outcomes.every(Boolean);
  }

  async #read({ holder, object }: Followed): Promise<HolderState | 'skipped' | undefined> {
    const { service, skipsOthers } = this.#options;
    const own = `${service.namespace}/${service.name}`;
    try {
      const found = await object.send('GET');
      const clients = holder.clientsIn(found);
      const other = clients.find((client) => client.service !== own);
      if (other && skipsOthers) return 'skipped';
      // It belongs to another installation, whose requests a bundle from here would break.
      if (other) throw new Error(`its service is "${other.service}", but --serving-service is "${own}"`);
      const [first = [], ...rest] = clients.map(({ caBundle }) => decodeBundle(caBundle));
      return { holder, object, found, bundle: first.filter((ca) => rest.every((bundle) => includes(bundle, ca))) };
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

  async #publish(holder: HolderState, isNeeded: boolean, { bundle }: SecretContent): Promise<boolean> {
    try {
      if (isNeeded) {
        await publish(holder, bundle);
        this.#log.info({ object: holder.object.title, cas: bundle.length }, 'published the CA bundle');
      }
      holder.object.markHealthy();
      return true;
    } catch (error) {
      holder.object.logFailure(error);
      return false;
    }
  }

  #isCoveredBy(bundle: readonly X509Certificate[]): boolean {
    return this.#serving !== undefined && includes(bundle, this.#serving.leaf.issuer);
  }
}

interface Followed {
  readonly holder: CaHolder;
  readonly object: ClusterObject;
}

/** What a holder trusted when it was read. */
interface HolderState extends Followed {
  readonly found: unknown;
  readonly bundle: readonly X509Certificate[];
}

function holderObject(cluster: Cluster, { kind, resource, name }: CaHolder, signal: AbortSignal): ClusterObject {
  const cures = {
    forbidden: `kubectl create clusterrole NAME --verb=get,list,watch,patch --resource=${qualifiedName(resource)} --resource-name=${name}, and bind it to the server's account`,
    missing: `apply the server's manifests again: they hold the ${kind} ${name}`,
  };
  return new ClusterObject(
    cluster,
    { collectionPath: pathOf(resource), name, title: `${kind} ${name}`, cures },
    signal,
  );
}

/** Fails with a 409 if the holder has changed since it was read. */
async function publish({ holder, object, found }: HolderState, bundle: readonly X509Certificate[]): Promise<void> {
  const metadata = { resourceVersion: stringAt(found, 'metadata', 'resourceVersion') };
  await object.send('PATCH', { metadata, ...holder.patchFor(found, encodeBundle(bundle)) });
}
