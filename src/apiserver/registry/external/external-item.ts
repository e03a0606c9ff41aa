import { createHash } from 'node:crypto';
import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { isRecord } from '../../../machinery/json.js';
import { formatOpaqueVersion, dropEmptyMetadata } from '../../../machinery/meta/metadata.js';
import type { HubObject, ObjectMeta } from '../../../machinery/meta/types.js';
import { type Kind, originalOf, storageVersionOf } from '../../../machinery/scheme/kind.js';
import { inVersion, type Item } from '../item.js';

/** An object of a source, as the API shows it. */
export interface ExternalItem extends Item {
  /** The namespace and the name. */
  readonly key: string;
  readonly metadata: ObjectMeta;
}

/** Thirteen hex digits are 52 bits, which a number holds exactly. */
const REVISION_DIGITS = 13;

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Adds what Kubernetes needs and the source left out. Each part is the same on any server, at any time. */
export function externalItem(kind: Kind, given: HubObject): ExternalItem {
  const object = inVersion(storageVersionOf(kind), given);
  const { metadata } = object;
  if (!kind.namespaced) delete metadata.namespace;
  dropEmptyMetadata(metadata);
  const { name, namespace = '' } = metadata;
  if (!name) throw new Error('it gave an object with no metadata.name');
  if (kind.namespaced && !namespace) throw new Error(`it gave ${JSON.stringify(name)} with no metadata.namespace`);

  const key = `${namespace}/${name}`;
  metadata.uid ??= derivedUid(originalOf(kind), key);
  // A digest, so that it changes with the object even if the source counts no versions, or misses a change.
  const digest = Number.parseInt(sha256(canonicalJson(object)).slice(0, REVISION_DIGITS), 16);
  metadata.resourceVersion = formatOpaqueVersion(digest + 1);
  return { key, metadata, bytes: toJsonBytes(object), isTransient: true };
}

/** In the form of a UUID of version 8, which is the one for a scheme of one's own. */
const derivedUid = ({ group, plural }: Kind, key: string): string =>
  sha256(`${group}/${plural}/${key}`).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');

/** A database may give a map's keys in another order each time. */
const canonicalJson = (value: unknown): string =>
  JSON.stringify(value, (_key, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner,
  );
