import { ownValue } from '../../machinery/json.js';
import type { RequestInfo, ResourceRequestInfo } from '../../machinery/request-info.js';
import { serviceAccountGroups, type UserInfo } from '../../machinery/user-info.js';
import { checkDnsLabel, checkDnsSubdomain } from '../../machinery/validation/names.js';

/** The ways in which a caller can be allowed to impersonate. All but `legacy` are constrained to certain requests. */
export type Mode = 'associated-node' | 'arbitrary-node' | 'serviceaccount' | 'user-info' | 'legacy';

/** One part of an identity, as the resource that RBAC knows it by. */
export interface IdentityCheck {
  /** The caller must be allowed all of these... */
  readonly each: readonly ResourceRequestInfo[];
  /** ...or this, which saves a review for each. */
  readonly wildcard?: ResourceRequestInfo | undefined;
  /** What no right allows. */
  readonly banned?: { readonly info: ResourceRequestInfo; readonly why: string } | undefined;
}

const AUTHENTICATION = 'authentication.k8s.io';
const NODE_PREFIX = 'system:node:';
const [AUTHENTICATED, UNAUTHENTICATED, MASTERS] = ['system:authenticated', 'system:unauthenticated', 'system:masters'];
/** From this many groups or extra values on, Kubernetes first asks about the name `*`. */
const MANY = 4;

/** The modes that could let `caller` act as `other`, the narrowest first. */
export function modesFor(caller: UserInfo, other: UserInfo): Mode[] {
  const node = nodeOf(other.username);
  if (node === undefined && serviceAccountOf(other.username) === undefined) return ['user-info', 'legacy'];
  // The cluster decides a node's or an account's groups, so a caller that is constrained may give only the name.
  if (other.uid !== undefined || other.groups.length + Object.keys(other.extra).length > 0) return ['legacy'];
  if (node === undefined) return ['serviceaccount', 'legacy'];
  return [...(runsOn(caller, node) ? (['associated-node'] as const) : []), 'arbitrary-node', 'legacy'];
}

export const verbOf = (mode: Mode): string => (mode === 'legacy' ? 'impersonate' : `impersonate:${mode}`);

/** The caller as the authorizer sees it. The pods of a DaemonSet all ask the same question, whatever their node. */
export const askerIn = (mode: Mode, caller: UserInfo): UserInfo =>
  mode === 'associated-node'
    ? { ...caller, extra: { 'authentication.kubernetes.io/associated-node-keys': Object.keys(caller.extra).sort() } }
    : caller;

/** What the caller must be allowed in order to be `other`, in the order of asking. */
export function identityChecks(mode: Mode, other: UserInfo, { path, query }: RequestInfo): IdentityCheck[] {
  const isConstrained = mode !== 'legacy';
  const about = (resource: string, name: string, more: Partial<ResourceRequestInfo> = {}): ResourceRequestInfo => ({
    kind: 'resource',
    path,
    query,
    verb: verbOf(mode),
    group: isConstrained || resource === 'uids' || resource === 'userextras' ? AUTHENTICATION : '',
    version: 'v1',
    namespace: '',
    resource,
    subresource: '',
    name,
    rest: [],
    labelSelector: '',
    fieldSelector: [],
    ...more,
  });
  const { username, uid, groups, extra } = other;
  const node = isConstrained ? nodeOf(username) : undefined;
  const account = serviceAccountOf(username);
  const asUser = account ? about('serviceaccounts', account.name, account) : about('users', username);
  const name = node === undefined ? asUser : about('nodes', mode === 'associated-node' ? '*' : node);
  const single = { each: uid === undefined ? [name] : [name, about('uids', uid)] };
  const eachGroup = groups.map((group) => about('groups', group));
  const eachExtra = Object.entries(extra).flatMap(([subresource, values]) =>
    values.map((value) => about('userextras', value, { subresource })),
  );
  if (!isConstrained) return [single, { each: eachGroup }, { each: eachExtra }];
  return [
    single,
    {
      each: eachGroup,
      wildcard: eachGroup.length >= MANY ? about('groups', '*') : undefined,
      banned: firstBanned(eachGroup, groupProblem),
    },
    {
      each: eachExtra,
      wildcard: eachExtra.length >= MANY ? about('userextras', '*', { subresource: '*' }) : undefined,
      banned: firstBanned(eachExtra, extraProblem),
    },
  ];
}

function firstBanned(
  parts: readonly ResourceRequestInfo[],
  problemOf: (part: ResourceRequestInfo) => string | undefined,
): IdentityCheck['banned'] {
  for (const info of parts) {
    const why = problemOf(info);
    if (why !== undefined) return { info, why };
  }
  return undefined;
}

function groupProblem({ name }: ResourceRequestInfo): string | undefined {
  if (name === MASTERS) return `constrained impersonation never gives the group ${MASTERS}`;
  return name === '' ? "a group's name must not be empty" : undefined;
}

function extraProblem({ subresource: key, name: value }: ResourceRequestInfo): string | undefined {
  const [, domain = ''] = /^([^/]+)\/[a-z0-9/\-._~%!$&'()*+,;=:]+$/.exec(key) ?? [];
  if (checkDnsSubdomain(domain).length > 0) return "an extra's key must be like example.com/key, in lower case";
  return value === '' ? "an extra's value must not be empty" : undefined;
}

/** With the groups that authentication would have given that user. */
export function identityIn(mode: Mode, other: UserInfo): UserInfo {
  const groups = other.groups.length > 0 ? other.groups : fixedGroups(mode, other.username);
  const implied = other.username === 'system:anonymous' ? UNAUTHENTICATED : AUTHENTICATED;
  const isComplete = groups.includes(implied) || groups.includes(UNAUTHENTICATED);
  return { ...other, groups: isComplete ? groups : [...groups, implied] };
}

function fixedGroups(mode: Mode, username: string): string[] {
  if (mode === 'associated-node' || mode === 'arbitrary-node') return ['system:nodes'];
  const account = serviceAccountOf(username);
  return account ? serviceAccountGroups(account.namespace) : [];
}

function serviceAccountOf(username: string): { namespace: string; name: string } | undefined {
  const [, namespace = '', name = ''] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(username) ?? [];
  return checkDnsLabel(namespace).length + checkDnsSubdomain(name).length === 0 ? { namespace, name } : undefined;
}

function nodeOf(username: string): string | undefined {
  const name = username.slice(NODE_PREFIX.length);
  return username.startsWith(NODE_PREFIX) && checkDnsSubdomain(name).length === 0 ? name : undefined;
}

/** The token of a pod's service account names the pod's node. */
function runsOn({ username, extra }: UserInfo, node: string): boolean {
  const nodes = ownValue(extra, 'authentication.kubernetes.io/node-name');
  return serviceAccountOf(username) !== undefined && nodes?.length === 1 && nodes[0] === node;
}
