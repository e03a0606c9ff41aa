import type { AuthenticationWebhook, AuthorizationWebhook } from './access-webhook.js';
import type { AdmissionWebhook } from './admission-webhook.js';

/** Something that kube-apiserver calls. It goes into the `webhooks` of the ApiDefinition. */
export type Webhook = AdmissionWebhook | AuthenticationWebhook | AuthorizationWebhook;

/** A webhook's answer to one review. */
export interface Answer {
  readonly review: object;
  /** For the metrics. */
  readonly outcome: 'allowed' | 'patched' | 'denied' | 'no-opinion' | 'error';
}

/** The caller gets no more, since an error may name hosts, tables or passwords. */
export const FAILED = 'the webhook failed, and its log has the cause';

export const isAdmission = (webhook: Webhook): webhook is AdmissionWebhook => 'hook' in webhook;

export const pathOf = (webhook: Webhook): string =>
  isAdmission(webhook) ? `/${webhook.type}/${webhook.hook.name}` : `/${webhook.type}`;

/** Throws if two would share a path. */
export function byPath(webhooks: readonly Webhook[]): Map<string, Webhook> {
  const paths = webhooks.map(pathOf);
  const repeated = paths.find((path, index) => paths.indexOf(path) !== index);
  if (repeated !== undefined) throw new Error(`the definition has two webhooks for ${repeated}`);
  return new Map(webhooks.map((webhook) => [pathOf(webhook), webhook]));
}
