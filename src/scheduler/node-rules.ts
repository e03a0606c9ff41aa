import type { ContainerPort, Node, NodeSelectorTerm, Pod, Taint } from '../core/index.js';
import { ownValue } from '../machinery/json.js';
import { isInteger, satisfies, type Requirement } from '../machinery/selectors/requirement.js';
import type { Load } from './placements.js';
import { allocatableOf, hostPortsOf, requestsOf } from './requests.js';

/** Why the pod cannot go on the node, in kube-scheduler's words. Empty if it can. */
export type Rule = (pod: Pod, node: Node, load: Load) => string[];

const CORDON: Taint = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

const tolerates = ({ spec }: Pod, taint: Taint): boolean =>
  (spec?.tolerations ?? []).some(
    ({ key, operator = 'Equal', value = '', effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || (operator === 'Equal' && value === (taint.value ?? ''))),
  );

const untolerated = (pod: Pod, { spec }: Node): Taint[] =>
  spec?.taints?.filter((taint) => !tolerates(pod, taint)) ?? [];

const cordon: Rule = (pod, { spec }) =>
  spec?.unschedulable && !tolerates(pod, CORDON) ? ['node(s) were unschedulable'] : [];

/** Which taint is not said, since the pod's owner may not be allowed to read nodes. */
const taints: Rule = (pod, node) =>
  untolerated(pod, node).some(({ effect }) => effect !== 'PreferNoSchedule')
    ? ['node(s) had untolerated taint(s)']
    : [];

/** A term that asks for nothing matches no node, and neither does a bound that is no integer. */
function matchesTerm({ matchExpressions = [], matchFields = [] }: NodeSelectorTerm, { metadata }: Node): boolean {
  const holds = ({ values = [], ...term }: Omit<Requirement, 'values'> & { values?: string[] }, value?: string) =>
    (!['Gt', 'Lt'].includes(term.operator) || values.every(isInteger)) && satisfies({ ...term, values }, value);
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every((term) => holds(term, ownValue(metadata.labels, term.key))) &&
    // The name is the only field that a pod may ask about.
    matchFields.every((term) => holds(term, metadata.name))
  );
}

const nodeAffinity: Rule = ({ spec }, node) => {
  const terms = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const matches =
    Object.entries(spec?.nodeSelector ?? {}).every(([key, value]) => ownValue(node.metadata.labels, key) === value) &&
    (terms?.some((term) => matchesTerm(term, node)) ?? true);
  return matches ? [] : ["node(s) didn't match Pod's node affinity/selector"];
};

const isOnEveryAddress = ({ hostIP }: ContainerPort): boolean => !hostIP || hostIP === '0.0.0.0';

const clash = (a: ContainerPort, b: ContainerPort): boolean =>
  a.hostPort === b.hostPort &&
  a.protocol === b.protocol &&
  (a.hostIP === b.hostIP || isOnEveryAddress(a) || isOnEveryAddress(b));

const hostPorts: Rule = (pod, _node, load) =>
  hostPortsOf(pod).some((wanted) => load.hostPorts.some((taken) => clash(wanted, taken)))
    ? ["node(s) didn't have free ports for the requested pod ports"]
    : [];

const resources: Rule = (pod, node, { requested }) =>
  [...requestsOf(pod)]
    .filter(
      ([name, amount]) => amount > 0 && amount + (requested.get(name) ?? 0) > (allocatableOf(node).get(name) ?? 0),
    )
    .map(([name]) => (name === 'pods' ? 'Too many pods' : `Insufficient ${name}`));

/** In kube-scheduler's order. A node is turned down for the first that it fails. */
export const NODE_RULES = [cordon, taints, nodeAffinity, hostPorts, resources];

/** How much the pod prefers the node: first by the taints that it would rather avoid, and then by its affinity. */
export function preferenceFor(pod: Pod, node: Node): number[] {
  const preferred = pod.spec?.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  const weights = preferred.map(({ preference = {}, weight }) => (matchesTerm(preference, node) ? weight : 0));
  return [-untolerated(pod, node).length, weights.reduce((total, weight) => total + weight, 0)];
}
