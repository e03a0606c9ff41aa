import type { Flag } from '../../machinery/flag.js';
import type { HubObject, VersionedObject } from '../../machinery/meta/types.js';
import type { ObjectType } from '../../machinery/scheme/object-type.js';
import type { Named } from '../typed/endpoint.js';
import type { CacheOptions, CacheReader } from './cache.js';
import type { Predicate } from './predicates.js';
import type { ReconcileLoopOptions, ReconcileResult } from './reconcile-loop.js';
import type { Reconciliation } from './reconciliation.js';
import type { PolicyRule } from './rules.js';

/** How a controller runs. */
export interface ControllerOptions extends Pick<ReconcileLoopOptions, 'workers' | 'retries'> {
  readonly flags?: readonly Flag<unknown>[];
}

/** Which objects of a kind a controller follows, and which of their changes count. */
export interface FollowOptions<T extends VersionedObject> extends CacheOptions<T> {
  /** By default every change counts. */
  readonly when?: Predicate<Named<T>>;
}

/** Options of a controller's `for`. */
export interface ForOptions<T extends VersionedObject> extends FollowOptions<T> {
  /** Also reconciles an object that is being deleted, as one with a grace period may need. */
  readonly whileDeleting?: boolean;
}

/** Options of a controller's `watches`. With neither `namedBy` nor `affects`, the kind is only cached. */
export interface WatchesOptions<
  Watched extends VersionedObject,
  T extends VersionedObject,
> extends FollowOptions<Watched> {
  /** The watched objects that one of yours depends on. Where both kinds have namespaces, they are in the same one. */
  readonly namedBy?: (object: Named<T>) => readonly (string | undefined)[] | undefined;
  /** Your objects that a watched one affects. It is asked about the state before a change, and the one after. */
  readonly affects?: (watched: Named<Watched>, cache: CacheReader) => readonly Named<HubObject>[];
}

/** Gets a copy of the object. If it throws, it is tried again with backoff. */
export type Reconciler<T extends VersionedObject> = (
  object: Named<T>,
  context: Reconciliation<T>,
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- most return nothing
) => ReconcileResult | void | Promise<ReconcileResult> | Promise<void>;

/** Hands a watched kind and its options to a function that takes any kind, so that the two keep one type. */
type Watch<T extends VersionedObject> = <Result>(
  use: <Watched extends VersionedObject>(
    type: ObjectType<Watched>,
    options: WatchesOptions<Watched, T> & { readonly isOwned?: true },
  ) => Result,
) => Result;

/** All that has been said about a controller. */
export interface ControllerPlan<T extends VersionedObject> extends ControllerOptions {
  readonly name: string;
  readonly type: ObjectType<T>;
  readonly for: ForOptions<T>;
  readonly owned: readonly ObjectType[];
  readonly watches: readonly Watch<T>[];
  readonly finalizer?: { readonly name: string; readonly cleanUp: Reconciler<T> };
  readonly rules: readonly PolicyRule[];
}
