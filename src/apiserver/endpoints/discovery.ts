import { createHash } from 'node:crypto';
import { originalOf, type Kind } from '../../machinery/scheme/kind.js';
import { rootPathOf } from '../../machinery/scheme/object-type.js';
import type { Verbs } from '../registry/verbs.js';
import { groupVersionKind, type ResourceInVersion, type ServedGroup, type ServedVersion } from './catalog.js';
import { covers, parseAccept } from './request/media-types.js';
import { fixedDocument, type PathHandler } from './response/fixed-document.js';
import { verbsOf } from './verbs/verb-table.js';

export const CORE_VERSIONS = { kind: 'APIVersions', versions: ['v1'], serverAddressByClientCIDRs: [] };

/** These never touch the store: while the aggregator's probe of one fails, no namespace in the cluster can be deleted. */
export function discoveryPaths(catalog: readonly ServedGroup[]): Map<string, PathHandler> {
  const paths = new Map([['/apis', rootHandler(catalog.filter(({ name }) => name !== ''))]]);
  for (const group of catalog) {
    // Only the test kit serves the core group.
    if (group.name === '') paths.set('/api', fixedDocument(CORE_VERSIONS).send);
    else paths.set(`/apis/${group.name}`, fixedDocument(apiGroup(group)).send);
    for (const version of group.versions)
      paths.set(rootPathOf(version.apiVersion), fixedDocument(apiResourceList(version)).send);
  }
  return paths;
}

function rootHandler(catalog: readonly ServedGroup[]): PathHandler {
  const legacy = fixedDocument(apiGroupList(catalog));
  const typeParameters = (g = '', v = '', as = '') => `;g=${g};v=${v};as=${as}`;
  const aggregated = new Map(
    ['v2', 'v2beta1'].map((version) => {
      // The aggregator ignores the body unless the Content-Type repeats these.
      const parameters = typeParameters(DISCOVERY_GROUP, version, DISCOVERY_KIND);
      return [parameters, fixedDocument(apiGroupDiscoveryList(catalog, version), parameters)];
    }),
  );

  return (exchange) => {
    const [document = legacy] = parseAccept(exchange.request.headers.accept).flatMap((accepted) => {
      const { parameters } = accepted;
      if (!covers(accepted, 'application/json')) return [];
      if (!parameters.has('as')) return legacy;
      return aggregated.get(typeParameters(parameters.get('g'), parameters.get('v'), parameters.get('as'))) ?? [];
    });
    if (document !== legacy) exchange.response.setHeader('cache-control', 'public');
    return document.send(exchange);
  };
}

const DISCOVERY_GROUP = 'apidiscovery.k8s.io';
const DISCOVERY_KIND = 'APIGroupDiscoveryList';

/** Every group, version and resource in one document. */
const apiGroupDiscoveryList = (catalog: readonly ServedGroup[], discoveryVersion: string) => ({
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
  if (kind.crd) nested.sort((a, b) => Number(b.subresource === 'status') - Number(a.subresource === 'status'));
  return {
    resource: kind.plural,
    singularResource: kind.singular,
    scope: kind.namespaced ? 'Namespaced' : 'Cluster',
    // Clients skip a resource with an empty kind, and still read its subresources.
    responseKind: verbNames(verbs).length > 0 ? groupVersionKind(codec) : { group: '', version: '', kind: '' },
    verbs: verbNames(verbs, kind),
    ...aliasesOf(kind),
    ...(nested.length > 0 && { subresources: nested }),
  };
}

/** `kubectl api-resources -o wide` prints them as they come, and a CRD's are not sorted. */
const CRD_VERBS = ['delete', 'deletecollection', 'get', 'list', 'patch', 'create', 'update', 'watch'];

function verbNames(verbs: Verbs, kind?: Kind): string[] {
  const names: string[] = verbsOf(verbs).map(({ name }) => name);
  return kind?.crd ? CRD_VERBS.filter((name) => names.includes(name)) : names;
}

/** Kubernetes leaves an empty list out. */
const aliasesOf = ({ shortNames, categories }: Kind) => ({
  ...(shortNames.length > 0 && { shortNames }),
  ...(categories.length > 0 && { categories }),
});

const apiGroupList = (catalog: readonly ServedGroup[]) => ({
  kind: 'APIGroupList',
  apiVersion: 'v1',
  groups: catalog.map(groupEntry),
});

const apiGroup = (group: ServedGroup) => ({ kind: 'APIGroup', apiVersion: 'v1', ...groupEntry(group) });

function groupEntry({ name, versions }: ServedGroup) {
  const entries = versions.map((version) => ({ groupVersion: version.apiVersion, version: version.name }));
  return { name, versions: entries, preferredVersion: entries[0] };
}

const apiResourceList = ({ apiVersion, resources }: ServedVersion) => ({
  kind: 'APIResourceList',
  apiVersion: 'v1',
  groupVersion: apiVersion,
  resources: resources.flatMap(resourceEntries),
});

function resourceEntries({ resource: { kind, home, verbs, subresources } }: ResourceInVersion): object[] {
  const entry = (name: string, singularName: string, offered: Verbs) => ({
    name,
    singularName,
    namespaced: kind.namespaced,
    ...(offered.codec ? groupVersionKind(offered.codec) : { kind: kind.name }),
    verbs: verbNames(offered, kind),
  });
  const stored = home.type === 'store' && { storageVersionHash: storageVersionHash(originalOf(kind)) };
  return [
    { ...entry(kind.plural, kind.singular, verbs), ...aliasesOf(kind), ...stored },
    ...Array.from(subresources, ([name, offered]) => entry(`${kind.plural}/${name}`, '', offered)),
  ].filter((each) => each.verbs.length > 0);
}

/** Storage migrators watch it for a change. */
const storageVersionHash = ({ group, storageVersion, name }: Kind): string =>
  createHash('sha256').update(`${group}/${storageVersion}/${name}`).digest().toString('base64', 0, 8);
