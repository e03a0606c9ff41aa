import { readFile } from 'node:fs/promises';
import { loadAll } from 'js-yaml';
import { base64 } from '../../apiserver/cluster/kubeconfig-text.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import type { Scheme } from '../../machinery/scheme/scheme.js';
import { apply, type Manifest } from '../control-plane/apply.js';
import type { ControlPlane } from '../control-plane/control-plane.js';
import { eventually } from '../control-plane/eventually.js';
import { serveConversions } from './conversion-webhook.js';
import { toTwin } from './conversion-webhook.js';

/** The API to install as CRDs. */
export interface TwinOptions {
  readonly scheme: Scheme;
  /** The `crds.yaml` that was generated with the scheme. */
  readonly crds: string | URL;
}

/** An API's kinds as custom resources on kube-apiserver: what Kubernetes itself would do with them. */
export interface Twin {
  /** The twin's name for one of the scheme's groups. */
  groupFor(group: string): string;
  /** Stops the conversion webhook. The CRDs and their objects stay, for a later twin to take over. */
  stop(): Promise<void>;
}

/**
 * Installs an API's kinds as CRDs under another group, with a conversion webhook, so that a test can compare the server
 * with kube-apiserver. Resolves once every version is served.
 *
 * @example
 * ```ts
 * import { startTwin, type ControlPlane } from 'pizza-apiserver/testing';
 * import { scheme } from './apis/generated/index.js';
 *
 * declare const plane: ControlPlane;
 *
 * const twin = await startTwin(plane, { scheme, crds: 'src/apis/generated/crds.yaml' });
 * console.log(await plane.kubectlOk(['get', `lamps.${twin.groupFor('lamps.example.com')}`]));
 * await twin.stop();
 * ```
 */
export async function startTwin(plane: ControlPlane, { scheme, crds }: TwinOptions): Promise<Twin> {
  const documents = loadAll(await readFile(crds, 'utf8'));
  const webhook = await serveConversions(scheme, plane.authorities.serving);
  const clientConfig = { url: webhook.url, caBundle: base64(plane.authorities.serving.cert) };
  try {
    for (const kind of scheme.kinds) await apply(plane.client, twinDefinition(kind, documents, clientConfig));
    for (const { plural, versions } of scheme.kinds) {
      for (const { apiVersion } of versions) {
        await eventually(() => plane.client.requestOk(`/apis/${toTwin(apiVersion)}/${plural}?limit=1`));
      }
    }
  } catch (error) {
    await webhook.close();
    throw error;
  }
  return { groupFor: toTwin, stop: () => webhook.close() };
}

function twinDefinition(kind: Kind, documents: readonly unknown[], clientConfig: object): Manifest {
  const { group, plural, singular } = kind;
  const definition = documents.find((document) => valueAt(document, ['metadata', 'name']) === `${plural}.${group}`);
  const spec = valueAt(definition, ['spec']);
  if (!isRecord(spec)) throw new Error(`the CRDs do not define ${plural}.${group}: generate them again`);
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${toTwin(group)}` },
    spec: {
      ...spec,
      group: toTwin(group),
      // Short names and categories stay the real API's alone, or kubectl would find both.
      names: { kind: kind.name, plural, singular },
      // With a webhook, needed or not, kube-apiserver fails an apply to the scale subresource.
      conversion:
        kind.versions.length > 1
          ? { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } }
          : { strategy: 'None' },
    },
  };
}
