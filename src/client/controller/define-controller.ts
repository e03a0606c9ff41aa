import type { VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import { parseFieldSelector } from '../../machinery/selectors/field-selector.js';
import { parseLabelSelector } from '../../machinery/selectors/label-selector.js';
import { checkDnsSubdomain, checkQualifiedName } from '../../machinery/validation/names.js';
import type { Selectors } from '../list-watch.js';
import type { ControllersDefinition } from './definition.js';
import type {
  ControllerOptions,
  ControllerPlan,
  FollowOptions,
  ForOptions,
  Reconciler,
  WatchesOptions,
} from './plan.js';
import { READ_VERBS, ruleFor } from './rules.js';
import { runController } from './run-controller.js';

/** A controller that is still being described. Each step gives a new one, and `reconcile` is the last. */
export class ControllerBuilder<T extends VersionedObject> {
  readonly #plan: ControllerPlan<T>;

  constructor(plan: ControllerPlan<T>) {
    this.#plan = plan;
  }

  /** Lets it `apply` objects of this kind, and reconciles the owner when one of them changes. */
  owns<Owned extends VersionedObject>(
    type: ObjectType<Owned>,
    options: FollowOptions<Owned> = {},
  ): ControllerBuilder<T> {
    const { type: owner, owned, watches } = this.#plan;
    if (owner.namespaced && !type.namespaced) {
      throw new Error(`${owner.kind} is namespaced, so it cannot own ${type.kind}: use .watches() and .finalize()`);
    }
    checkSelectors(options);
    return (
      this.#with({ owned: [...owned, type], watches: [...watches, (use) => use(type, { ...options, isOwned: true })] })
        .needs(type, [...READ_VERBS, 'create', 'update', 'patch', 'delete'])
        // Some clusters ask this of whoever sets blockOwnerDeletion.
        .needs(owner, ['update'], 'finalizers')
    );
  }

  /** Caches another kind, and reconciles the objects that a change to it affects. */
  watches<Watched extends VersionedObject>(
    type: ObjectType<Watched>,
    options: WatchesOptions<Watched, T> = {},
  ): ControllerBuilder<T> {
    checkSelectors(options);
    return this.#with({ watches: [...this.#plan.watches, (use) => use(type, options)] }).needs(type, READ_VERBS);
  }

  /** Declares a permission for what it does through `clientFor`. */
  needs(type: ObjectType, verbs: readonly string[], subresource?: string): ControllerBuilder<T> {
    return this.#with({ rules: [...this.#plan.rules, ruleFor(type, verbs, subresource)] });
  }

  /**
   * Puts a finalizer on each object before its first reconcile. Once the object is deleted, `cleanUp` is called, and the
   * finalizer is removed when that returns nothing. It can be called again after that, so it must do no harm then.
   */
  finalize(name: string, cleanUp: Reconciler<T>): ControllerBuilder<T> {
    const { type, finalizer } = this.#plan;
    if (finalizer) throw new Error(`the controller has the finalizer ${finalizer.name} already`);
    const [problem] = name.includes('/') ? checkQualifiedName(name) : ['it must be like example.com/clean-up'];
    if (problem !== undefined) throw new Error(`${JSON.stringify(name)} cannot be a finalizer: ${problem}`);
    return this.#with({ finalizer: { name, cleanUp } }).needs(type, ['patch']);
  }

  /** Says how to bring one object to its wanted state. It is not called for one that is gone or being deleted. */
  reconcile(reconciler: Reconciler<T>): ControllersDefinition {
    const { name, flags, rules } = this.#plan;
    return { name, flags, rules, run: (context) => runController(this.#plan, reconciler, context) };
  }

  #with(changes: Partial<ControllerPlan<T>>): ControllerBuilder<T> {
    return new ControllerBuilder({ ...this.#plan, ...changes });
  }
}

/**
 * Describes a controller, for the `controllers` of an API. Its name labels its metrics, and is its field manager.
 *
 * @example
 * ```ts
 * import { defineController } from 'pizza-apiserver/client';
 * import { ConfigMap } from 'pizza-apiserver/core';
 * import { v1alpha1 } from './apis/generated/client.js';
 *
 * export const lamps = defineController('lamp')
 *   .for(v1alpha1.Lamp)
 *   .owns(ConfigMap)
 *   .reconcile(async ({ metadata: { name }, spec }, { apply, updateStatus }) => {
 *     await apply(ConfigMap, { metadata: { name }, data: { size: String(spec?.size) } });
 *     await updateStatus({ phase: 'Lit' });
 *   });
 * ```
 */
export function defineController(name: string, options: ControllerOptions = {}) {
  checkControllerName(name);
  return {
    /** Names the kind that it reconciles. */
    for<T extends VersionedObject>(type: ObjectType<T>, forOptions: ForOptions<T> = {}): ControllerBuilder<T> {
      checkSelectors(forOptions);
      const rules = [ruleFor(type, READ_VERBS), ruleFor(type, ['update'], 'status')];
      return new ControllerBuilder({ ...options, name, type, for: forOptions, owned: [], watches: [], rules });
    },
  };
}

/** Kubernetes' limit for a field manager. */
const MAX_NAME_LENGTH = 128;

export function checkControllerName(name: string): void {
  const [problem] =
    name.length > MAX_NAME_LENGTH ? [`it is over ${MAX_NAME_LENGTH} characters`] : checkDnsSubdomain(name);
  if (problem !== undefined) throw new Error(`${JSON.stringify(name)} cannot be a controller's name: ${problem}`);
}

/** An informer would try a malformed one for ever. */
function checkSelectors({ labelSelector = '', fieldSelector = '' }: Selectors): void {
  parseLabelSelector(labelSelector);
  parseFieldSelector(fieldSelector);
}
