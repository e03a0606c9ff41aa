import type { RequestInfo, ResourceRequestInfo } from '../../machinery/request-info.js';
import { groupsOf } from '../../machinery/scheme/aliases.js';
import type { Kind } from '../../machinery/scheme/kind.js';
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

/** The parts of an `audit.k8s.io/v1` Event that its backends look at. */
export interface AuditEvent {
  readonly level: Level;
  readonly requestObject?: unknown;
  readonly responseObject?: unknown;
  readonly annotations?: Readonly<Record<string, string>> | undefined;
}

/** The policy, with each entry repeated for the other groups that hold the same objects as the group that it names. */
export function withAliases(policy: Policy, kinds: readonly Kind[]): Policy {
  const aliasesOf = (entry: GroupResources): GroupResources[] =>
    kinds
      .filter((kind) => kind.group !== entry.group && groupsOf(kind, kinds).includes(entry.group ?? ''))
      // The two groups may share some resources and not others.
      .map(({ group, plural }) => ({ ...entry, group, resources: narrowed(entry.resources, plural) }))
      .filter(({ resources }) => resources.length > 0);
  const rules = policy.rules.map((rule) => ({
    ...rule,
    resources: rule.resources?.flatMap((entry) => [entry, ...aliasesOf(entry)]),
  }));
  return { ...policy, rules };
}

/** Patterns that match what these do, but of one resource only. */
const narrowed = (patterns: readonly string[] | undefined, plural: string): string[] =>
  (patterns?.length ? patterns : ['*']).flatMap((pattern) => {
    if (pattern === '*') return [`${plural}/*`];
    if (pattern.startsWith('*/') && pattern !== '*/*') return [plural + pattern.slice(1)];
    return pattern.split('/')[0] === plural ? [pattern] : [];
  });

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
    (group === info.group || group === '*') &&
    emptyOrSome(resources, (pattern) => spellings.includes(pattern)) &&
    emptyOrSome(resourceNames, (name) => name === info.name)
  );
}
