// A CRD has no hub. Each object stays in the version that it was stored in, and is converted straight to the one asked for.
import { pruneCustom } from '../../../machinery/codec/custom-decoder.js';
import { parseStored } from '../../../machinery/codec/json-text.js';
import type { VersionedObject } from '../../../machinery/meta/types.js';
import { allVersionsOf, originalOf, type Kind, type KindVersion } from '../../../machinery/scheme/kind.js';
import { SchemaNode } from '../../../machinery/scheme/schema.js';
import type { Item } from '../item.js';

export const isCrdWithVersions = ({ crd }: Kind): boolean => crd !== undefined && crd.spec.versions.length > 1;

export const convertsByWebhook = (kind: Kind): boolean =>
  isCrdWithVersions(kind) && kind.crd?.spec.conversion.strategy === 'Webhook';

/**
 * The kind as if it had only this version and were stored in it. The write path then validates and admits in the
 * request's version, as Kubernetes does, and conversion is left to the reads and the commit.
 */
export function inOneVersion(kind: Kind, version: KindVersion): Kind {
  const listed = kind.crd?.spec.versions ?? [];
  const others = allVersionsOf(kind).filter((other) => other !== version);
  return {
    ...kind,
    original: originalOf(kind),
    versions: [version],
    // In the CRD's order, which decides the version that an admission rule for several is shown.
    unservedVersions: listed.flatMap(({ name }) => others.filter((other) => other.name === name)),
    storageVersion: version.name,
    hubSchema: version.schema,
    hasStatus: listed.some(({ name, subresources }) => name === version.name && subresources?.status !== undefined),
  };
}

const LEADING_API_VERSION = /^\{"apiVersion":"([^"\\]*)"/;
/** Above the longest group and version together. */
const MAX_API_VERSION_BYTES = 340;

/** A large object's head is enough. */
export function isIn({ apiVersion }: KindVersion, { bytes }: Item): boolean {
  const [, leading] = LEADING_API_VERSION.exec(bytes.toString('latin1', 0, MAX_API_VERSION_BYTES)) ?? [];
  return (leading ?? parseStored(bytes).apiVersion) === apiVersion;
}

const roots = new WeakMap<KindVersion, SchemaNode>();

export function rootOf(version: KindVersion): SchemaNode {
  const root = roots.get(version) ?? SchemaNode.of(version.schema);
  roots.set(version, root);
  return root;
}

/** Drops what the version's schema lacks, in place. */
export function pruned(version: KindVersion, object: VersionedObject): VersionedObject {
  pruneCustom(rootOf(version), object, { dropsInvalid: true });
  return object;
}

/** Prunes and defaults, in place, as Kubernetes does to each object that it reads from etcd. */
export function asStored(version: KindVersion, object: VersionedObject): VersionedObject {
  version.setDefaults(pruned(version, object));
  return object;
}
