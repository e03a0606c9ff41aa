import { booleanAt, integerAt, listAt, stringAt, stringsAt } from '../../client/fields.js';
import type { RequestInfo } from '../../machinery/request-info.js';
import type { UserInfo } from '../../machinery/user-info.js';

/** One of the cluster's FlowSchemas: which requests it takes, for which priority level, and how it tells them apart. */
export interface FlowSchema {
  readonly name: string;
  /** The lowest is tried first. */
  readonly precedence: number;
  readonly levelName: string;
  readonly matches: (user: UserInfo, info: RequestInfo) => boolean;
  readonly distinguisher: (user: UserInfo, info: RequestInfo) => string;
}

export function parseFlowSchema(object: unknown): FlowSchema {
  const rules = listAt(object, 'spec', 'rules').map(parseRule);
  return {
    name: stringAt(object, 'metadata', 'name'),
    precedence: integerAt(object, 'spec', 'matchingPrecedence') ?? 0,
    levelName: stringAt(object, 'spec', 'priorityLevelConfiguration', 'name'),
    matches: (user, info) => rules.some((matches) => matches(user, info)),
    distinguisher: DISTINGUISHERS.get(stringAt(object, 'spec', 'distinguisherMethod', 'type')) ?? (() => ''),
  };
}

const DISTINGUISHERS = new Map<string, FlowSchema['distinguisher']>([
  ['ByUser', (user) => user.username],
  ['ByNamespace', (_user, info) => (info.kind === 'resource' ? info.namespace : '')],
]);

function parseRule(rule: unknown): FlowSchema['matches'] {
  const subjects = listAt(rule, 'subjects').map(parseSubject);
  const requests = [
    ...listAt(rule, 'resourceRules').map(parseResourceRule),
    ...listAt(rule, 'nonResourceRules').map(parseNonResourceRule),
  ];
  return (user, info) => subjects.some((matches) => matches(user)) && requests.some((matches) => matches(info));
}

function parseSubject(subject: unknown): (user: UserInfo) => boolean {
  const kind = stringAt(subject, 'kind');
  if (kind === 'ServiceAccount') {
    const prefix = `system:serviceaccount:${stringAt(subject, 'serviceAccount', 'namespace')}:`;
    const name = stringAt(subject, 'serviceAccount', 'name');
    const whole = prefix + name;
    return ({ username }) => (name === '*' ? username.startsWith(prefix) : username === whole);
  }
  const name = stringAt(subject, kind.toLowerCase(), 'name');
  if (name === '*') return () => true;
  return kind === 'Group' ? ({ groups }) => groups.includes(name) : ({ username }) => username === name;
}

function anyOf(rule: unknown, field: string): (value: string) => boolean {
  const values = stringsAt(rule, field);
  return values.includes('*') ? () => true : (value) => values.includes(value);
}

function parseResourceRule(rule: unknown): (info: RequestInfo) => boolean {
  const [hasVerb, hasGroup] = [anyOf(rule, 'verbs'), anyOf(rule, 'apiGroups')];
  const [hasResource, hasNamespace] = [anyOf(rule, 'resources'), anyOf(rule, 'namespaces')];
  const hasClusterScope = booleanAt(rule, 'clusterScope');
  return (info) =>
    info.kind === 'resource' &&
    hasVerb(info.verb) &&
    hasGroup(info.group) &&
    hasResource(info.subresource ? `${info.resource}/${info.subresource}` : info.resource) &&
    (info.namespace ? hasNamespace(info.namespace) : hasClusterScope);
}

/** Unlike RBAC, a URL also covers the paths below it with no `*`. */
function parseNonResourceRule(rule: unknown): (info: RequestInfo) => boolean {
  const [hasVerb, hasUrl] = [anyOf(rule, 'verbs'), anyOf(rule, 'nonResourceURLs')];
  const folders = stringsAt(rule, 'nonResourceURLs').map((url) => `${url.replace(/\/?\*?$/, '')}/`);
  return ({ kind, verb, path }) =>
    kind === 'non-resource' && hasVerb(verb) && (hasUrl(path) || folders.some((folder) => path.startsWith(folder)));
}
