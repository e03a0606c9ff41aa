import { jsonEqual } from '../../../machinery/json.js';
import { decodeOwners } from '../../../machinery/managed-fields/entries.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { callWebhook, type Dispatch, type Invocation } from './call.js';
import type { Webhook } from './configuration.js';
import type { Patcher } from './patcher.js';
import { versionFor } from './select.js';

const ROUNDS = [0, 1];
const INVALID_MANAGED_FIELDS =
  '.metadata.managedFields was in an invalid state after admission; this could be caused by an outdated mutating admission controller; please fix your requests: an entry cannot be decoded';

export interface MutatingDispatch extends Dispatch {
  readonly patcher: Patcher;
}

/** Calls the webhooks one by one, and then once more those that asked to see what others changed after them. */
export async function mutateByWebhooks(
  dispatch: MutatingDispatch,
  webhooks: readonly Webhook[],
  original: AdmissionRequest,
): Promise<HubObject | undefined> {
  let request = original;
  const reinvocable = new Set<Webhook>();
  const outdated = new Set<Webhook>();
  for (const round of ROUNDS) {
    for (const [index, webhook] of webhooks.entries()) {
      if (round > 0 && !outdated.has(webhook)) continue;
      const version = await versionFor(webhook, request, dispatch.context);
      if (!version) continue;
      const object = await invoke(
        dispatch,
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

/** Gives the changed object, if any. `turn` tells this call's audit annotations from those of the others. */
async function invoke(dispatch: MutatingDispatch, invocation: Invocation, turn: string) {
  const { webhook, request } = invocation;
  const annotate = (topic: string, value: string) =>
    request.annotate(`${topic}.webhook.admission.k8s.io/${turn}`, value);
  const who = { configuration: webhook.configuration, webhook: webhook.name };
  let changed: HubObject | undefined;
  try {
    const outcome = await callWebhook(dispatch, invocation);
    if (outcome.kind === 'failed-open') annotate('failed-open.mutation', webhook.name);
    else if (outcome.patch) {
      changed = dispatch.patcher.apply(outcome.patch, invocation);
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
  if (jsonEqual(patched, managedFields) || decodeOwners(patched)) return object;
  original.warn(INVALID_MANAGED_FIELDS);
  return { ...object, metadata: { ...object.metadata, managedFields } };
}
