import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../machinery/errors/message-of.js';
import { badRequest, forbidden, internalError } from '../../../machinery/errors/status.js';
import type { KindVersion } from '../../../machinery/scheme/kind.js';
import { checkQualifiedName } from '../../../machinery/validation/names.js';
import type { AdmissionRequest } from '../../registry/admission.js';
import { matchesSelectors, matchRules } from '../matching/match-resources.js';
import { reviewRequest, type ReviewRequest } from '../matching/review-request.js';
import type { PluginContext, WebhookCall } from '../standard-plugin.js';
import type { Webhook } from './configuration.js';
import { decodeReply } from './decode-reply.js';
import { isOwnFailure } from './own-failure.js';
import { patchOf, type Patch } from './patch.js';
import { readResponse, type AdmissionResponse } from './response.js';
import type { WebhookTransport } from './transport.js';

const REVIEW_VERSIONS = ['v1', 'v1beta1'];
/** A webhook's reply, unless the review and twice the kind's size limit come to more. */
const MAX_REPLY_BYTES = 16 << 20;

export interface Dispatcher {
  readonly context: PluginContext;
  readonly transport: WebhookTransport;
}

export interface Invocation {
  readonly type: WebhookCall['type'];
  readonly webhook: Webhook;
  readonly request: AdmissionRequest;
  readonly version: KindVersion;
}

export type Outcome = { readonly kind: 'allowed'; readonly patch?: Patch } | { readonly kind: 'failed-open' };

/** The version in which a webhook is to see this write, or undefined if it is not to be called. */
export async function matchedVersion(
  webhook: Webhook,
  request: AdmissionRequest,
  context: PluginContext,
): Promise<KindVersion | undefined> {
  const version = matchRules(webhook.rules, webhook.matchPolicy, request);
  if (!version || !(await matchesSelectors(webhook, request, context.namespaces))) return undefined;
  const outcome = await webhook.matchConditions.evaluate(request, version, context);
  // A condition that only this server cannot evaluate must not be a way round the webhook.
  if (outcome.kind === 'error' && (outcome.isOurs || !webhook.failsOpen))
    throw forbidden(request.kind, request.name, outcome.message);
  return outcome.kind === 'match' ? version : undefined;
}

/** Asks one webhook. Throws its denial, or 500 if there is no usable answer and it may not fail open. */
export async function callWebhook({ context, transport }: Dispatcher, invocation: Invocation): Promise<Outcome> {
  const { type, webhook, request, version } = invocation;
  const { name } = webhook;
  if (request.dryRun && !webhook.supportsDryRun)
    throw badRequest(`admission webhook "${name}" does not support dry run`);
  // An object that has no form in this version is refused here. Were that a failed call, it could slip past the webhook.
  const review = await reviewRequest(request, version);
  const startMs = performance.now();
  const observe = (outcome: WebhookCall['outcome'], code: number) => {
    const seconds = (performance.now() - startMs) / 1000;
    context.observer.webhookCalled({ name, type, operation: request.operation, outcome, code, seconds });
  };

  let response: AdmissionResponse;
  let patch: Patch | undefined;
  try {
    response = await sendReview(transport, invocation, review);
    recordWarningsAndAnnotations(response, invocation);
    patch = response.denial ? undefined : patchOf(response, request.maxObjectBytes);
  } catch (err) {
    request.signal.throwIfAborted();
    const failsOpen = webhook.failsOpen && !isOwnFailure(err);
    context.cluster.log.warn({ err, webhook: name, failsOpen }, 'cannot call an admission webhook');
    observe(failsOpen ? 'failed-open' : 'failed-closed', 503);
    if (failsOpen) return { kind: 'failed-open' };
    throw internalError(`failed calling webhook "${name}": ${messageOf(err)}`, { cause: err });
  }
  observe(response.denial ? 'denied' : 'allowed', response.denial?.code ?? 200);
  if (response.denial) throw response.denial;
  return { kind: 'allowed', patch };
}

async function sendReview(
  transport: WebhookTransport,
  invocation: Invocation,
  review: ReviewRequest,
): Promise<AdmissionResponse> {
  const { type, webhook, request } = invocation;
  const reviewVersion = webhook.reviewVersions.find((each) => REVIEW_VERSIONS.includes(each));
  if (!reviewVersion) {
    const why = `webhook does not accept known AdmissionReview versions (${REVIEW_VERSIONS.join(', ')})`;
    throw new Error(`could not create admission objects: ${why}`);
  }
  const apiVersion = `admission.k8s.io/${reviewVersion}`;
  const uid = randomUUID();
  const body = { kind: 'AdmissionReview', apiVersion, request: { uid, ...review } };
  // Room for the review sent back whole, as some webhooks do, and a patch in base64 that replaces the object.
  const maxReplyBytes = (sentBytes: number) => Math.max(MAX_REPLY_BYTES, sentBytes + 2 * request.maxObjectBytes);
  let step = 'failed to call webhook';
  try {
    const reply = decodeReply(await transport.post(webhook, body, maxReplyBytes, request.signal));
    step = 'received invalid webhook response';
    return readResponse(reply, { webhookName: webhook.name, apiVersion, uid, mayPatch: type === 'admit' });
  } catch (cause) {
    throw new Error(`${step}: ${messageOf(cause)}`, { cause });
  }
}

function recordWarningsAndAnnotations(
  { warnings, auditAnnotations }: AdmissionResponse,
  { webhook, request }: Invocation,
): void {
  for (const warning of warnings) request.warn(warning);
  for (const [key, value] of auditAnnotations) {
    const qualified = `${webhook.name}/${key}`;
    if (checkQualifiedName(qualified).length === 0) request.annotate(qualified, value);
  }
}
