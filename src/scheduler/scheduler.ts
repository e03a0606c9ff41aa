import { Namespace, Node, Pod } from '../core/index.js';
import { untilAborted } from '../machinery/abort.js';
import { messageOf } from '../machinery/errors/message-of.js';
import { toTime } from '../machinery/meta/scalars.js';
import { ApiError, hasCode } from '../client/api-error.js';
import type { ControllerContext } from '../client/controller/definition.js';
import { changed, labelsChanged } from '../client/controller/predicates.js';
import {
  affectedBy,
  runReconcileLoop,
  type ReconcileResult,
  type Target,
} from '../client/controller/reconcile-loop.js';
import type { SharedInformer } from '../client/controller/shared-informers.js';
import type { Change } from '../client/informer.js';
import { Endpoint, callFor, type Named } from '../client/typed/endpoint.js';
import { clientFor } from '../client/typed/resource-client.js';
import { chooseNode, type SchedulingPolicy } from './choose-node.js';
import { Placements } from './placements.js';
import { affinityOf, type Surroundings } from './pod-affinity.js';
import { requestsOf } from './requests.js';

/** Bindings that may be on their way at once. Nodes are chosen one pod at a time. */
const MAX_BINDINGS = 16;
/** A pod that fits nowhere is tried again after this long, even if nothing seems to have changed. As in kube-scheduler. */
const MAX_UNSCHEDULABLE_MS = 5 * 60_000;
/** On a busy cluster a waiting pod is tried many times a second, and each repeat of its Event would be a write. */
const EVENT_INTERVAL_MS = 60_000;
/** A pod that has finished takes up no room. */
const UNFINISHED = 'status.phase!=Succeeded,status.phase!=Failed';

const wantsChanged = changed<Pod>(({ metadata, spec }) => [metadata.uid, metadata.labels, spec]);
const footprintChanged = changed<Pod>((pod) => [pod.metadata.uid, pod.metadata.labels, [...requestsOf(pod)]]);
/** It leaves out heartbeats. */
const nodeChanged = changed<Node>(({ metadata: { labels, annotations }, spec, status }) => [
  [labels, annotations, spec, status?.allocatable],
  status?.conditions?.map((condition) => [condition.type, condition.status]),
]);

const inQueueOrder = (pods: readonly Named<Pod>[]): Named<Pod>[] =>
  pods.toSorted(
    (a, b) =>
      (b.spec?.priority ?? 0) - (a.spec?.priority ?? 0) ||
      Date.parse(a.metadata.creationTimestamp ?? '') - Date.parse(b.metadata.creationTimestamp ?? ''),
  );

/**
 * A pod counts as on a node from the moment that its binding is sent. The binding is conditional on the pod's
 * resourceVersion, so the informer's next word of the pod settles it: either that shows the node, or the binding can no
 * longer succeed.
 */
export class Scheduler {
  readonly #name: string;
  readonly #policy: SchedulingPolicy;
  readonly #context: ControllerContext;
  readonly #pods: SharedInformer<Pod>;
  readonly #nodes: SharedInformer<Node>;
  readonly #namespaces: SharedInformer<Namespace>;
  readonly #placements = new Placements();
  /** The cached states of pods whose binding has succeeded. */
  readonly #bound = new WeakSet<Pod>();
  /** The pods that fit nowhere, by UID. */
  readonly #waiting = new Map<string | undefined, Named<Pod>>();
  readonly #lastEventAtMs = new WeakMap<Pod, number>();
  #enqueue: (pod: Named<Pod>) => void = () => undefined;

  constructor(name: string, policy: SchedulingPolicy, context: ControllerContext) {
    this.#name = name;
    this.#policy = policy;
    this.#context = context;
    this.#pods = context.informers.of(Pod, { fieldSelector: UNFINISHED });
    this.#nodes = context.informers.of(Node);
    this.#namespaces = context.informers.of(Namespace);
  }

  async run(): Promise<void> {
    // The pods that are pending at the start are queued by priority, so all of them must be known.
    await untilAborted(this.#pods.whenSynced(), this.#context.signal);
    const pods = {
      whenSynced: () => Promise.resolve(),
      subscribe: (enqueue: (pod: Named<Pod>) => void) => {
        this.#enqueue = enqueue;
        for (const pod of inQueueOrder(this.#pods.values().filter((each) => this.#isPending(each)))) enqueue(pod);
        return this.#pods.addHandler((change) => this.#onPod(change));
      },
    };
    await runReconcileLoop({
      ...this.#context,
      name: this.#name,
      workers: MAX_BINDINGS,
      triggers: [
        pods,
        affectedBy(this.#nodes, (change) => (nodeChanged(change) ? this.#wake() : [])),
        affectedBy(this.#namespaces, (change) => (labelsChanged(change) ? this.#wake() : [])),
      ],
      reconcile: (target) => this.#schedule(target),
    });
  }

  #isPending({ metadata, spec }: Pod): boolean {
    const isHeld = metadata.deletionTimestamp !== undefined || Boolean(spec?.schedulingGates?.length);
    return spec?.schedulerName === this.#name && !spec.nodeName && !isHeld;
  }

  #onPod(change: Change<Named<Pod>>): void {
    const { before, after } = change;
    const from = before ? this.#placements.set(before, []) : [];
    const to = after?.spec?.nodeName;
    if (after && to) this.#placements.set(after, [to]);

    if (wantsChanged(change) || after?.metadata.deletionTimestamp) this.#waiting.delete(before?.metadata.uid);
    if (from.some((node) => node !== to || footprintChanged(change))) this.#wake().forEach(this.#enqueue);
    else if (to && !before?.spec?.nodeName) {
      // A pod's arrival makes no room, but may be the company that another waits for.
      this.#wake((pod) => this.#policy.filter !== undefined || affinityOf(pod).length > 0).forEach(this.#enqueue);
    }
    if (after && this.#isPending(after) && wantsChanged(change)) this.#enqueue(after);
  }

  /** Takes out the waiting pods that may fit now. */
  #wake(mayFit: (pod: Pod) => boolean = () => true): Named<Pod>[] {
    const pods = [...this.#waiting.values()].filter(mayFit);
    for (const { metadata } of pods) this.#waiting.delete(metadata.uid);
    return inQueueOrder(pods);
  }

  async #schedule({ name, namespace }: Target): Promise<ReconcileResult> {
    const pod = this.#pods.get(name, namespace);
    if (pod === undefined || !this.#isPending(pod) || this.#bound.has(pod)) return undefined;
    this.#waiting.delete(pod.metadata.uid);
    try {
      const why = await this.#place(pod);
      if (why === undefined) return undefined;
      await this.#report(pod, 'Unschedulable', why);
      return { requeueAfterMs: MAX_UNSCHEDULABLE_MS };
    } catch (error) {
      // These two mean that the pod has changed or gone.
      const isRoutine = hasCode(error, 409) || hasCode(error, 404) || this.#context.signal.aborted;
      if (!isRoutine) await this.#report(pod, 'SchedulerError', messageOf(error)).catch(() => undefined);
      throw error;
    }
  }

  /** Binds the pod, or says why it fits nowhere. Nothing is awaited between the choice and its record. */
  async #place(pod: Named<Pod>): Promise<string | undefined> {
    const placements = this.#placements;
    const surroundings: Surroundings = {
      placements,
      labelsOfNode: (name) => this.#nodes.get(name)?.metadata.labels,
      labelsOfNamespace: (name) => this.#namespaces.get(name)?.metadata.labels,
    };
    // The room that earlier tries may have taken is this pod's own.
    const tried = placements.set(pod, []);
    let choice;
    try {
      choice = chooseNode(pod, this.#nodes.values(), surroundings, this.#policy);
    } finally {
      placements.set(pod, tried);
    }
    if (choice.kind === 'none') {
      this.#waiting.set(pod.metadata.uid, pod);
      return choice.why;
    }

    placements.set(pod, [...new Set([...tried, choice.node])]);
    try {
      await this.#bind(pod, choice.node);
      return undefined;
    } catch (error) {
      const isRefused = error instanceof ApiError && error.code < 500 && error.code !== 409;
      if (isRefused && this.#pods.get(pod.metadata.name, pod.metadata.namespace) === pod) {
        placements.set(pod, tried);
        this.#wake().forEach(this.#enqueue);
      }
      throw error;
    }
  }

  async #bind(pod: Named<Pod>, node: string): Promise<void> {
    const { cluster, events, signal } = this.#context;
    const { name, namespace = '', uid, resourceVersion } = pod.metadata;
    const path = new Endpoint(cluster, Pod, namespace).pathOf(name, 'binding');
    const metadata = { name, uid, resourceVersion };
    const body = { apiVersion: 'v1', kind: 'Binding', metadata, target: { kind: 'Node', name: node } };
    // Sent again by the client, a binding that may have succeeded could end in a plain refusal.
    await cluster.send(callFor({ method: 'POST', path, body, maxRetries: 0 }, { signal }));
    this.#bound.add(pod);
    events.record(pod, {
      type: 'Normal',
      reason: 'Scheduled',
      message: `Successfully assigned ${namespace}/${name} to ${node}`,
    });
  }

  /** The cluster autoscaler adds nodes for the pods that have this condition with the reason Unschedulable. */
  async #report(pod: Named<Pod>, reason: 'Unschedulable' | 'SchedulerError', message: string): Promise<void> {
    const { cluster, events, signal } = this.#context;
    const old = pod.status?.conditions?.find(({ type }) => type === 'PodScheduled');
    const isKnown = old?.status === 'False' && old.reason === reason && old.message === message;
    if (!isKnown || performance.now() - (this.#lastEventAtMs.get(pod) ?? -Infinity) >= EVENT_INTERVAL_MS) {
      this.#lastEventAtMs.set(pod, performance.now());
      events.record(pod, { type: 'Warning', reason: 'FailedScheduling', message });
    }
    if (isKnown) return;

    const { name, namespace = '', resourceVersion, generation: observedGeneration } = pod.metadata;
    const lastTransitionTime = (old?.status === 'False' && old.lastTransitionTime) || toTime(new Date());
    const condition = {
      type: 'PodScheduled',
      status: 'False',
      reason,
      message,
      lastTransitionTime,
      observedGeneration,
    };
    const patch = { metadata: { resourceVersion }, status: { conditions: [condition] } };
    await clientFor(cluster, Pod)
      .in(namespace)
      .patchStatus(name, patch, { strategic: true, fieldManager: this.#name, signal });
  }
}
