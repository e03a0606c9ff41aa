import { badRequest } from '../../machinery/errors/status.js';
import type { ResourceRequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { checkDnsLabel, checkDnsSubdomain } from '../../machinery/validation/names.js';
import type { Exchange, Filter } from '../endpoints/exchange.js';
import { type Authorizer, requireAccess } from './authorizer.js';
import { userFromHeaders } from './front-proxy-headers.js';

const HEADERS = {
  username: ['impersonate-user'],
  uid: ['impersonate-uid'],
  group: ['impersonate-group'],
  extraPrefixes: ['impersonate-extra-'],
};
const IS_IMPERSONATION_HEADER = /^impersonate-(?:user$|uid$|group$|extra-)/;
const AUTHENTICATION_V1 = { group: 'authentication.k8s.io', version: 'v1' };
const [AUTHENTICATED, UNAUTHENTICATED] = ['system:authenticated', 'system:unauthenticated'];

/**
 * Lets a caller act as another user, if it may impersonate each part of that identity. Only direct callers get here
 * with these headers: the aggregator has dealt with its own.
 */
export const impersonate =
  (authorizer: Authorizer): Filter =>
  (exchange) =>
    Object.keys(exchange.request.headers).some((name) => IS_IMPERSONATION_HEADER.test(name))
      ? becomeOther(authorizer, exchange)
      : undefined;

async function becomeOther(authorizer: Authorizer, exchange: Exchange): Promise<void> {
  const { request, user, signal, info } = exchange;
  const other = userFromHeaders(request.rawHeaders, HEADERS);
  if (other === undefined) throw badRequest('impersonating a group, a UID or an extra needs Impersonate-User too');
  for (const part of partsOf(other)) {
    await requireAccess(authorizer, {
      user,
      signal,
      info: { ...NOTHING, path: info.path, query: info.query, ...part },
    });
  }
  exchange.user = { ...other, groups: groupsOf(other) };
}

const NOTHING = {
  kind: 'resource',
  verb: 'impersonate',
  group: '',
  version: '',
  namespace: '',
  subresource: '',
  rest: [],
  labelSelector: [],
  fieldSelector: [],
} as const;

type Part = Pick<ResourceRequestInfo, 'resource' | 'name'> & Partial<ResourceRequestInfo>;

/** Each as the resource that RBAC knows it by. */
function partsOf({ username, groups, uid, extra }: UserInfo): Part[] {
  const account = serviceAccountOf(username);
  return [
    account ? { resource: 'serviceaccounts', ...account } : { resource: 'users', name: username },
    ...groups.map((name) => ({ resource: 'groups', name })),
    ...Object.entries(extra).flatMap(([subresource, values]) =>
      values.map((name) => ({ ...AUTHENTICATION_V1, resource: 'userextras', subresource, name })),
    ),
    ...(uid === undefined ? [] : [{ ...AUTHENTICATION_V1, resource: 'uids', name: uid }]),
  ];
}

function serviceAccountOf(username: string): { namespace: string; name: string } | undefined {
  const [, namespace = '', name = ''] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(username) ?? [];
  return checkDnsLabel(namespace).length + checkDnsSubdomain(name).length === 0 ? { namespace, name } : undefined;
}

/** With the groups that authentication would have given that user. */
function groupsOf({ username, groups: named }: UserInfo): readonly string[] {
  const account = named.length === 0 ? serviceAccountOf(username) : undefined;
  const groups = account ? ['system:serviceaccounts', `system:serviceaccounts:${account.namespace}`] : named;
  const implied = username === 'system:anonymous' ? UNAUTHENTICATED : AUTHENTICATED;
  return groups.includes(implied) || groups.includes(UNAUTHENTICATED) ? groups : [...groups, implied];
}
