import { setMaxListeners } from 'node:events';
import type { AdmissionRequest } from '../../registry/admission.js';
import { callWebhook, matchedVersion, type Dispatcher, type Invocation } from './call.js';
import type { Webhook } from './configuration.js';

/** Calls the webhooks all at once. It waits for every one, for its warnings, and throws the refusal that came first. */
export async function validateByWebhooks(
  dispatcher: Dispatcher,
  webhooks: readonly Webhook[],
  request: AdmissionRequest,
): Promise<void> {
  const invocations: Invocation[] = [];
  for (const webhook of webhooks) {
    const version = await matchedVersion(webhook, request, dispatcher.context);
    if (version) invocations.push({ type: 'validating', webhook, request, version });
  }
  // Each call listens to the signal, and Node would take more than ten for a leak.
  if (invocations.length > 1) setMaxListeners(0, request.signal);

  const refusals: unknown[] = [];
  const invoke = async (invocation: Invocation, index: number) => {
    try {
      const { kind } = await callWebhook(dispatcher, invocation);
      if (kind !== 'failed-open') return;
      request.annotate(
        `failed-open.validating.webhook.admission.k8s.io/round_0_index_${index}`,
        invocation.webhook.name,
      );
    } catch (refusal) {
      refusals.push(refusal);
    }
  };
  await Promise.all(invocations.map(invoke));
  if (refusals.length > 0) throw refusals[0];
}
