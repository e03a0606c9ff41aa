import type { UserInfo } from '../../machinery/user-info.js';
import type { ServerContext } from '../registry/server-context.js';

/** What an authentication or an authorization webhook is handed. */
export interface AccessWebhookContext extends ServerContext {
  /** Aborts when the time is up. The answer is then no. */
  readonly signal: AbortSignal;
  /** The error to throw in order to say no, with a reason. Any other error says no too, and is logged. */
  readonly refuse: (why: string) => Error;
}

/** Whose token it is. */
export interface TokenOwner extends Pick<UserInfo, 'username'>, Partial<Pick<UserInfo, 'uid' | 'groups' | 'extra'>> {
  /** Those that the token was issued for. Without them, it is good for kube-apiserver alone. */
  readonly audiences?: readonly string[];
}

/** What a user wants to do. Parts that the request does not have are empty. */
export interface AccessRequest {
  readonly user: UserInfo;
  readonly verb: string;
  readonly group: string;
  readonly version: string;
  readonly resource: string;
  readonly subresource: string;
  /** Empty for a cluster-scoped kind, and for a request across all namespaces. */
  readonly namespace: string;
  readonly name: string;
  /** Set in place of the resource, for a path such as `/metrics`. */
  readonly path: string;
}

type Awaitable<T> = T | Promise<T>;

export interface AuthenticationWebhook {
  readonly type: 'authentication';
  readonly authenticate: (token: string, context: AccessWebhookContext) => Awaitable<TokenOwner | undefined>;
}

export interface AuthorizationWebhook {
  readonly type: 'authorization';
  readonly authorize: (request: AccessRequest, context: AccessWebhookContext) => Awaitable<'allow' | undefined>;
}

/**
 * Declares the webhook that kube-apiserver asks about the bearer tokens which it does not know. Undefined is a 401.
 *
 * @example
 * ```ts
 * import { defineAuthenticationWebhook } from 'pizza-apiserver';
 *
 * declare function findSession(token: string, signal: AbortSignal): Promise<{ email: string; teams: string[] } | undefined>;
 *
 * export const sessions = defineAuthenticationWebhook(async (token, { signal }) => {
 *   const session = await findSession(token, signal);
 *   return session && { username: `sso:${session.email}`, groups: session.teams.map((team) => `sso:${team}`) };
 * });
 * ```
 */
export const defineAuthenticationWebhook = (
  authenticate: AuthenticationWebhook['authenticate'],
): AuthenticationWebhook => ({
  type: 'authentication',
  authenticate,
});

/**
 * Declares the webhook that kube-apiserver asks whether a request may go ahead. It returns `allow`, or nothing to leave
 * the request to RBAC. It throws to deny the request, whatever RBAC says.
 *
 * @example
 * ```ts
 * import { defineAuthorizationWebhook } from 'pizza-apiserver';
 *
 * export const homes = defineAuthorizationWebhook(({ user, namespace, resource }, { refuse }) => {
 *   if (resource === 'secrets' && user.groups.includes('guests')) throw refuse('guests may not touch secrets');
 *   return resource === 'configmaps' && namespace === `home-${user.username}` ? 'allow' : undefined;
 * });
 * ```
 */
export const defineAuthorizationWebhook = (authorize: AuthorizationWebhook['authorize']): AuthorizationWebhook => ({
  type: 'authorization',
  authorize,
});
