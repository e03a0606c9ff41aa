import type { FieldError } from '../../../machinery/errors/field-errors.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import type { Selector } from '../../../machinery/selectors/requirement.js';
import type { UserInfo } from '../../../machinery/user-info.js';
import type { ServerContext } from '../server-context.js';

/** What every call of a source is told. The user has passed Kubernetes' authorization. */
export interface ExternalContext extends ServerContext {
  /** Empty for a cluster-scoped kind, and for a list across all namespaces. */
  readonly namespace: string;
  readonly user: UserInfo;
  /** Aborts when nobody waits for the answer any more. */
  readonly signal: AbortSignal;
  /** The 403 to throw in order to turn the request down. Any error but a `StatusError` means an outage, and is a 503. */
  readonly refuse: (why: string) => Error;
  /** The 422 to throw for an object that the other system will not take. */
  readonly invalid: (...errors: FieldError[]) => Error;
}

/** The selectors are a chance to fetch less. The library applies them, and the namespace, to whatever comes back. */
export interface ExternalListContext extends ExternalContext {
  readonly labelSelector: Selector;
  /** Its keys are paths in `version`. */
  readonly fieldSelector: Selector;
  /** The name of the version that the client speaks. */
  readonly version: string;
  /** That of the page before, or undefined for the first. It has passed through the client, so it is a user's text. */
  readonly cursor: string | undefined;
  /** How many objects are wanted. Fewer or more will do. */
  readonly limit: number;
}

/** Some objects, in an order that stays the same from one call to the next. */
export interface ExternalPage<Hub extends HubObject> {
  readonly items: readonly Hub[];
  /** Where the next page starts. Undefined on the last. */
  readonly cursor?: string | undefined;
}

/** The metadata that a source may keep, besides an object's name. */
export type KeptMetadata = 'all' | readonly ('labels' | 'annotations' | 'ownerReferences')[];

/** The data access of an external resource. The library makes the rest of a Kubernetes API of it. */
export interface ExternalSource<Hub extends HubObject> {
  /** Undefined only if the object surely does not exist: the garbage collector acts on that. */
  get(name: string, context: ExternalContext): Promise<Hub | undefined>;
  list(context: ExternalListContext): Promise<ExternalPage<Hub>>;
  /** Gives the object as `get` now would, or undefined if its name is taken. */
  create?(object: Hub, context: ExternalContext): Promise<Hub | undefined>;
  /** Gives the object as `get` now would, or undefined if it is no longer what `old` shows. */
  update?(object: Hub, old: Hub, context: ExternalContext): Promise<Hub | undefined>;
  /** Gives false if the object is no longer what `old` shows. With this method, deleting a namespace deletes its data. */
  delete?(old: Hub, context: ExternalContext): Promise<boolean>;
  /** What `create` and `update` store and `get` gives back. A client is told when it sends anything else. */
  readonly keepsMetadata?: KeptMetadata;
  /** Offers watches, each of which lists its objects this often. */
  readonly pollIntervalMs?: number;
}
