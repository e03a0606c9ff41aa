import type { Socket } from 'node:net';
import { unauthorized } from '../../machinery/errors/status.js';
import type { Logger } from '../../machinery/logger.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { accessReview, accessSpec, type AccessAnswer } from '../cluster/access-review.js';
import { followAuthenticationConfig } from '../cluster/authentication-config.js';
import type { ClusterClient } from '../cluster/connect.js';
import { Reviewer, type Share } from '../cluster/reviewer.js';
import { tokenReview, type TokenAnswer } from '../cluster/token-review.js';
import type { HttpRequest } from '../endpoints/exchange.js';
import { bearerTokens, type Authenticator, type PresentedToken } from './authenticator.js';
import type { Authorizer, Decision } from './authorizer.js';
import { userFromHeaders } from './front-proxy-headers.js';
import { Trust } from './trust.js';

export interface DelegationOptions {
  readonly authenticationCluster: ClusterClient;
  readonly authorizationCluster: ClusterClient;
  readonly log: Logger;
}

export interface Delegation {
  readonly authenticator: Authenticator;
  readonly authorizer: Authorizer;
  readonly trust: Trust;
  /** Stops all calls to the cluster. The clients stay open: they are the caller's. */
  close(): void;
}

/** Leaves it to the cluster to say who a caller is and what it may do. The CAs load in the background. */
export function startDelegation({ authenticationCluster, authorizationCluster, log }: DelegationOptions): Delegation {
  const closing = new AbortController();
  const { signal } = closing;
  const trust = new Trust();
  const follower = followAuthenticationConfig(authenticationCluster, log, (config) => trust.update(config));
  const tokens = new Reviewer(tokenReview, { client: authenticationCluster, log, signal });
  const access = new Reviewer(accessReview, { client: authorizationCluster, log, signal });
  return {
    authenticator: delegatingAuthenticator(trust, tokens, log),
    authorizer: delegatingAuthorizer(access),
    trust,
    close() {
      follower.close();
      closing.abort(new Error('the server is shutting down'));
    },
  };
}

const AUTHENTICATED = 'system:authenticated';
const UNAUTHENTICATED = 'system:unauthenticated';
const ANONYMOUS: UserInfo = { username: 'system:anonymous', groups: [UNAUTHENTICATED], extra: {} };

/**
 * Tries the front proxy's headers, the client certificate and the bearer tokens, in that order. The first success wins.
 * A caller is anonymous only if nothing that it presented was refused.
 */
export function delegatingAuthenticator(trust: Trust, tokens: Reviewer<TokenAnswer>, log: Logger): Authenticator {
  function refuse(why: string): never {
    log.debug({ why }, 'refused a credential');
    throw unauthorized();
  }

  function tokenUser(
    [presented, ...others]: PresentedToken[],
    signal: AbortSignal,
    shares: Share[],
  ): UserInfo | Promise<UserInfo> {
    if (presented?.kind !== 'token') return refuse(presented?.why ?? 'invalid bearer token');
    const judge = (answer: TokenAnswer) => {
      if (answer.kind === 'authenticated') return authenticated(answer.user);
      return others.length > 0 ? tokenUser(others, signal, shares) : refuse(answer.error || 'invalid bearer token');
    };
    const answer = tokens.review({ token: presented.token }, signal, shares);
    return answer instanceof Promise ? answer.then(judge) : judge(answer);
  }

  return {
    authenticate(request, signal) {
      const connection = connectionOf(request) ?? refuse('the connection is closed');
      const peer = trust.peerOf(connection);
      const user = (peer.identityHeaders && userFromHeaders(request.rawHeaders, peer.identityHeaders)) ?? peer.user;
      if (user !== undefined) return authenticated(user);

      const presented = bearerTokens(request);
      if (presented.length > 0) return tokenUser(presented, signal, sharesOf(connection));
      return peer.refusal === undefined ? ANONYMOUS : refuse(peer.refusal);
    },
  };
}

/** On HTTP/2 `request.socket` is a new object for each request, while the session's stays the same. */
export const connectionOf = (request: HttpRequest): Socket | undefined =>
  'stream' in request ? request.stream.session?.socket : request.socket;

/** A flood of made-up tokens on one connection, or from one address, leaves room for everyone else's. */
const sharesOf = (connection: Socket): Share[] => [
  { holder: connection, max: tokenReview.maxPending / 4 },
  { holder: connection.remoteAddress, max: tokenReview.maxPending / 2 },
];

/** The aggregator fetches OpenAPI with no groups at all, and only this one lets it. */
function authenticated(user: UserInfo): UserInfo {
  const { username, groups } = user;
  if (username === ANONYMOUS.username || groups.includes(AUTHENTICATED) || groups.includes(UNAUTHENTICATED))
    return user;
  return { ...user, groups: [...groups, AUTHENTICATED] };
}

// These need no review, so the aggregator's and the kubelet's probes are answered while kube-apiserver is in trouble.
const PRIVILEGED_GROUP = 'system:masters';
const OPEN_PATHS = new Set(['/healthz', '/livez', '/readyz']);

/** Anyone can make up paths to ask about, and real users' reviews would wait behind them. */
const ANONYMOUS_SHARES: readonly Share[] = [{ holder: UNAUTHENTICATED, max: 64 }];

const ALLOW: Decision = { kind: 'allow' };

/** Leaves the decision to the cluster's own authorizers. */
export const delegatingAuthorizer = (reviewer: Reviewer<AccessAnswer>): Authorizer => ({
  authorize(user, info, signal) {
    if (user.groups.includes(PRIVILEGED_GROUP)) return ALLOW;
    if (info.kind === 'non-resource' && OPEN_PATHS.has(info.path)) return ALLOW;
    const shares = user.groups.includes(UNAUTHENTICATED) ? ANONYMOUS_SHARES : undefined;
    const answer = reviewer.review(accessSpec(user, info), signal, shares);
    return answer instanceof Promise ? answer.then(decide) : decide(answer);
  },
});

const decide = ({ allowed, denied, reason }: AccessAnswer): Decision => ({
  kind: allowed ? 'allow' : denied ? 'deny' : 'no-opinion',
  reason,
});
