import { booleanAt, listAt, stringAt } from '../../../client/fields.js';
import { StatusError } from '../../../machinery/errors/status.js';
import { isList, isRecord, valueAt } from '../../../machinery/json.js';
import type { StatusDetails } from '../../../machinery/meta/types.js';

const REVIEW_V1 = 'admission.k8s.io/v1';

/** What was asked, and so what the answer must be. */
export interface SentReview {
  readonly webhookName: string;
  readonly apiVersion: string;
  readonly uid: string;
  readonly mayPatch: boolean;
}

/** A webhook's answer. */
export interface AdmissionResponse {
  /** Undefined if the write is allowed. */
  readonly denial: StatusError | undefined;
  /** Not parsed yet, and empty if there is none. */
  readonly patch: string;
  readonly patchType: string;
  readonly warnings: readonly string[];
  readonly auditAnnotations: readonly (readonly [key: string, value: string])[];
}

/** Throws if the review does not answer the one that was sent. */
export function readResponse(review: unknown, sent: SentReview): AdmissionResponse {
  const response = valueAt(review, ['response']);
  if (!isRecord(response)) throw new Error('webhook response was absent');
  const patch = bytesOf(response.patch).toString();
  // Webhooks that speak v1beta1 were never held to these rules.
  const isV1 = sent.apiVersion === REVIEW_V1;
  if (isV1) {
    checkEnvelope(review, sent);
    checkPatchFields(response, patch !== '', sent);
  }
  const annotations = response.auditAnnotations ?? {};
  if (!isRecord(annotations)) throw new Error('auditAnnotations is not an object');
  return {
    denial: booleanAt(response, 'allowed') ? undefined : denialOf(sent.webhookName, response.status),
    patch: sent.mayPatch ? patch : '',
    patchType: isV1 ? stringAt(response, 'patchType') : 'JSONPatch',
    warnings: listAt(response, 'warnings')
      .map((warning) => stringAt({ warning }, 'warning'))
      .filter(Boolean),
    auditAnnotations: Object.keys(annotations).map((key) => [key, stringAt(annotations, key)]),
  };
}

/** As Go reads it: with padding, and with line breaks anywhere. Node would skip whatever it does not know. */
export function isBase64(text: string): boolean {
  const digits = text.replace(/[\r\n]/g, '');
  return digits.length % 4 === 0 && !/[^a-z\d+/]/i.test(digits.replace(/==?$/, ''));
}

const isByte = (value: unknown): value is number => typeof value === 'number' && value === (value & 0xff);

/** Go takes bytes as base64, and also as a list of numbers. */
function bytesOf(patch: unknown): Buffer {
  const found = patch ?? '';
  if (typeof found === 'string' && isBase64(found)) return Buffer.from(found, 'base64');
  if (isList(found) && found.every(isByte)) return Buffer.from(found);
  throw new Error('response.patch is neither base64 nor a list of bytes');
}

function checkEnvelope(review: unknown, sent: SentReview): void {
  const uid = stringAt(review, 'response', 'uid');
  if (uid !== sent.uid) throw new Error(`expected response.uid="${sent.uid}", got ${JSON.stringify(uid)}`);
  const expected = `${REVIEW_V1}, Kind=AdmissionReview`;
  const found = `${stringAt(review, 'apiVersion') || '/'}, Kind=${stringAt(review, 'kind')}`;
  if (found !== expected) throw new Error(`expected webhook response of ${expected}, got ${found}`);
}

function checkPatchFields(response: Record<string, unknown>, hasPatch: boolean, { mayPatch }: SentReview): void {
  const hasType = response.patchType !== undefined && response.patchType !== null;
  if (!mayPatch && hasPatch) throw new Error('validating webhook may not return response.patch');
  if (!mayPatch && hasType) throw new Error('validating webhook may not return response.patchType');
  if (hasPatch && !hasType) throw new Error('webhook returned response.patch but not response.patchType');
  if (hasPatch && response.patchType === '') throw new Error('webhook returned invalid response.patchType of ""');
  if (hasType && !hasPatch) throw new Error('webhook returned response.patchType but not response.patch');
}

function denialOf(webhookName: string, status: unknown): StatusError {
  const reason = stringAt(status, 'reason');
  const why = stringAt(status, 'message') || reason;
  const code = integerAt(status, 'code') ?? 0;
  const denial = new StatusError({
    // Whatever the webhook says, the client must see a failure.
    code: code >= 400 && code <= 599 ? code : 400,
    reason,
    message: `admission webhook "${webhookName}" denied the request${why ? `: ${why}` : ' without explanation'}`,
    details: detailsOf(valueAt(status, ['details'])),
  });
  if (!reason) delete denial.status.reason;
  return denial;
}

function detailsOf(details: unknown): StatusDetails | undefined {
  if (!isRecord(details)) return undefined;
  const texts = (value: unknown, keys: string[]) =>
    Object.fromEntries(keys.map((key) => [key, stringAt(value, key) || undefined]));
  const causes = listAt(details, 'causes').map((cause) => texts(cause, ['reason', 'message', 'field']));
  const retryAfterSeconds = integerAt(details, 'retryAfterSeconds') ?? 0;
  return {
    ...texts(details, ['name', 'group', 'kind', 'uid']),
    ...(causes.length > 0 && { causes }),
    ...(retryAfterSeconds > 0 && { retryAfterSeconds }),
  };
}

function integerAt(value: unknown, key: string): number | undefined {
  const found = valueAt(value, [key]);
  return typeof found === 'number' && Number.isSafeInteger(found) ? found : undefined;
}
