import type { FieldError } from '../../../machinery/errors/field-errors.js';
import { jsonEqual } from '../../../machinery/json.js';
import { decodeManagedFields } from '../../../machinery/managed-fields/entries.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { validateBounds } from '../../../machinery/validation/schema-bounds.js';
import { inVersion } from '../item.js';
import type { Call } from '../verbs.js';
import { Incomplete, isIncomplete } from './incomplete.js';
import { keepToSubresource } from './own-part.js';

const INVALID_MANAGED_FIELDS =
  '.metadata.managedFields was in an invalid state after admission; this could be caused by an outdated mutating admission controller; please fix your requests: an entry cannot be decoded';

interface Circumstances {
  /** What went into admission, in the request's version. */
  readonly written: VersionedObject;
  readonly wasComplete: boolean;
  /** What a policy or a webhook garbles is undone with a warning. The API's own plugins get no such leniency. */
  readonly isByCluster: boolean;
  readonly live: VersionedObject | undefined;
  readonly old: HubObject | undefined;
  readonly maxBytes: number;
}

/**
 * What admission made of an object, kept to the write's own part, with the bounds that it breaks in the request's
 * version. Throws 422 if it lacks a required field.
 */
export function settleMutated(
  call: Call,
  mutated: HubObject,
  circumstances: Circumstances,
): { object: HubObject; errors: FieldError[] } {
  const { kind, version, root } = call.codec;
  const { written, wasComplete, isByCluster, live, old, maxBytes } = circumstances;
  // Not the object that the plugins were given, which they may have changed in place.
  const base = wasComplete ? version.toHub(written) : old && kind.copy(old);
  const object = keepToSubresource(
    call,
    mutated instanceof Incomplete ? completed(call, mutated, circumstances) : mutated,
    base,
  );
  // A CRD's object is validated later, and whole.
  const errors = kind.crd ? [] : validateBounds(root, inVersion(version, object), live, maxBytes);
  return { object: isByCluster ? withValidManagedFields(call, object, written) : object, errors };
}

/** What it lacks may be in a part that this write cannot change. */
function completed(call: Call, incomplete: Incomplete, { written, live, maxBytes }: Circumstances): HubObject {
  const { codec } = call;
  const object = keepToSubresource(call, incomplete.inVersionOf(codec), written);
  const errors = validateBounds(codec.root, object, live, maxBytes);
  if (isIncomplete(codec, object, errors)) throw new Incomplete(codec, object, errors).refusal();
  incomplete.refuseLossIn(codec);
  return codec.version.toHub(object);
}

function withValidManagedFields({ warn }: Call, object: HubObject, written: VersionedObject): HubObject {
  const { managedFields } = written.metadata;
  const patched = object.metadata.managedFields;
  if (jsonEqual(patched, managedFields) || decodeManagedFields(patched)) return object;
  warn(INVALID_MANAGED_FIELDS);
  return { ...object, metadata: { ...object.metadata, managedFields } };
}
