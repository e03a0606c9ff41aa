import type { HubObject } from '../../../machinery/meta/types.js';
import type { MutationRequest } from '../../registry/admission.js';
import { Reinvocation } from '../../registry/write/reinvocation.js';
import { edited, misfit } from '../matching/shown-object.js';
import { callWebhook, type Dispatcher, type Invocation, matchedVersion } from './call.js';
import type { Webhook } from './configuration.js';
import type { Patch } from './patch.js';

/** Calls the webhooks one by one. In the second pass, it calls those that asked to see what changed after them. */
export async function mutateByWebhooks(
  dispatcher: Dispatcher,
  webhooks: readonly Webhook[],
  original: MutationRequest,
): Promise<HubObject | undefined> {
  const { reinvocation = new Reinvocation() } = original;
  const invocations = reinvocation.enter('webhooks', original);
  let request = original;
  for (const webhook of webhooks) {
    const key = `${webhook.configuration}/${webhook.name}`;
    const version = await matchedVersion(webhook, request, dispatcher.context);
    if (!version || !invocations.isDue(key)) continue;
    const keySuffix = `round_${reinvocation.pass}_index_${webhook.index}`;
    const object = await invoke(dispatcher, { type: 'admit', webhook, request, version }, keySuffix);
    if (object) {
      request = { ...request, object };
      invocations.noteChange();
    }
    if (webhook.isReinvocable) invocations.noteReinvocable(key);
  }
  invocations.leave(request);
  return request === original ? undefined : request.object;
}

/** Gives the changed object, if any. `keySuffix` tells this call's audit annotations from those of the others. */
async function invoke(dispatcher: Dispatcher, invocation: Invocation, keySuffix: string) {
  const { webhook, request } = invocation;
  const annotate = (topic: string, value: string) =>
    request.annotate(`${topic}.webhook.admission.k8s.io/${keySuffix}`, value);
  const who = { configuration: webhook.configuration, webhook: webhook.name };
  let changed: HubObject | undefined;
  try {
    const outcome = await callWebhook(dispatcher, invocation);
    if (outcome.kind === 'failed-open') annotate('failed-open.mutation', webhook.name);
    else if (outcome.patch) {
      changed = await patched(outcome.patch, invocation);
      annotate('patch', JSON.stringify({ ...who, patch: outcome.patch.operations, patchType: 'JSONPatch' }));
    }
    return changed;
  } finally {
    annotate('mutation', JSON.stringify({ ...who, mutated: changed !== undefined }));
  }
}

/** Undefined if the patch changes nothing. One that does not fit refuses the write, whatever the failurePolicy. */
function patched(patch: Patch, { webhook, request, version }: Invocation): Promise<HubObject | undefined> {
  const author = `admission webhook "${webhook.name}"`;
  function apply(shown: unknown): unknown {
    try {
      return patch.applyTo(shown);
    } catch (cause) {
      throw misfit(author, cause);
    }
  }
  return edited(request, version, { author, apply });
}
