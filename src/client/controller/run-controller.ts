import type { Logger } from '../../machinery/logger.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import { groupOf, type ObjectType } from '../../machinery/scheme/object-type.js';
import type { Named } from '../typed/endpoint.js';
import { ControllerCache } from './cache.js';
import type { ControllerContext } from './definition.js';
import { hasFinalizer } from './finalizers.js';
import { OwnWrites } from './own-writes.js';
import { controllerOf } from './ownership.js';
import type { ControllerPlan, Reconciler } from './plan.js';
import { anyOf, type Predicate } from './predicates.js';
import {
  affectedBy,
  keyOf,
  runReconcileLoop,
  type ReconcileResult,
  type Target,
  type Trigger,
} from './reconcile-loop.js';
import { Subject } from './reconciliation.js';
import type { SharedInformer } from './shared-informers.js';

type Affected = readonly Named<HubObject>[];

/** Runs what `defineController` describes, as one reconcile loop. */
export async function runController<T extends VersionedObject>(
  plan: ControllerPlan<T>,
  reconciler: Reconciler<T>,
  context: ControllerContext,
): Promise<void> {
  const { type, finalizer, for: options } = plan;
  const cache = new ControllerCache(context.informers);
  const selected = cache.follow(type, options);
  // An object keeps its finalizer when it leaves the selection, and could then never be deleted.
  const all = finalizer ? context.informers.of(type) : selected;
  const subjects = new OwnWrites(all);

  async function reconcile(target: Target, signal: AbortSignal): Promise<ReconcileResult> {
    const object = subjects.get(target);
    if (object === undefined) return undefined;
    const subject = new Subject({ ...context, ...plan, cache, subjects, signal }, object);
    const run = async (step: Reconciler<T>) => (await step(subject.copy(), subject.reconciliation())) ?? undefined;

    const isDeleting = object.metadata.deletionTimestamp !== undefined;
    if (isDeleting && finalizer && hasFinalizer(object, finalizer.name)) {
      const result = await run(finalizer.cleanUp);
      if (result?.requeueAfterMs !== undefined) return result;
      await subject.setFinalizer(finalizer.name, false);
      // The removal of the finalizer comes back as a change.
      return undefined;
    }
    if (selected.get(target.name, target.namespace) === undefined) return undefined;
    if (isDeleting && !options.whileDeleting) return undefined;
    if (finalizer && !isDeleting) await subject.setFinalizer(finalizer.name, true);
    return run(reconciler);
  }

  const when = anyOf(concernsFinalizer(finalizer?.name), passingOnError(options.when, plan.name, context.log));
  const triggers = [
    ...Array.from(new Set([selected, all]), (informer) => trigger(informer, when, (object) => [object])),
    ...watchTriggers(plan, selected, cache, context.log),
  ];
  await runReconcileLoop({ ...context, ...plan, triggers, reconcile });
}

/** Whatever the author's predicate says: the object now waits for the finalizer, or has lost it. */
const concernsFinalizer =
  (name: string | undefined): Predicate<VersionedObject> =>
  ({ before, after }) => {
    if (name === undefined || after === undefined) return false;
    if (!hasFinalizer(after, name)) return before !== undefined && hasFinalizer(before, name);
    return after.metadata.deletionTimestamp !== undefined && before?.metadata.deletionTimestamp === undefined;
  };

/** A needless reconcile does no harm, while a change that is dropped may never come again. */
const passingOnError =
  <T>(when: Predicate<T> | undefined, controller: string, log: Logger): Predicate<T> =>
  (change) => {
    try {
      return when === undefined || when(change);
    } catch (err) {
      log.warn({ controller, err }, 'a predicate failed, so the change counts');
      return true;
    }
  };

function watchTriggers<T extends VersionedObject>(
  plan: ControllerPlan<T>,
  subjects: SharedInformer<T>,
  cache: ControllerCache,
  log: Logger,
): Trigger[] {
  return plan.watches.map((watch) =>
    watch((type, options) => {
      const { isOwned, namedBy, affects } = options;
      const when = passingOnError(options.when, plan.name, log);
      const termOf = (name: string, { metadata: { namespace = '' } }: HubObject) =>
        type.namespaced && plan.type.namespaced ? `${namespace}/${name}` : name;
      const naming =
        namedBy &&
        subjects.addIndex((object) => namedBy(object)?.flatMap((name) => (name ? termOf(name, object) : [])) ?? []);
      return trigger(cache.follow(type, options), when, (object) => [
        ...(isOwned ? ownerOf(object, plan.type) : []),
        ...(naming?.get(termOf(object.metadata.name, object)) ?? []),
        ...(affects?.(object, cache.readerIn(object.metadata.namespace ?? '')) ?? []),
      ]);
    }),
  );
}

function ownerOf(object: VersionedObject, type: ObjectType): Affected {
  const owner = controllerOf(object);
  if (owner?.kind !== type.kind || groupOf(owner) !== groupOf(type)) return [];
  return [{ metadata: { name: owner.name, namespace: type.namespaced ? object.metadata.namespace : '' } }];
}

const trigger = <T extends VersionedObject>(
  informer: SharedInformer<T>,
  when: Predicate<Named<T>>,
  affected: (object: Named<T>) => Affected,
): Trigger =>
  affectedBy<Named<T>>(informer, ({ before, after }) => {
    // After a relist, an object that was deleted and created again comes as one change, and may seem unchanged.
    const isReplaced = before && after && before.metadata.uid !== after.metadata.uid;
    const passes = isReplaced
      ? when({ before, after: undefined }) || when({ before: undefined, after })
      : when({ before, after });
    const objects = passes ? [before, after].flatMap((object) => (object ? affected(object) : [])) : [];
    // An idle worker takes a key at once, so one that came twice would be reconciled twice.
    return [...new Map(objects.map((object) => [keyOf(object), object])).values()];
  });
