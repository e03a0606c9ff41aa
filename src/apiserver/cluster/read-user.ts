import { stringAt, stringsAt } from '../../client/fields.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import type { UserInfo } from '../../machinery/user-info.js';

/** The user in a review. A SubjectAccessReview has other names for two of the fields. */
export function readUser(user: unknown, { username = 'username', groups = 'groups' } = {}): UserInfo {
  const extra = valueAt(user, ['extra']) ?? {};
  if (!isRecord(extra)) throw new Error('extra is not a map');
  return {
    username: stringAt(user, username),
    uid: stringAt(user, 'uid') || undefined,
    groups: stringsAt(user, groups),
    extra: Object.fromEntries(Object.keys(extra).map((key) => [key, stringsAt(extra, key)])),
  };
}
