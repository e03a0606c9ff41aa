import type { ResourceInVersion, ServedGroup } from '../catalog.js';
import { aliasesOf, verbNames } from './legacy.js';

export const DISCOVERY_GROUP = 'apidiscovery.k8s.io';
export const DISCOVERY_KIND = 'APIGroupDiscoveryList';

/** Every group, version and resource in one document. */
export const apiGroupDiscoveryList = (catalog: readonly ServedGroup[], discoveryVersion: string) => ({
  kind: DISCOVERY_KIND,
  apiVersion: `${DISCOVERY_GROUP}/${discoveryVersion}`,
  metadata: {},
  items: catalog.map(({ name, versions }) => ({
    metadata: { name },
    versions: versions.map((version) => ({
      version: version.name,
      freshness: 'Current',
      resources: version.resources.map(resourceEntry),
    })),
  })),
});

function resourceEntry({ resource: { kind, verbs, subresources }, codec }: ResourceInVersion) {
  const responseKind = { group: kind.group, version: codec.version.name, kind: kind.name };
  const nested = Array.from(subresources, ([subresource, offered]) => ({
    subresource,
    responseKind,
    verbs: verbNames(offered),
  }));
  return {
    resource: kind.plural,
    singularResource: kind.singular,
    scope: kind.namespaced ? 'Namespaced' : 'Cluster',
    responseKind,
    verbs: verbNames(verbs),
    ...aliasesOf(kind),
    ...(nested.length > 0 && { subresources: nested }),
  };
}
