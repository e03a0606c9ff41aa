import type { VersionCodec } from '../../machinery/codec/version-codec.js';
import type { Kind } from '../../machinery/scheme/kind.js';
import { compareVersions } from '../../machinery/scheme/scheme.js';
import { apiVersionOf } from '../../machinery/scheme/object-type.js';
import type { ServedResource } from '../registry/verbs.js';

export interface ResourceInVersion {
  readonly resource: ServedResource;
  readonly codec: VersionCodec;
}

export interface ServedVersion {
  readonly group: string;
  readonly name: string;
  readonly apiVersion: string;
  readonly resources: readonly ResourceInVersion[];
}

export interface ServedGroup {
  readonly name: string;
  /** The preferred one first. */
  readonly versions: readonly ServedVersion[];
}

/** What the server serves, arranged as URLs and discovery arrange it. */
export function catalogOf(resources: readonly ServedResource[]): ServedGroup[] {
  const all = resources.flatMap((resource) => resource.codecs.map((codec) => ({ resource, codec })));
  return distinct(all.map(({ codec }) => codec.kind.group)).map((group) => {
    const inGroup = all.filter(({ codec }) => codec.kind.group === group);
    const names = distinct(inGroup.map(({ codec }) => codec.version.name)).sort(compareVersions);
    const versions = names.map((name) => ({
      group,
      name,
      apiVersion: apiVersionOf(group, name),
      resources: inGroup.filter(({ codec }) => codec.version.name === name),
    }));
    return { name: group, versions };
  });
}

export const groupVersionKind = ({ kind, version }: VersionCodec) => ({
  group: kind.group,
  version: version.name,
  kind: kind.name,
});

export const listKindOf = ({ name, crd }: Kind): string => crd?.spec.names.listKind ?? `${name}List`;

const distinct = (names: string[]): string[] => [...new Set(names)];
