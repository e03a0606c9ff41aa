import { messageOf } from '../../machinery/errors/message-of.js';
import { forbidden, hasReason, internalError, type StatusError } from '../../machinery/errors/status.js';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Recorder } from '../endpoints/exchange.js';

/** Only `allow` lets a request in. RBAC never denies: it has no opinion, and sometimes a reason, such as a lost role. */
export type Decision =
  | { readonly kind: 'allow'; readonly reason?: string }
  | { readonly kind: 'deny'; readonly reason: string }
  | { readonly kind: 'no-opinion'; readonly reason?: string };

export interface Authorizer {
  /** Throws if it cannot decide. */
  authorize(user: UserInfo, info: RequestInfo, signal: AbortSignal): Decision | Promise<Decision>;
}

export interface AccessQuestion {
  readonly user: UserInfo;
  readonly info: RequestInfo;
  readonly signal: AbortSignal;
  /** Is told the decision. */
  readonly recorder?: Recorder | undefined;
}

/** Throws 403, or 5xx if there is no decision, unless the authorizer allows. It makes no promise when the decision is at hand. */
export function requireAccess(authorizer: Authorizer, question: AccessQuestion): Promise<void> | undefined {
  let decision: Decision | Promise<Decision>;
  try {
    decision = authorizer.authorize(question.user, question.info, question.signal);
  } catch (error) {
    return fail(question, error);
  }
  if (decision instanceof Promise) {
    return decision.then(
      (made) => enforce(question, made),
      (error: unknown) => fail(question, error),
    );
  }
  enforce(question, decision);
  return undefined;
}

function fail({ signal }: AccessQuestion, error: unknown): never {
  signal.throwIfAborted();
  if (hasReason(error, 'TooManyRequests')) throw error;
  throw internalError(`cannot authorize the request: ${messageOf(error)}`, { cause: error });
}

function enforce({ user, info, recorder }: AccessQuestion, decision: Decision): void {
  recorder?.annotate('authorization.k8s.io/decision', decision.kind === 'allow' ? 'allow' : 'forbid');
  recorder?.annotate('authorization.k8s.io/reason', decision.reason ?? '');
  if (decision.kind !== 'allow') throw accessRefused(user, info, decision.reason);
}

/** The 403 that says what a user cannot do. */
export function accessRefused(user: UserInfo, info: RequestInfo, reason: string | undefined): StatusError {
  const refusal = escapeMarkup(`User ${quote(user.username)} cannot ${info.verb} ${describeTarget(info)}`);
  const why = reason ? `${refusal}: ${reason}` : refusal;
  return info.kind === 'resource'
    ? forbidden({ group: info.group, plural: info.resource }, info.name, why)
    : forbidden({ group: '', plural: '' }, '', why);
}

function describeTarget(info: RequestInfo): string {
  if (info.kind === 'non-resource') return `path ${quote(info.path)}`;
  const resource = info.subresource ? `${info.resource}/${info.subresource}` : info.resource;
  const scope = info.namespace ? `in the namespace ${quote(info.namespace)}` : 'at the cluster scope';
  return `resource ${quote(resource)} in API group ${quote(info.group)} ${scope}`;
}

const quote = (text: string): string => JSON.stringify(text);

/** As Kubernetes does, since the message repeats the caller's path and a browser may show it. */
const escapeMarkup = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
