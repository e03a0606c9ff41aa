import { booleanAt, stringAt } from '../../client/fields.js';
import { invalid } from '../../machinery/errors/field-errors.js';
import { forbidden, StatusError } from '../../machinery/errors/status.js';
import { isList, isRecord, valueAt } from '../../machinery/json.js';
import type { VersionedObject } from '../../machinery/meta/types.js';
import { diffJson } from '../../machinery/patch/json-diff.js';
import { groupOf } from '../../machinery/scheme/object-type.js';
import { readUser } from '../cluster/read-user.js';
import { Refusals } from '../registry/refusals.js';
import type { ServerContext } from '../registry/server-context.js';
import type { AdmissionWebhook, AdmissionWebhookContext } from './admission-webhook.js';
import { readReview } from './read-review.js';
import type { Answer } from './webhook.js';

const OPERATIONS = ['CREATE', 'UPDATE', 'DELETE'] as const;

/** Throws 400 for a body that is no review for this webhook. Its failure is thrown too, for the failurePolicy to judge. */
export async function answerAdmission(
  webhook: AdmissionWebhook,
  body: unknown,
  server: ServerContext & { readonly signal: AbortSignal },
): Promise<Answer> {
  const { envelope, question } = readReview(body, 'admission.k8s.io', 'AdmissionReview', () =>
    readRequest(webhook, body),
  );
  const { uid, object, ...request } = question;
  const { objectType } = webhook;
  const name = object.metadata.name ?? object.metadata.generateName ?? '';
  const warnings: string[] = [];
  const refusals = new Refusals();
  const context: AdmissionWebhookContext<VersionedObject> = {
    ...server,
    ...request,
    // kube-apiserver drops a warning that holds a line break.
    warn: (message) => void warnings.push(message.replace(/\p{Cc}+/gu, ' ')),
    refuse: (why) => refusals.note(forbidden({ group: groupOf(objectType), plural: objectType.plural }, name, why)),
  };
  const answer = (outcome: Answer['outcome'], response: object): Answer => ({
    outcome,
    review: { ...envelope, response: { uid, ...response, warnings } },
  });

  try {
    if (webhook.type === 'validating') {
      const errors = await refusals.unlessAny(webhook.hook.validate(object, context));
      // From JavaScript, `false` or a message is meant as a refusal, and must not pass for consent.
      if (errors !== undefined && !isList(errors))
        throw new TypeError('validate must return a list of field errors, or nothing');
      if (errors?.length) throw invalid({ group: groupOf(object), name: object.kind }, name, errors);
      return answer('allowed', { allowed: true });
    }
    const patch = await patchBy(object, () => refusals.unlessAny(webhook.hook.mutate(object, context)));
    if (patch === undefined) return answer('allowed', { allowed: true });
    return answer('patched', { allowed: true, patchType: 'JSONPatch', patch: Buffer.from(patch).toString('base64') });
  } catch (thrown) {
    // Code that goes on after a refusal may well fail, and `Ignore` would then admit the write.
    const error = thrown instanceof StatusError && thrown.code < 500 ? thrown : (refusals.first ?? thrown);
    if (!(error instanceof StatusError) || error.code >= 500) throw error;
    return answer('denied', { allowed: false, status: error.status });
  }
}

function readRequest({ objectType, body: type }: AdmissionWebhook, body: unknown) {
  const request = valueAt(body, ['request']);
  const operation = OPERATIONS.find((each) => each === stringAt(request, 'operation'));
  if (operation === undefined) throw new Error(`request.operation must be ${OPERATIONS.join(' or ')}`);
  const old = operation === 'CREATE' ? undefined : objectAt(request, 'oldObject', type);
  return {
    uid: stringAt(request, 'uid'),
    operation,
    object: objectAt(request, operation === 'DELETE' ? 'oldObject' : 'object', type),
    old,
    namespace: objectType.namespaced ? stringAt(request, 'namespace') : '',
    subresource: stringAt(request, 'subResource'),
    user: readUser(valueAt(request, ['userInfo'])),
    dryRun: booleanAt(request, 'dryRun'),
  };
}

/** Checks the type. For the rest, kube-apiserver has decoded the object, though only validating webhooks get a valid one. */
function objectAt(request: unknown, field: string, { apiVersion, kind }: AdmissionWebhook['body']): VersionedObject {
  const object = valueAt(request, [field]);
  const isOfType = (value: unknown): value is VersionedObject =>
    isRecord(value) && value.apiVersion === apiVersion && value.kind === kind && isRecord(value.metadata);
  if (isOfType(object)) return object;
  throw new Error(`request.${field} is not a ${kind} of ${apiVersion}`);
}

/** The JSON patch of what `change` does to the object, if anything. */
async function patchBy(object: VersionedObject, change: () => unknown): Promise<string | undefined> {
  const asJson = (): unknown => JSON.parse(JSON.stringify(object));
  const before = asJson();
  const result = await change();
  if (result instanceof Error) throw new TypeError('mutate must throw in order to refuse', { cause: result });
  if (result !== object && valueAt(result, ['kind']) === object.kind) {
    throw new TypeError('mutate must change the object in place, and returned a copy');
  }
  const operations = diffJson(before, asJson());
  return operations.length > 0 ? JSON.stringify(operations, refusingRounded) : undefined;
}

/** Such a number was rounded when it was read. It stays exact only where the patch does not touch it. */
function refusingRounded(_key: string, value: unknown): unknown {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
  throw new RangeError('the change would write an integer of more than 53 bits, which is not held exactly');
}
