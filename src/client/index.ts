export { ApiError, isAlreadyExists, isConflict, isNotFound, orAbsent, TimeoutError } from './api-error.js';
export { ClusterClient } from './cluster-client.js';
export { inClusterConfig, type ClusterConfig } from './cluster-config.js';
export type { Change, Index, Informer, InformerHandlers } from './informer.js';
export { readKubeconfig, readKubectlSettings, type KubectlFlags } from './kubeconfig/settings.js';
export type { ObjectType } from '../machinery/scheme/object-type.js';
export type { AsJson } from './typed/as-json.js';
export type { ListOptions, ObjectEvent, WatchOptions } from './typed/collection-methods.js';
export type { CallOptions, Named, ResourceType } from './typed/endpoint.js';
export {
  clientFor,
  clusterScoped,
  namespaced,
  type DeleteOptions,
  type NamespacedClient,
  type ResourceClient,
} from './typed/resource-client.js';
export type { ApplyOptions, PatchOptions, WriteOptions } from './typed/write-methods.js';

export type { Clock } from './controller/clock.js';
export { setCondition, type Condition } from '../machinery/meta/condition.js';
export type { CacheReader } from './controller/cache.js';
export { defineController, type ControllerBuilder } from './controller/define-controller.js';
export type { Reconciler } from './controller/plan.js';
export { addFinalizer, hasFinalizer, removeFinalizer } from './controller/finalizers.js';
export { controllerOf, isControlledBy, withOwner } from './controller/ownership.js';
export {
  annotationsChanged,
  anyOf,
  changed,
  generationChanged,
  labelsChanged,
  type Predicate,
} from './controller/predicates.js';
export type { Reconciliation } from './controller/reconciliation.js';
export { EventRecorder } from './controller/event-recorder.js';
export { runAsLeader } from './controller/leader-election.js';
export {
  affectedBy,
  changesOf,
  runReconcileLoop,
  type ReconcileResult,
  type Target,
} from './controller/reconcile-loop.js';
export { WorkQueue } from './controller/work-queue.js';
