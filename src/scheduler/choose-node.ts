import type { Node, Pod } from '../core/index.js';
import type { Named } from '../client/typed/endpoint.js';
import { NODE_RULES, preferenceFor } from './node-rules.js';
import type { Load } from './placements.js';
import { podAffinityRule, type Surroundings } from './pod-affinity.js';
import { allocatableOf, requestsOf } from './requests.js';

/** A node that meets all of a pod's requirements. The objects are shared: do not change them. */
export interface Candidate {
  readonly node: Named<Node>;
  /** Those on the node, and those that are being bound to it. */
  readonly pods: readonly Named<Pod>[];
  /** How much of a resource, such as `cpu`, would be requested with the pod there: from 0 for none to 1 for all. */
  readonly usage: (resource: string) => number;
}

/** What sets a scheduler apart. */
export interface SchedulingPolicy {
  /** Turns a node down by giving the reason, such as `node(s) were too hot`, which a pending pod then shows. */
  readonly filter?: (pod: Named<Pod>, candidate: Candidate) => string | undefined;
  /** The highest wins, among the nodes that the pod itself prefers most. By default that is the emptiest. */
  readonly score?: (pod: Named<Pod>, candidate: Candidate) => number;
}

export type Choice = { readonly kind: 'node'; readonly node: string } | { readonly kind: 'none'; readonly why: string };

/** Volumes that tie a pod to some nodes, or that a node can attach only so many of. */
// prettier-ignore
const ATTACHED_VOLUMES = [
  'persistentVolumeClaim', 'ephemeral', 'awsElasticBlockStore', 'azureDisk', 'cinder', 'gcePersistentDisk', 'iscsi',
  'portworxVolume', 'rbd', 'vsphereVolume',
];

/** A requirement that is not checked here. Such a pod stays pending: bound anyway, it might never start. */
function unsupportedIn({ spec }: Pod): string | undefined {
  const volume = ATTACHED_VOLUMES.find((source) => spec?.volumes?.some((each) => source in each));
  if (volume !== undefined) return `${volume} volumes`;
  if (spec?.resourceClaims?.length) return 'resourceClaims';
  const isSpread = spec?.topologySpreadConstraints?.some((each) => each.whenUnsatisfiable === 'DoNotSchedule');
  return isSpread ? 'topologySpreadConstraints with DoNotSchedule' : undefined;
}

const emptiest: NonNullable<SchedulingPolicy['score']> = (_pod, { usage }) =>
  -(usage('cpu') + usage('memory') + usage('pods'));

/** The best of the nodes that meet the pod's requirements and the policy's, or what kube-scheduler would say of them. */
export function chooseNode(
  pod: Named<Pod>,
  nodes: readonly Named<Node>[],
  surroundings: Surroundings,
  { filter, score = emptiest }: SchedulingPolicy,
): Choice {
  if (nodes.length === 0) return { kind: 'none', why: 'no nodes available to schedule pods' };
  const none = (why: string): Choice => ({ kind: 'none', why: `0/${nodes.length} nodes are available: ${why}.` });
  const unsupported = unsupportedIn(pod);
  if (unsupported !== undefined) return none(`this scheduler does not support ${unsupported}`);

  const rules = [...NODE_RULES, podAffinityRule(pod, surroundings)];
  const refusals = new Map<string, number>();
  let best: { node: string; rank: number[] } | undefined;
  for (const node of nodes) {
    const load = surroundings.placements.loadOf(node.metadata.name);
    const candidate = candidateFor(pod, node, load);
    let reasons: string[] = [];
    for (const rule of rules) if (reasons.length === 0) reasons = rule(pod, node, load);
    if (reasons.length === 0) reasons = [filter?.(pod, candidate) ?? []].flat();
    for (const reason of reasons) refusals.set(reason, (refusals.get(reason) ?? 0) + 1);
    if (reasons.length > 0) continue;

    const points = score(pod, candidate);
    if (Number.isNaN(points)) throw new Error(`the score of the node ${node.metadata.name} is not a number`);
    const rank = [...preferenceFor(pod, node), points];
    if (best === undefined || isHigher(rank, best.rank)) best = { node: node.metadata.name, rank };
  }
  if (best) return { kind: 'node', node: best.node };
  return none(
    Array.from(refusals, ([reason, count]) => `${count} ${reason}`)
      .sort()
      .join(', '),
  );
}

const candidateFor = (pod: Pod, node: Named<Node>, { pods, requested }: Load): Candidate => ({
  node,
  pods,
  usage(resource) {
    const allocatable = allocatableOf(node).get(resource);
    return allocatable ? ((requested.get(resource) ?? 0) + (requestsOf(pod).get(resource) ?? 0)) / allocatable : 0;
  },
});

function isHigher(rank: readonly number[], other: readonly number[]): boolean {
  const first = rank.findIndex((value, index) => value !== other[index]);
  return (rank[first] ?? 0) > (other[first] ?? 0);
}
