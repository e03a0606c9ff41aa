import { groupVersionKind, type ResourceInVersion, type ServedGroup } from '../catalog.js';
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
  const nested = Array.from(subresources, ([subresource, offered]) => ({
    subresource,
    responseKind: groupVersionKind(offered.codec ?? codec),
    verbs: verbNames(offered),
  }));
  return {
    resource: kind.plural,
    singularResource: kind.singular,
    scope: kind.namespaced ? 'Namespaced' : 'Cluster',
    // Clients skip a resource with an empty kind, and still read its subresources.
    responseKind: verbNames(verbs).length > 0 ? groupVersionKind(codec) : { group: '', version: '', kind: '' },
    verbs: verbNames(verbs),
    ...aliasesOf(kind),
    ...(nested.length > 0 && { subresources: nested }),
  };
}
