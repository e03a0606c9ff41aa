import type { Authorizer, Decision } from '../../auth/authorizer.js';
import type { Exchange, Filter } from '../../endpoints/exchange.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { forbidden, hasReason, internalError } from '../../machinery/errors/status.js';
import type { RequestInfo } from '../../machinery/request-info.js';

/** Lets a request go on only if the authorizer allows it. It makes no promise when the decision is at hand. */
export const authorize =
  (authorizer: Authorizer): Filter =>
  (exchange) => {
    let decision: Decision | Promise<Decision>;
    try {
      decision = authorizer.authorize(exchange.user, exchange.info, exchange.signal);
    } catch (error) {
      return fail(exchange, error);
    }
    if (decision instanceof Promise) {
      return decision.then(
        (made) => enforce(exchange, made),
        (error: unknown) => fail(exchange, error),
      );
    }
    enforce(exchange, decision);
    return undefined;
  };

function fail({ signal }: Exchange, error: unknown): never {
  signal.throwIfAborted();
  if (hasReason(error, 'TooManyRequests')) throw error;
  throw internalError(`cannot authorize the request: ${messageOf(error)}`, { cause: error });
}

function enforce({ user, info }: Exchange, decision: Decision): void {
  if (decision.kind === 'allow') return;
  const refusal = escapeMarkup(`User ${quote(user.username)} cannot ${info.verb} ${describeTarget(info)}`);
  const why = decision.reason ? `${refusal}: ${decision.reason}` : refusal;
  throw info.kind === 'resource'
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
