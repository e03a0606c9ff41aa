import type { RequestInfo, ResourceRequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';

export const LEVELS = ['None', 'Metadata', 'Request', 'RequestResponse'] as const;
export const STAGES = ['RequestReceived', 'ResponseStarted', 'ResponseComplete', 'Panic'] as const;

export type Level = (typeof LEVELS)[number];
export type Stage = (typeof STAGES)[number];

/** An `audit.k8s.io/v1` Policy. */
export interface Policy {
  readonly rules: readonly Rule[];
  readonly omitStages?: readonly Stage[];
  readonly omitManagedFields?: boolean;
}

/** A list that is absent or empty matches everything. */
export interface Rule {
  readonly level: Level;
  readonly users?: readonly string[];
  readonly userGroups?: readonly string[];
  readonly verbs?: readonly string[];
  readonly resources?: readonly GroupResources[];
  readonly namespaces?: readonly string[];
  readonly nonResourceURLs?: readonly string[];
  readonly omitStages?: readonly Stage[];
  readonly omitManagedFields?: boolean;
}

interface GroupResources {
  readonly group?: string;
  readonly resources?: readonly string[];
  readonly resourceNames?: readonly string[];
}

/** How much of one request is recorded. */
export interface Treatment {
  readonly level: Exclude<Level, 'None'>;
  readonly omitStages: readonly Stage[];
  readonly omitManagedFields: boolean;
}

/** The first rule that matches decides. Undefined if nothing is recorded. `user` is undefined for a failed login. */
export function treatmentOf(policy: Policy, info: RequestInfo, user: UserInfo | undefined): Treatment | undefined {
  const rule = policy.rules.find((candidate) => matchesCaller(candidate, user) && matchesRequest(candidate, info));
  if (rule === undefined || rule.level === 'None') return undefined;
  return {
    level: rule.level,
    omitStages: [...(policy.omitStages ?? []), ...(rule.omitStages ?? [])],
    omitManagedFields: rule.omitManagedFields ?? policy.omitManagedFields ?? false,
  };
}

const emptyOrSome = <T>(list: readonly T[] | undefined, test: (item: T) => boolean): boolean =>
  !list?.length || list.some(test);

const matchesCaller = ({ users, userGroups }: Rule, user: UserInfo | undefined): boolean =>
  emptyOrSome(users, (name) => name === user?.username) &&
  emptyOrSome(userGroups, (group) => user?.groups.includes(group) ?? false);

function matchesRequest({ verbs, resources, namespaces, nonResourceURLs }: Rule, info: RequestInfo): boolean {
  if (!emptyOrSome(verbs, (verb) => verb === info.verb)) return false;
  if (info.kind === 'non-resource') {
    return !resources?.length && !namespaces?.length && emptyOrSome(nonResourceURLs, (url) => covers(url, info.path));
  }
  return (
    !nonResourceURLs?.length &&
    emptyOrSome(namespaces, (namespace) => namespace === info.namespace) &&
    emptyOrSome(resources, (entry) => matchesResource(entry, info))
  );
}

const covers = (url: string, path: string): boolean =>
  url.endsWith('*') ? path.startsWith(url.slice(0, -1)) : path === url;

function matchesResource({ group = '', resources, resourceNames }: GroupResources, info: ResourceRequestInfo): boolean {
  const { resource, subresource } = info;
  const exact = subresource ? [`${resource}/${subresource}`, `*/${subresource}`] : [resource];
  const spellings = ['*', `${resource}/*`, ...exact];
  return (
    group === info.group &&
    emptyOrSome(resources, (pattern) => spellings.includes(pattern)) &&
    emptyOrSome(resourceNames, (name) => name === info.name)
  );
}
