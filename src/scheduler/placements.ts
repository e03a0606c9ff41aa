import type { ContainerPort, Pod, PodAffinityTerm } from '../core/index.js';
import type { Named } from '../client/typed/endpoint.js';
import { hostPortsOf, requestsOf, sum, type Amounts } from './requests.js';

export interface Placement {
  readonly pod: Named<Pod>;
  /** More than one only while it is unknown which of several bindings took effect. */
  readonly nodes: readonly string[];
}

/** What is on one node. */
export interface Load {
  readonly pods: readonly Named<Pod>[];
  readonly requested: Amounts;
  readonly hostPorts: readonly ContainerPort[];
}

export const antiAffinityOf = ({ spec }: Pod): PodAffinityTerm[] =>
  spec?.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];

/** Where each pod is or may be: those that are bound, and those that a binding has been sent for. */
export class Placements {
  readonly #byUid = new Map<string, Placement>();
  readonly #withAntiAffinity = new Map<string, Placement>();
  readonly #byNode = new Map<string, Map<string, Named<Pod>>>();
  readonly #loads = new Map<string, Load>();

  /** Puts the pod on these nodes and no others. Gives those that it was on. */
  set(pod: Named<Pod>, nodes: readonly string[]): readonly string[] {
    const { uid = '' } = pod.metadata;
    const before = this.#byUid.get(uid)?.nodes ?? [];
    for (const node of before) {
      const pods = this.#byNode.get(node);
      pods?.delete(uid);
      if (pods?.size === 0) this.#byNode.delete(node);
    }
    for (const node of nodes)
      this.#byNode.set(node, (this.#byNode.get(node) ?? new Map<string, Named<Pod>>()).set(uid, pod));
    for (const node of [...before, ...nodes]) this.#loads.delete(node);

    if (nodes.length === 0) {
      this.#byUid.delete(uid);
      this.#withAntiAffinity.delete(uid);
    } else {
      this.#byUid.set(uid, { pod, nodes });
      if (antiAffinityOf(pod).length > 0) this.#withAntiAffinity.set(uid, { pod, nodes });
    }
    return before;
  }

  all(): Placement[] {
    return [...this.#byUid.values()];
  }

  withAntiAffinity(): Placement[] {
    return [...this.#withAntiAffinity.values()];
  }

  loadOf(node: string): Load {
    const known = this.#loads.get(node);
    if (known) return known;
    const pods = [...(this.#byNode.get(node)?.values() ?? [])];
    const load = { pods, requested: sum(pods.map(requestsOf)), hostPorts: pods.flatMap(hostPortsOf) };
    // Only a pod's leaving clears an entry, so one for an empty node would outlive the node.
    if (pods.length > 0) this.#loads.set(node, load);
    return load;
  }
}
