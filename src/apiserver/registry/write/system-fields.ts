import { randomInt, randomUUID } from 'node:crypto';
import { badRequest } from '../../../machinery/errors/status.js';
import { jsonEqual } from '../../../machinery/json.js';
import { toTime } from '../../../machinery/meta/scalars.js';
import type { HubObject, ObjectMeta } from '../../../machinery/meta/types.js';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { MAX_LABEL_LENGTH } from '../../../machinery/validation/names.js';
import type { Call } from '../verbs.js';

/** No vowels and no look-alikes, so that a suffix spells nothing. */
const SUFFIX_ALPHABET = 'bcdfghjklmnpqrstvwxz2456789';
const SUFFIX_LENGTH = 5;

/** Puts the object in the URL's namespace, in place. Throws 400 if it names another, or another name than the URL. */
export function matchToUrl({ codec, namespace, name }: Call, metadata: ObjectMeta): void {
  if (name && metadata.name !== name) {
    throw badRequest(`the name of the object (${metadata.name ?? ''}) does not match the name on the URL (${name})`);
  }
  if (!codec.kind.namespaced) {
    delete metadata.namespace;
    return;
  }
  metadata.namespace ||= namespace;
  if (metadata.namespace !== namespace) {
    throw badRequest('the namespace of the provided object does not match the namespace sent on the request');
  }
}

/** The object with the metadata that only the server may set. What cannot change is left for validation to refuse. */
export function withSystemFields(call: Call, object: HubObject, old: HubObject | undefined, now: Date): HubObject {
  const metadata = systemMetadata(object.metadata, old?.metadata, now);
  // Admission may have changed the name or the namespace since they were last checked.
  matchToUrl(call, metadata);
  return { ...object, metadata };
}

export const systemMetadata = (metadata: ObjectMeta, old: ObjectMeta | undefined, now: Date): ObjectMeta =>
  old ? forUpdate(metadata, old) : forCreate(metadata, now);

function forCreate(metadata: ObjectMeta, now: Date): ObjectMeta {
  const { resourceVersion, deletionTimestamp, deletionGracePeriodSeconds, ...kept } = metadata;
  return { ...kept, name: kept.name || generateName(kept), uid: randomUUID(), creationTimestamp: toTime(now) };
}

function forUpdate(metadata: ObjectMeta, old: ObjectMeta): ObjectMeta {
  const { resourceVersion, creationTimestamp, deletionTimestamp, deletionGracePeriodSeconds } = old;
  const updated = { ...metadata, uid: metadata.uid || old.uid, resourceVersion, creationTimestamp };
  if (deletionTimestamp !== undefined) updated.deletionTimestamp = deletionTimestamp;
  if (deletionGracePeriodSeconds !== undefined) updated.deletionGracePeriodSeconds ??= deletionGracePeriodSeconds;
  return updated;
}

function generateName({ generateName: prefix }: ObjectMeta): string | undefined {
  if (!prefix) return undefined;
  const suffix = Array.from({ length: SUFFIX_LENGTH }, () => SUFFIX_ALPHABET.charAt(randomInt(SUFFIX_ALPHABET.length)));
  return prefix.slice(0, MAX_LABEL_LENGTH - SUFFIX_LENGTH) + suffix.join('');
}

/** The generation counts changes to the desired state: everything but the metadata and a status subresource. */
export function nextGeneration({ hasStatus }: Kind, object: HubObject, old: HubObject | undefined): number | undefined {
  if (old === undefined) return 1;
  // An external source need not keep one.
  if (old.metadata.generation === undefined) return undefined;
  const desired = (whole: HubObject) => ({ ...whole, metadata: undefined, ...(hasStatus && { status: undefined }) });
  return old.metadata.generation + (jsonEqual(desired(object), desired(old)) ? 0 : 1);
}
