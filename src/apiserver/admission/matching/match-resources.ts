import { listAt, stringAt, stringsAt } from '../../../client/fields.js';
import { isRecord, valueAt } from '../../../machinery/json.js';
import { allVersionsOf, originalOf, type Kind, type KindVersion } from '../../../machinery/scheme/kind.js';
import { matchesLabels } from '../../../machinery/selectors/label-selector.js';
import type { Requirement, Selector } from '../../../machinery/selectors/requirement.js';
import type { Namespaces } from '../../cluster/namespaces.js';
import type { AdmissionRequest, MutationRequest } from '../../registry/admission.js';

/** Which writes a webhook or a policy is about. `*` stands for any value. */
export interface Rule {
  readonly operations: readonly string[];
  readonly apiGroups: readonly string[];
  readonly apiVersions: readonly string[];
  /** Each is a plural, or a plural and a subresource with a slash between. */
  readonly resources: readonly string[];
  /** Empty for any name. */
  readonly resourceNames: readonly string[];
  readonly scope: string;
}

export type MatchPolicy = 'Exact' | 'Equivalent';

export interface Selectors {
  readonly namespaceSelector: Selector;
  readonly objectSelector: Selector;
}

const OPERATORS = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const;

/** Reads `matchLabels` and `matchExpressions`. An absent selector selects everything. Throws if it is malformed. */
export function parseLabelSelectorObject(value: unknown): Selector {
  const labels = valueAt(value, ['matchLabels']) ?? {};
  if (!isRecord(value ?? {}) || !isRecord(labels)) throw new Error('a label selector is malformed');
  return [
    ...Object.keys(labels).map((key): Requirement => ({ key, operator: 'In', values: [stringAt(labels, key)] })),
    ...listAt(value, 'matchExpressions').map(parseExpression),
  ];
}

function parseExpression(expression: unknown): Requirement {
  const written = stringAt(expression, 'operator');
  const operator = OPERATORS.find((known) => known === written);
  if (!operator) throw new Error(`${JSON.stringify(written)} is not a valid label selector operator`);
  return { key: stringAt(expression, 'key'), operator, values: stringsAt(expression, 'values') };
}

/** Reads a list of rules, which may be absent. Throws if it is malformed. */
export const parseRules = (rules: unknown): Rule[] =>
  listAt({ rules }, 'rules').map((rule) => ({
    operations: stringsAt(rule, 'operations'),
    apiGroups: stringsAt(rule, 'apiGroups'),
    apiVersions: stringsAt(rule, 'apiVersions'),
    resources: stringsAt(rule, 'resources'),
    resourceNames: stringsAt(rule, 'resourceNames'),
    scope: stringAt(rule, 'scope') || '*',
  }));

/**
 * The version in which the rules' owner sees the object: the request's own if possible, or else an equivalent one, which
 * may be in another of the kind's groups. Undefined if none matches.
 */
export function matchRules(
  rules: readonly Rule[],
  matchPolicy: MatchPolicy,
  request: AdmissionRequest,
): KindVersion | undefined {
  const { kind, version, aliases = [] } = request;
  const relevant = rules.filter((rule) => matchesUnderSomeName(rule, request));
  const names = (rule: Rule, { group }: Kind, { name }: KindVersion) =>
    allows(rule.apiGroups, group) && allows(rule.apiVersions, name);
  if (relevant.some((rule) => names(rule, kind, version))) return version;
  if (matchPolicy === 'Exact') return undefined;
  for (const rule of relevant) {
    for (const each of [kind, ...aliases]) {
      // A version that does not have the subresource is not equivalent.
      const named = allVersionsOf(each).filter(
        (other) => names(rule, each, other) && hasSubresource(each, other, request.subresource),
      );
      const found = named.find(({ name }) => name === version.name) ?? named[0];
      if (found) return found;
    }
  }
  return undefined;
}

function hasSubresource({ crd }: Kind, { name, scale }: KindVersion, subresource: string): boolean {
  if (subresource === 'scale') return scale !== undefined;
  const listed = crd?.spec.versions.find((version) => version.name === name);
  return subresource !== 'status' || !listed || listed.subresources?.status !== undefined;
}

/** Whether some write of this kind could match, under any of its names. */
export const mayName = (rules: readonly Rule[], kind: Kind): boolean =>
  rules.some(
    ({ apiGroups, resources }) =>
      (allows(apiGroups, kind.group) || allows(apiGroups, originalOf(kind).group)) &&
      resources.some((each) => allows([each.replace(/\/.*/, '')], kind.plural)),
  );

const allows = (listed: readonly string[], value: string): boolean => listed.includes('*') || listed.includes(value);

function matchesUnderSomeName(rule: Rule, { kind, operation, subresource, name }: AdmissionRequest): boolean {
  const namesResource = (resource: string) => {
    const [plural = '', part = ''] = resource.split('/');
    return allows([plural], kind.plural) && allows([part], subresource);
  };
  return (
    allows(rule.operations, operation) &&
    allows([rule.scope], kind.namespaced ? 'Namespaced' : 'Cluster') &&
    rule.resources.some(namesResource) &&
    (rule.resourceNames.length === 0 || rule.resourceNames.includes(name))
  );
}

/** Either the new or the old object may satisfy the object selector. Rejects if the namespace cannot be looked up. */
export async function matchesSelectors(
  { namespaceSelector, objectSelector }: Selectors,
  { object, old, discarded, namespace, signal }: MutationRequest,
  namespaces: Pick<Namespaces, 'get'>,
): Promise<boolean> {
  const isSelected =
    (object &&
      matchesLabels(objectSelector, discarded ? discarded.labelsWith(object.metadata) : object.metadata.labels)) ===
      true || (old && matchesLabels(objectSelector, old.metadata.labels)) === true;
  if (!isSelected) return false;
  if (!namespace || namespaceSelector.length === 0) return true;
  return matchesLabels(namespaceSelector, (await namespaces.get(namespace, signal)).labels);
}
