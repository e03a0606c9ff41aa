import { MAX_CONNECTIONS } from '../../client/cluster-client.js';
import { booleanAt, stringAt } from '../../client/fields.js';
import { valueAt } from '../../machinery/json.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { readUser } from './read-user.js';
import type { ReviewType } from './reviewer.js';

export type TokenAnswer =
  { readonly kind: 'authenticated'; readonly user: UserInfo } | { readonly kind: 'refused'; readonly error: string };

export const tokenReview: ReviewType<TokenAnswer> = {
  apiVersion: 'authentication.k8s.io/v1',
  kind: 'TokenReview',
  plural: 'tokenreviews',
  // Anyone can make up tokens. A flood of them must leave connections for the access reviews of real users.
  maxPending: MAX_CONNECTIONS / 2,
  isSecret: true,
  readStatus: (status) =>
    booleanAt(status, 'authenticated')
      ? { kind: 'authenticated', user: ownerIn(status) }
      : { kind: 'refused', error: stringAt(status, 'error') },
  // An error may be a passing fault in one of the cluster's authenticators.
  mayCache: (answer) => answer.kind === 'authenticated' || !answer.error,
};

function ownerIn(status: unknown): UserInfo {
  const user = readUser(valueAt(status, ['user']));
  if (!user.username) throw new Error('the TokenReview accepts the token but names no user');
  return user;
}
