import { matchesSelector, type Node, type Pod, type PodAffinityTerm } from '../core/index.js';
import { ownValue } from '../machinery/json.js';
import type { Rule } from './node-rules.js';
import { antiAffinityOf, type Placements } from './placements.js';

type Labels = Readonly<Record<string, string>> | undefined;

export interface Surroundings {
  readonly placements: Placements;
  readonly labelsOfNode: (name: string) => Labels;
  readonly labelsOfNamespace: (name: string) => Labels;
}

export const affinityOf = ({ spec }: Pod): PodAffinityTerm[] =>
  spec?.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];

/** Groups of nodes, each with one value of a label, such as a zone or a single host. */
class Domains {
  readonly #values = new Map<string, Set<string>>();

  get isEmpty(): boolean {
    return this.#values.size === 0;
  }

  add({ topologyKey }: PodAffinityTerm, nodeLabels: Labels): void {
    const value = ownValue(nodeLabels, topologyKey);
    if (value !== undefined)
      this.#values.set(topologyKey, (this.#values.get(topologyKey) ?? new Set<string>()).add(value));
  }

  holds({ metadata }: Node, key: string): boolean {
    const value = ownValue(metadata.labels, key);
    return value !== undefined && this.#values.get(key)?.has(value) === true;
  }

  anyHolds(node: Node): boolean {
    return [...this.#values.keys()].some((key) => this.holds(node, key));
  }
}

/** The rule for one pod: its own required affinity and anti-affinity, and the anti-affinity of the pods that are placed. */
export function podAffinityRule(pod: Pod, { placements, labelsOfNode, labelsOfNamespace }: Surroundings): Rule {
  function selects({ namespaces = [], namespaceSelector, labelSelector }: PodAffinityTerm, of: Pod, { metadata }: Pod) {
    const { namespace = '', labels } = metadata;
    const isInScope =
      namespaces.length === 0 && namespaceSelector === undefined
        ? namespace === of.metadata.namespace
        : namespaces.includes(namespace) || matchesSelector(namespaceSelector, labelsOfNamespace(namespace));
    return isInScope && matchesSelector(labelSelector, labels);
  }
  const [wanted, unwanted, unwelcome] = [new Domains(), new Domains(), new Domains()];
  function mark(domains: Domains, terms: readonly PodAffinityTerm[], nodes: readonly string[]): void {
    for (const term of terms) for (const node of nodes) domains.add(term, labelsOfNode(node));
  }

  const [affinity, antiAffinity] = [affinityOf(pod), antiAffinityOf(pod)];
  const isCompany = (other: Pod) => affinity.every((term) => selects(term, pod, other));
  for (const { pod: other, nodes } of affinity.length + antiAffinity.length > 0 ? placements.all() : []) {
    if (isCompany(other)) mark(wanted, affinity, nodes);
    mark(
      unwanted,
      antiAffinity.filter((term) => selects(term, pod, other)),
      nodes,
    );
  }
  for (const { pod: other, nodes } of placements.withAntiAffinity()) {
    mark(
      unwelcome,
      antiAffinityOf(other).filter((term) => selects(term, other, pod)),
      nodes,
    );
  }
  // Pods that want only each other's company must start somewhere.
  const isFirst = wanted.isEmpty && isCompany(pod);

  return (_pod, node) => {
    const isMet = ({ topologyKey }: PodAffinityTerm) =>
      isFirst ? ownValue(node.metadata.labels, topologyKey) !== undefined : wanted.holds(node, topologyKey);
    if (!affinity.every(isMet)) return ["node(s) didn't match pod affinity rules"];
    if (unwanted.anyHolds(node)) return ["node(s) didn't match pod anti-affinity rules"];
    return unwelcome.anyHolds(node) ? ["node(s) didn't satisfy existing pods anti-affinity rules"] : [];
  };
}
