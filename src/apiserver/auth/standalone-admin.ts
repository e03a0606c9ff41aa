import { createHash, timingSafeEqual } from 'node:crypto';
import { unauthorized } from '../../machinery/errors/status.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { bearerTokens, type Authenticator } from './authenticator.js';
import type { Authorizer } from './authorizer.js';

const MASTERS = 'system:masters';
const ADMIN: UserInfo = { username: 'admin', groups: [MASTERS, 'system:authenticated'], extra: {} };

const digestOf = (token: string): Buffer => createHash('sha256').update(token).digest();

/** Knows one token. Nobody is anonymous. */
export function adminAuthenticator(token: string): Authenticator {
  const expected = digestOf(token);
  return {
    authenticate(request) {
      const isAdmin = bearerTokens(request).some(
        (presented) => presented.kind === 'token' && timingSafeEqual(digestOf(presented.token), expected),
      );
      if (isAdmin) return ADMIN;
      throw unauthorized();
    },
  };
}

/** There are no roles, so a user whom the admin impersonates may do nothing, unless in the admin's group. */
export const adminAuthorizer: Authorizer = {
  authorize: ({ groups }) => ({ kind: groups.includes(MASTERS) ? 'allow' : 'no-opinion' }),
};
