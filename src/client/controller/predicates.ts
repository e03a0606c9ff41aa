import { jsonEqual } from '../../machinery/json.js';
import type { HubObject } from '../../machinery/meta/types.js';
import type { Change } from '../informer.js';

/** Whether a change is worth a reconcile. */
export type Predicate<T> = (change: Change<T>) => boolean;

/** Passes a new or deleted object, and an update to the part that `select` picks. */
export const changed =
  <T>(select: (object: T) => unknown): Predicate<T> =>
  ({ before, after }) =>
    before === undefined || after === undefined || !jsonEqual(select(before), select(after));

/** Leaves out updates to the status and the metadata. A kind that has no generation, such as ConfigMap, always passes. */
export const generationChanged: Predicate<HubObject> = changed(
  ({ metadata }) => metadata.generation ?? metadata.resourceVersion,
);

/** Leaves out updates that do not change the labels. */
export const labelsChanged: Predicate<HubObject> = changed(({ metadata }) => metadata.labels ?? {});

/** Leaves out updates that do not change the annotations. */
export const annotationsChanged: Predicate<HubObject> = changed(({ metadata }) => metadata.annotations ?? {});

/** Passes what any of the predicates passes. */
export const anyOf =
  <T>(...predicates: readonly Predicate<T>[]): Predicate<T> =>
  (change) =>
    predicates.some((passes) => passes(change));
