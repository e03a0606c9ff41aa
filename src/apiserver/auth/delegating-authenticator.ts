import type { Socket } from 'node:net';
import { unauthorized } from '../../machinery/errors/status.js';
import type { Logger } from '../../machinery/logger.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { Reviewer } from '../cluster/reviewer.js';
import type { Share } from '../cluster/shares.js';
import { tokenReview, type TokenAnswer } from '../cluster/token-review.js';
import type { HttpRequest } from '../endpoints/exchange.js';
import type { Authenticator } from './authenticator.js';
import { bearerTokens, type PresentedToken } from './bearer-tokens.js';
import { userFromHeaders } from './front-proxy-headers.js';
import type { Trust } from './trust.js';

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
const connectionOf = (request: HttpRequest): Socket | undefined =>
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
