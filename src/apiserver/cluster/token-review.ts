import { MAX_CONNECTIONS } from '../../client/cluster-client.js';
import { booleanAt, stringAt, stringsAt } from '../../client/fields.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import type { UserInfo } from '../../machinery/user-info.js';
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
      ? { kind: 'authenticated', user: readUser(valueAt(status, ['user'])) }
      : { kind: 'refused', error: stringAt(status, 'error') },
  // An error may be a passing fault in one of the cluster's authenticators.
  mayCache: (answer) => answer.kind === 'authenticated' || !answer.error,
};

function readUser(user: unknown): UserInfo {
  const username = stringAt(user, 'username');
  if (!username) throw new Error('the TokenReview accepts the token but names no user');
  const extra = valueAt(user, ['extra']) ?? {};
  if (!isRecord(extra)) throw new Error('extra is not a map');
  return {
    username,
    uid: stringAt(user, 'uid') || undefined,
    groups: stringsAt(user, 'groups'),
    extra: Object.fromEntries(Object.keys(extra).map((key) => [key, stringsAt(extra, key)])),
  };
}
