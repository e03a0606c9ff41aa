import { booleanAt, stringAt } from '../../client/fields.js';
import { orEverything, type RequestInfo } from '../../machinery/request-info.js';
import { parseLabelSelector } from '../../machinery/selectors/label-selector.js';
import type { Selector } from '../../machinery/selectors/requirement.js';
import type { UserInfo } from '../../machinery/user-info.js';
import type { ReviewType } from './reviewer.js';

/** Neither allowed nor denied means that no authorizer had an opinion. */
export interface AccessAnswer {
  readonly allowed: boolean;
  readonly denied: boolean;
  readonly reason: string;
}

export const accessReview: ReviewType<AccessAnswer> = {
  apiVersion: 'authorization.k8s.io/v1',
  kind: 'SubjectAccessReview',
  plural: 'subjectaccessreviews',
  // After a restart, every watcher in the cluster comes back at once, each with a question of its own.
  maxPending: 8192,
  isSecret: false,
  readStatus(status) {
    const [allowed, denied] = [booleanAt(status, 'allowed'), booleanAt(status, 'denied')];
    if (allowed && denied) throw new Error('the SubjectAccessReview both allows and denies');
    return { allowed, denied, reason: stringAt(status, 'reason') };
  },
  mayCache: () => true,
};

/** The spec that asks whether a user may make a request. */
export function accessSpec({ username: user, uid, groups, extra }: UserInfo, info: RequestInfo): object {
  if (info.kind === 'non-resource') {
    return { user, uid, groups, extra, nonResourceAttributes: { path: info.path, verb: info.verb } };
  }
  const { namespace, verb, group, version, resource, subresource, name } = info;
  const fieldSelector = selectorAttributes(info.fieldSelector);
  const labelSelector = selectorAttributes(orEverything(parseLabelSelector, info.labelSelector));
  return {
    user,
    uid,
    groups,
    extra,
    resourceAttributes: { namespace, verb, group, version, resource, subresource, name, fieldSelector, labelSelector },
  };
}

/** A review knows no `>` or `<`; leaving a term out only asks for more. An empty selector would be refused with 422. */
function selectorAttributes(selector: Selector): object | undefined {
  const requirements = selector.filter(({ operator }) => operator !== 'Gt' && operator !== 'Lt');
  return requirements.length > 0 ? { requirements } : undefined;
}
