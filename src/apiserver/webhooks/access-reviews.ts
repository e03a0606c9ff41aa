// kube-apiserver passes over an authorizer that fails, unless it is told otherwise. So a failure here is answered as a no.
import { stringAt, stringsAt } from '../../client/fields.js';
import { inTime } from '../../machinery/abort.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { StatusError } from '../../machinery/errors/status.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import { readUser } from '../cluster/read-user.js';
import { Refusals } from '../registry/refusals.js';
import type { ServerContext } from '../registry/server-context.js';
import type {
  AccessRequest,
  AccessWebhookContext,
  AuthenticationWebhook,
  AuthorizationWebhook,
} from './access-webhook.js';
import { readReview } from './read-review.js';
import { FAILED, type Answer } from './webhook.js';

/** For an authentication or an authorization webhook's own code. The no must reach kube-apiserver while it still waits. */
export const ACCESS_TIMEOUT_MS = 5000;

type Server = ServerContext & { readonly signal: AbortSignal };

const refuse = (message: string) => new StatusError({ code: 403, message });
const isRefusal = (error: unknown): error is StatusError => error instanceof StatusError && error.code === 403;

function ask<T>(server: Server, hook: (context: AccessWebhookContext) => T | Promise<T>): Promise<T> {
  const refusals = new Refusals();
  const context = { ...server, refuse: (why: string) => refusals.note(refuse(why)) };
  return refusals.unlessAny(inTime(ACCESS_TIMEOUT_MS, server.signal, (signal) => hook({ ...context, signal })));
}

/** Throws 400 for a body that is no TokenReview. The answer leaves the token out. */
export async function answerTokenReview(
  { authenticate }: AuthenticationWebhook,
  body: unknown,
  server: Server,
): Promise<Answer> {
  const { envelope, question } = readReview(body, 'authentication.k8s.io', 'TokenReview', () => ({
    token: stringAt(body, 'spec', 'token'),
    wanted: stringsAt(body, 'spec', 'audiences'),
  }));
  const { token, wanted } = question;
  const answer = (outcome: Answer['outcome'], status: object): Answer => ({
    outcome,
    review: { ...envelope, status: { authenticated: outcome === 'allowed', ...status } },
  });
  const withoutToken = (text: string) => text.replaceAll(token, '[redacted]');

  try {
    const owner = token === '' ? undefined : await ask(server, (context) => authenticate(token, context));
    if (!owner) return answer('no-opinion', {});
    const user = readUser(owner);
    if (user.username === '') throw new TypeError('authenticate must return a username, or nothing');
    if (owner.audiences === undefined || wanted.length === 0) return answer('allowed', { user });
    const audiences = stringsAt(owner, 'audiences').filter((audience) => wanted.includes(audience));
    // kube-apiserver would take an empty list for its own audience.
    if (audiences.length === 0) throw refuse('the token is for another audience');
    return answer('allowed', { user, audiences });
  } catch (error) {
    if (isRefusal(error)) return answer('denied', { error: withoutToken(error.message) });
    const why = withoutToken((error instanceof Error && error.stack) || messageOf(error));
    server.log.error({ why }, 'the authentication webhook failed');
    return answer('error', { error: FAILED });
  }
}

/** Throws 400 for a body that is no SubjectAccessReview. */
export async function answerAccessReview(
  { authorize }: AuthorizationWebhook,
  body: unknown,
  server: Server,
): Promise<Answer> {
  const { envelope, question } = readReview(body, 'authorization.k8s.io', 'SubjectAccessReview', (version) =>
    readRequest(valueAt(body, ['spec']), version),
  );
  const answer = (outcome: Answer['outcome'], status: object): Answer => ({
    outcome,
    review: { ...envelope, status: { allowed: outcome === 'allowed', ...status } },
  });

  try {
    const decision: unknown = await ask(server, (context) => authorize(question, context));
    if (decision === 'allow') return answer('allowed', {});
    if (decision === undefined) return answer('no-opinion', {});
    throw new TypeError("authorize must return 'allow' or nothing, and throw to deny");
  } catch (err) {
    if (isRefusal(err)) return answer('denied', { denied: true, reason: err.message });
    server.log.error({ err }, 'the authorization webhook failed');
    return answer('error', { denied: true, reason: FAILED, evaluationError: FAILED });
  }
}

function readRequest(spec: unknown, version: string): AccessRequest {
  const attributes = valueAt(spec, ['resourceAttributes']) ?? valueAt(spec, ['nonResourceAttributes']);
  if (!isRecord(attributes)) throw new Error('its spec has neither resourceAttributes nor nonResourceAttributes');
  const part = (name: string) => stringAt(attributes, name);
  return {
    // The one difference between the versions.
    user: readUser(spec, { username: 'user', groups: version === 'v1beta1' ? 'group' : 'groups' }),
    verb: part('verb'),
    group: part('group'),
    version: part('version'),
    resource: part('resource'),
    subresource: part('subresource'),
    namespace: part('namespace'),
    name: part('name'),
    path: part('path'),
  };
}
