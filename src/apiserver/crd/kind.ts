import { printerColumnsOf } from '../../machinery/columns/printer-columns.js';
import type { HubObject } from '../../machinery/meta/types.js';
import type { CrdVersion, CustomResourceDefinition } from '../../machinery/scheme/crd.js';
import type { Kind, KindVersion } from '../../machinery/scheme/kind.js';
import { compareVersions } from '../../machinery/scheme/scheme.js';
import { copyObject, schemaParts } from './version-schema.js';

export function kindOf(crd: CustomResourceDefinition): Kind {
  const { group, names, scope, versions } = crd.spec;
  const storage = versions.find((version) => version.storage);
  if (storage === undefined) throw new Error(`${crd.metadata.name} has no storage version`);
  return {
    group,
    name: names.kind,
    plural: names.plural,
    singular: names.singular,
    namespaced: scope === 'Namespaced',
    shortNames: names.shortNames ?? [],
    categories: names.categories ?? [],
    hasStatus: storage.subresources?.status !== undefined,
    hubSchema: schemaParts(crd, storage).schema,
    versions: versions
      .filter(({ served }) => served)
      .map((version) => versionOf(crd, version))
      .sort((a, b) => compareVersions(a.name, b.name)),
    unservedVersions: versions.filter(({ served }) => !served).map((version) => versionOf(crd, version)),
    storageVersion: storage.name,
    crd,
    copy: copyObject,
  };
}

function defaultWarning({ spec }: CustomResourceDefinition, { name }: CrdVersion): string {
  const title = (version: string) => `${spec.group}/${version} ${spec.names.kind}`;
  const [best] = spec.versions
    .filter((other) => other.served && !other.deprecated && compareVersions(other.name, name) < 0)
    .map((other) => other.name)
    .sort(compareVersions);
  return `${title(name)} is deprecated${best === undefined ? '' : `; use ${title(best)}`}`;
}

function versionOf(crd: CustomResourceDefinition, version: CrdVersion): KindVersion {
  const { group, names } = crd.spec;
  const apiVersion = `${group}/${version.name}`;
  return {
    name: version.name,
    apiVersion,
    ...schemaParts(crd, version),
    columns: [],
    printerColumns: printerColumnsOf(version.additionalPrinterColumns),
    deprecationWarning: version.deprecated ? (version.deprecationWarning ?? defaultWarning(crd, version)) : undefined,
    selectableFields: version.selectableFields?.map(({ jsonPath }) => jsonPath.slice(1)) ?? [],
    toHub: ({ apiVersion: _apiVersion, kind: _kind, ...content }): HubObject => copyObject(content),
    fromHub: (object) => ({ apiVersion, kind: names.kind, ...copyObject(object) }),
  };
}
