import { VersionCodec } from '../../../machinery/codec/version-codec.js';
import { invalid } from '../../../machinery/errors/field-errors.js';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { internalError } from '../../../machinery/errors/status.js';
import { jsonEqual, withValueAt } from '../../../machinery/json.js';
import { decodeManagedFields } from '../../../machinery/managed-fields/entries.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { replicasOf, scaleOf } from '../../../machinery/scale.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import { mayLackRequiredFields, validateBounds } from '../../../machinery/validation/schema-bounds.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { inVersion } from '../../registry/item.js';
import { callWebhook, type Dispatcher, type Invocation, matchedVersion, type Patch } from './call.js';
import type { Webhook } from './configuration.js';

const ROUNDS = [0, 1];
const INVALID_MANAGED_FIELDS =
  '.metadata.managedFields was in an invalid state after admission; this could be caused by an outdated mutating admission controller; please fix your requests: an entry cannot be decoded';

export interface MutatingDispatcher extends Dispatcher {
  readonly patcher: Patcher;
}

/** Calls the webhooks one by one, and then once more those that asked to see what others changed after them. */
export async function mutateByWebhooks(
  dispatcher: MutatingDispatcher,
  webhooks: readonly Webhook[],
  original: AdmissionRequest,
): Promise<HubObject | undefined> {
  let request = original;
  const reinvocable = new Set<Webhook>();
  const outdated = new Set<Webhook>();
  for (const round of ROUNDS) {
    for (const [index, webhook] of webhooks.entries()) {
      if (round > 0 && !outdated.has(webhook)) continue;
      const version = await matchedVersion(webhook, request, dispatcher.context);
      if (!version) continue;
      const object = await invoke(
        dispatcher,
        { type: 'admit', webhook, request, version },
        `round_${round}_index_${index}`,
      );
      if (object) {
        request = { ...request, object };
        for (const earlier of reinvocable) outdated.add(earlier);
      }
      if (webhook.isReinvocable) reinvocable.add(webhook);
    }
  }
  return request === original ? undefined : request.object && withValidManagedFields(request.object, original);
}

/** Gives the changed object, if any. `keySuffix` tells this call's audit annotations from those of the others. */
async function invoke(dispatcher: MutatingDispatcher, invocation: Invocation, keySuffix: string) {
  const { webhook, request } = invocation;
  const annotate = (topic: string, value: string) =>
    request.annotate(`${topic}.webhook.admission.k8s.io/${keySuffix}`, value);
  const who = { configuration: webhook.configuration, webhook: webhook.name };
  let changed: HubObject | undefined;
  try {
    const outcome = await callWebhook(dispatcher, invocation);
    if (outcome.kind === 'failed-open') annotate('failed-open.mutation', webhook.name);
    else if (outcome.patch) {
      changed = dispatcher.patcher.apply(outcome.patch, invocation);
      annotate('patch', JSON.stringify({ ...who, patch: outcome.patch.operations, patchType: 'JSONPatch' }));
    }
    return changed;
  } finally {
    annotate('mutation', JSON.stringify({ ...who, mutated: changed !== undefined }));
  }
}

function withValidManagedFields(object: HubObject, original: AdmissionRequest): HubObject {
  const managedFields = original.object?.metadata.managedFields;
  const patched = object.metadata.managedFields;
  if (jsonEqual(patched, managedFields) || decodeManagedFields(patched)) return object;
  original.warn(INVALID_MANAGED_FIELDS);
  return { ...object, metadata: { ...object.metadata, managedFields } };
}

/** Applies webhooks' patches, each to the object in the version that its webhook saw. */
export class Patcher {
  readonly #codecs = new Map<KindVersion, VersionCodec>();

  /** Undefined if the patch changes nothing. One that does not fit refuses the write, whatever the failurePolicy. */
  apply(patch: Patch, { webhook, request, version }: Invocation): HubObject | undefined {
    const { kind, object } = request;
    const who = `admission webhook "${webhook.name}"`;
    if (!object)
      throw internalError(`${who} attempted to modify the object, which is not supported for this operation`);
    const codec = this.#codecs.get(version) ?? new VersionCodec(kind, version);
    this.#codecs.set(version, codec);

    const before = inVersion(version, object);
    let after: VersionedObject;
    try {
      const { scale } = request.subresource === 'scale' ? version : {};
      const patched = scale
        ? withValueAt(version.copy(before), scale.replicas, replicasOf(patch.applyTo(scaleOf(before, scale))))
        : patch.applyTo(version.copy(before));
      after = codec.decode(patched).object;
    } catch (cause) {
      throw internalError(`${who} returned a patch that does not fit the object: ${messageOf(cause)}`, { cause });
    }
    if (jsonEqual(before, after)) return undefined;

    version.setDefaults(after);
    // Conversions count on required fields. The other bounds wait for validation, since a later webhook may mend them.
    const errors = validateBounds(codec.root, after, before, request.maxObjectBytes);
    if (mayLackRequiredFields(errors)) throw invalid(kind, after.metadata.name ?? '', errors);
    return version.toHub(after);
  }
}
