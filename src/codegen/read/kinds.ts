import type { ApiKind, KindInVersion, KindNames, Version } from '../model.js';
import type { Report } from '../problems.js';
import { markedFields, scalePathsOf } from './marked-fields.js';
import type { DeclaredKind } from './type-reader.js';

export interface VersionedKind extends DeclaredKind {
  readonly version: Version;
}

/** Joins each hub kind with its versions, which come in order of priority. */
export function assembleKinds(
  hubKinds: readonly DeclaredKind[],
  versionedKinds: readonly VersionedKind[],
  report: Report,
): ApiKind[] {
  const kinds = hubKinds.map((hub): ApiKind => {
    const served = versionedKinds.filter(({ type }) => type.name === hub.type.name);
    return {
      ...namesOf(hub, report),
      hub: hub.type,
      namespaced: hub.markers.scope !== 'Cluster',
      storageVersion: storageVersionOf(hub, served, report),
      versions: served.map((kind, index) => ({
        ...inVersion(kind, served.slice(0, index), report),
        printerColumns: kind.markers.printerColumn ?? hub.markers.printerColumn ?? [],
      })),
    };
  });
  reportSharedNames(kinds, report);
  for (const kind of kinds) reportPartialScale(kind, report);
  return kinds;
}

function namesOf({ type, markers }: DeclaredKind, report: Report): KindNames {
  if (!/^[A-Z][A-Za-z0-9]{0,62}$/.test(type.name)) {
    report(type.place, `a kind's name must be a capital and then up to 62 letters and digits, unlike ${type.name}`);
  }
  const { singular = type.name.toLowerCase(), plural = pluralOf(singular), shortNames = [], categories = [] } = markers;
  return { plural, singular, shortNames, categories };
}

export function pluralOf(singular: string): string {
  if (/[^aeiou]y$/.test(singular)) return `${singular.slice(0, -1)}ies`;
  return /(s|x|z|ch|sh)$/.test(singular) ? `${singular}es` : `${singular}s`;
}

function storageVersionOf({ type }: DeclaredKind, served: readonly VersionedKind[], report: Report): string {
  const [stored, ...others] = served.length === 1 ? served : served.filter(({ markers }) => markers.storageVersion);
  if (served.length === 0) report(type.place, `no version has the kind ${type.name}`);
  else if (!stored) report(type.place, `${type.name} has several versions: mark one of them @storageVersion`);
  for (const other of others) report(other.type.place, `${type.name} already has a @storageVersion`);
  return stored?.version.name ?? '';
}

function inVersion(
  kind: VersionedKind,
  newer: readonly VersionedKind[],
  report: Report,
): Omit<KindInVersion, 'printerColumns'> {
  const { version, type, markers } = kind;
  const successor = newer.find((candidate) => candidate.markers.deprecated === undefined);
  const advice = successor ? `; use ${successor.version.apiVersion} ${type.name}` : '';
  const deprecationWarning =
    markers.deprecated === '' ? `${version.apiVersion} ${type.name} is deprecated${advice}` : markers.deprecated;
  return { version, type, deprecationWarning, ...markedFields(type, report), scale: scalePathsOf(type, report) };
}

/** An autoscaler may ask in any version. */
function reportPartialScale({ versions }: ApiKind, report: Report): void {
  if (!versions.some(({ scale }) => scale)) return;
  for (const { type } of versions.filter(({ scale }) => !scale)) {
    report(type.place, `${type.name} needs a field marked @scale replicas in every version, or in none`);
  }
}

function reportSharedNames(kinds: readonly ApiKind[], report: Report): void {
  const owners = new Map<string, string>();
  for (const { hub, plural, singular, shortNames } of kinds) {
    for (const name of new Set([plural, singular, ...shortNames])) {
      const owner = owners.get(name);
      if (owner) report(hub.place, `${owner} and ${hub.name} both go by the name ${name}`);
      else owners.set(name, hub.name);
    }
  }
}
