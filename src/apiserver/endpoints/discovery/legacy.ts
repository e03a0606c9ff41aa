import { createHash } from 'node:crypto';
import { originalOf, type Kind } from '../../../machinery/scheme/kind.js';
import type { Verbs } from '../../registry/verbs.js';
import { groupVersionKind, type ResourceInVersion, type ServedGroup, type ServedVersion } from '../catalog.js';
import { verbsOf } from '../verbs/verb-table.js';

export const verbNames = (verbs: Verbs): string[] => verbsOf(verbs).map(({ name }) => name);

/** Kubernetes leaves an empty list out. */
export const aliasesOf = ({ shortNames, categories }: Kind) => ({
  ...(shortNames.length > 0 && { shortNames }),
  ...(categories.length > 0 && { categories }),
});

export const apiGroupList = (catalog: readonly ServedGroup[]) => ({
  kind: 'APIGroupList',
  apiVersion: 'v1',
  groups: catalog.map(groupEntry),
});

export const apiGroup = (group: ServedGroup) => ({ kind: 'APIGroup', apiVersion: 'v1', ...groupEntry(group) });

function groupEntry({ name, versions }: ServedGroup) {
  const entries = versions.map((version) => ({ groupVersion: version.apiVersion, version: version.name }));
  return { name, versions: entries, preferredVersion: entries[0] };
}

export const apiResourceList = ({ apiVersion, resources }: ServedVersion) => ({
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
    verbs: verbNames(offered),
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
