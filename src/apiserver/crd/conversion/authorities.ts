import { hasCode } from '../../../client/api-error.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { ownValue, valueAt } from '../../../machinery/json.js';
import { parseNamespacedName } from '../../../machinery/meta/namespaced-name.js';
import type { CustomResourceDefinition } from '../../../machinery/scheme/crd.js';
import { parseClientConfig, type Target } from '../../admission/webhooks/configuration.js';
import type { ClusterClient } from '../../cluster/connect.js';

/** How long the authorities of a conversion webhook are trusted before the cluster is asked again. */
const AUTHORITIES_FRESH_MS = 60_000;
/** The least time between two look-ups of them, while the webhook's certificate is refused. */
const AUTHORITIES_RETRY_MS = 1000;
/** How long one read of the cluster for them may take. */
const AUTHORITY_READ_TIMEOUT_MS = 2000;

const FROM_CERTIFICATE = 'cert-manager.io/inject-ca-from';
const FROM_SECRET = 'cert-manager.io/inject-ca-from-secret';
/** Where cert-manager, Knative and kube-webhook-certgen put the authority. */
const SECRET_KEYS = ['ca.crt', 'ca-cert.pem', 'ca'];

export const HOW_TO_TRUST = `set caBundle in the CRD's file, or give it the annotation ${FROM_SECRET}: NAMESPACE/NAME and let this server get that Secret`;

export interface Trust {
  /** In PEM. Empty for the public authorities. */
  readonly caBundle: string;
  /** Why a place that may hold an authority could not be read. */
  readonly problems: readonly string[];
}

type Reader = Pick<ClusterClient, 'send'>;

/**
 * Whom to trust for a CRD's webhook. In a cluster, cert-manager or the operator keeps the CRD's caBundle up to date, but
 * nobody does that for a file. So the same authority is looked for where else they put it. Only the CRD's author or a
 * cluster's admin can write to those places.
 */
export class Authorities {
  readonly #inFile: string;
  readonly #places: ReadonlyMap<string, () => Promise<string[]>>;
  /** By place. One that does not answer keeps what it had. */
  readonly #found = new Map<string, string[]>();
  #latest: { readonly atMs: number; readonly trust: Promise<Trust> } | undefined;

  constructor(crd: CustomResourceDefinition, cluster: Reader | undefined) {
    const { target, caBundle } = parseClientConfig(clientConfigOf(crd));
    // Kubebuilder's placeholder is a line feed.
    this.#inFile = caBundle.trim();
    this.#places = cluster ? placesOf(crd, target, cluster) : new Map();
  }

  /** The cluster is not asked while the file's own caBundle does. */
  current(): Promise<Trust> {
    const isFileEnough = this.#inFile !== '' && this.#latest === undefined;
    return isFileEnough
      ? Promise.resolve({ caBundle: this.#inFile, problems: [] })
      : this.#within(AUTHORITIES_FRESH_MS);
  }

  /** For when the certificate was refused, since it may have been rotated. */
  renewed(): Promise<Trust> {
    return this.#within(AUTHORITIES_RETRY_MS);
  }

  #within(maxAgeMs: number): Promise<Trust> {
    const nowMs = performance.now();
    if (!this.#latest || nowMs - this.#latest.atMs >= maxAgeMs) this.#latest = { atMs: nowMs, trust: this.#lookUp() };
    return this.#latest.trust;
  }

  async #lookUp(): Promise<Trust> {
    const problems: string[] = [];
    const readOne = async ([place, read]: [string, () => Promise<string[]>]) => {
      try {
        this.#found.set(place, await read());
      } catch (error) {
        if (hasCode(error, 403) || hasCode(error, 404)) this.#found.delete(place);
        problems.push(`${place}: ${messageOf(error)}`);
      }
    };
    await Promise.all(Array.from(this.#places, readOne));
    const bundles = new Set([this.#inFile, ...[...this.#found.values()].flat()].map((pem) => pem.trim()));
    return { caBundle: [...bundles].sort().join('\n').trim(), problems: problems.sort() };
  }
}

export const clientConfigOf = (crd: unknown): unknown =>
  valueAt(crd, ['spec', 'conversion', 'webhook', 'clientConfig']);

function placesOf({ metadata }: CustomResourceDefinition, target: Target, cluster: Reader) {
  const get = (path: string) =>
    cluster.send({ method: 'GET', path, timeoutMs: AUTHORITY_READ_TIMEOUT_MS, maxRetries: 0 });
  const forSameServer = (clientConfigs: unknown[]): string[] =>
    clientConfigs
      .map(parseClientConfig)
      .filter((each) => serverOf(each.target) === serverOf(target))
      .map(({ caBundle }) => caBundle);

  const inConfigurations = (plural: string) => async () => {
    const configurations = listAt(await get(`/apis/admissionregistration.k8s.io/v1/${plural}`), 'items');
    const webhooks = configurations.flatMap((each) => listAt(each, 'webhooks'));
    return forSameServer(webhooks.map((each) => valueAt(each, ['clientConfig'])));
  };
  async function inCrd(): Promise<string[]> {
    const installed = await get(`/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${metadata.name}`);
    return forSameServer([clientConfigOf(installed)]);
  }
  async function inSecret(reference: string): Promise<string[]> {
    const secret = await get(pathOf('/api/v1', 'secrets', reference));
    return SECRET_KEYS.map((key) => Buffer.from(stringAt(secret, 'data', key), 'base64').toString());
  }
  async function inCertificate(reference: string): Promise<string[]> {
    const certificate = await get(pathOf('/apis/cert-manager.io/v1', 'certificates', reference));
    return inSecret(`${stringAt(certificate, 'metadata', 'namespace')}/${stringAt(certificate, 'spec', 'secretName')}`);
  }

  const places = new Map([
    ['the validating webhooks', inConfigurations('validatingwebhookconfigurations')],
    ['the mutating webhooks', inConfigurations('mutatingwebhookconfigurations')],
    ['the installed CRD', inCrd],
  ]);
  for (const [annotation, read] of [
    [FROM_CERTIFICATE, inCertificate],
    [FROM_SECRET, inSecret],
  ] as const) {
    const reference = ownValue(metadata.annotations, annotation);
    if (reference) places.set(annotation, () => read(reference));
  }
  return places;
}

function pathOf(root: string, plural: string, reference: string): string {
  const named = parseNamespacedName(reference);
  if (named === undefined) throw new Error(`${JSON.stringify(reference)} is not NAMESPACE/NAME`);
  return `${root}/namespaces/${named.namespace}/${plural}/${named.name}`;
}

/** What a certificate is presented by, whatever the path. */
function serverOf(target: Target): string {
  if (target.kind === 'service') return `${target.namespace}/${target.name}:${target.port}`;
  return URL.canParse(target.url) ? new URL(target.url).origin : '';
}
