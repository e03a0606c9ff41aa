import type { FieldError } from '../../machinery/errors/field-errors.js';
import type { HubObject, StatusCause } from '../../machinery/meta/types.js';
import { regroup, type ColumnDefinition, type Kind } from '../../machinery/scheme/kind.js';
import type { UserInfo } from '../../machinery/user-info.js';
import { checkDnsSubdomain } from '../../machinery/validation/names.js';
import type { Answers } from './computed/answers.js';
import type { ExternalSource } from './external/external-source.js';
import type { IndexQuery, ObjectReader } from './object-reader.js';
import type { ServerContext } from './server-context.js';
import type { Subresource } from './subresources/subresource.js';

/** What a strategy knows about the write in hand. */
export interface WriteContext<Hub extends HubObject> extends ServerContext {
  /** The stored object, or undefined on a create. */
  readonly old: Hub | undefined;
  /** `status`, `scale`, or empty for the object itself. */
  readonly subresource: string;
  readonly user: UserInfo;
  readonly objects: ObjectReader;
  readonly signal: AbortSignal;
  /** Sends the client a Warning header. */
  readonly warn: (message: string) => void;
  /** The 403 to throw in order to turn the write down. */
  readonly refuse: (why: string, causes?: StatusCause[]) => Error;
}

/** A column of `kubectl get` that is worked out from the object. */
export interface ComputedColumn<Hub extends HubObject> extends ColumnDefinition {
  cell(object: Hub): string | number | boolean | undefined;
}

/** When a kind's objects are deleted without being asked to be. */
export interface Expiry<Hub extends HubObject> {
  /** The moment to count from, such as when a job finished. Undefined while there is none. It must go by the object alone. */
  from(object: Hub): string | Date | undefined;
  readonly afterSeconds: number;
}

/**
 * A way to find a kind's objects by what they hold, with `objects.list` and `tx.list`.
 *
 * @example
 * ```ts
 * import { defineResource } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * // No two lamps in the cluster have the same serial number, however many servers take the writes.
 * export const lamps = defineResource(kinds.Lamp, {
 *   indexes: { serial: { values: ({ metadata }) => metadata.annotations?.serial, unique: 'cluster' } },
 * });
 * ```
 */
export interface Index<Hub extends HubObject> {
  /** None, one or several. They must go by the object alone. */
  values(object: Hub): string | readonly (string | undefined)[] | undefined;
  /** Refuses a write that gives its object a value which another has, in any namespace or in its own. */
  readonly unique?: 'cluster' | 'namespace';
  /** The index is built again when the text of `values` changes. Raise this when a function that it calls does. */
  readonly revision?: number;
}

/** What sets one kind apart. A hook can run more than once for one request, and runs for a dry run too. */
export interface Strategy<Hub extends HubObject> {
  /** Sets what the server decides, in place, on every create and update. The object is not validated yet. */
  prepare?(object: Hub, context: WriteContext<Hub>): void | Promise<void>;
  /** The rules that markers cannot state. */
  validate?(object: Hub, context: WriteContext<Hub>): readonly FieldError[] | Promise<readonly FieldError[]>;
  /**
   * Runs inside the transaction that stores or removes the object, and may read and change other objects there. It
   * refuses by throwing. Every other write waits for it, so it must be quick, and cannot wait for anything.
   */
  commit?(tx: Transaction, transition: Transition<Hub>): undefined;
  /** By name. */
  readonly indexes?: Readonly<Record<string, Index<Hub>>>;
  /** How long a deleted object stays, unless the request says otherwise. At 0 it goes at once, whatever is asked. */
  gracePeriodSeconds?(object: Hub): number;
  /** Deletes each object some time after a moment of its own, as a client would: admission and finalizers apply. */
  readonly expiry?: Expiry<Hub>;
  /**
   * The most that one object may take, as JSON with its managedFields, and that a request's body may hold: 3 MiB by
   * default, and from 1 KiB to 64 MiB. The bounds on values and depth rise with it. `--max-object-size` overrides it.
   * An object that was stored under a higher limit can still be read, changed and deleted, but cannot grow.
   */
  readonly maxObjectBytes?: number;
  /** They come after the name, and before the `@column` fields and the age. */
  readonly columns?: readonly ComputedColumn<Hub>[];
  /** By name. Each is served below the object's path, and authorized as a resource of its own. */
  readonly subresources?: Readonly<Record<string, Subresource<Hub>>>;
}

/** Where a resource's objects come from. */
export type Home =
  | { readonly type: 'store' }
  | { readonly type: 'external'; readonly source: ExternalSource<HubObject> }
  | { readonly type: 'computed'; readonly answers: Answers<HubObject> };

/** A kind, and how the server treats it. */
export interface Resource {
  readonly kind: Kind;
  readonly strategy: Strategy<HubObject>;
  readonly home: Home;
}

/** The part of a strategy that does not need the server's store. */
export type Rules<Hub extends HubObject> = Omit<Strategy<Hub>, 'commit' | 'indexes' | 'gracePeriodSeconds' | 'expiry'>;

/** A write that is about to be stored. A create has no `before`, and a removal no `after`. */
export interface Transition<Hub extends HubObject> {
  readonly before: Hub | undefined;
  /** A change to it, in place, is stored. */
  readonly after: Hub | undefined;
}

/**
 * The stored objects, with no other write in between, on any server. All of a transaction's writes are stored or none.
 * They are the server's own: they pass the markers' bounds and their kind's `commit`, and no admission or other hook.
 */
export interface Transaction {
  /** A copy of the object, which shows this transaction's earlier writes. */
  get<Hub extends HubObject>(kind: Kind<Hub>, name: string, namespace?: string): Hub | undefined;
  /** Copies of the objects that match, in the order of a list. The write in hand does not show yet. */
  list<Hub extends HubObject>(kind: Kind<Hub>, query: IndexQuery): Hub[];
  /** Throws 409 if the name is taken. */
  create<Hub extends HubObject>(kind: Kind<Hub>, object: Hub): void;
  /** Replaces the object, status included. Throws 404 if there is none. */
  update<Hub extends HubObject>(kind: Kind<Hub>, object: Hub): void;
  /** Removes the object, if there is one, with no grace period. One that has finalizers is marked, and waits for them. */
  delete(kind: Kind, name: string, namespace?: string): void;
  /** The 403 to throw in order to turn the write in hand down. */
  refuse(why: string): Error;
}

/**
 * Declares a kind whose objects are kept in the server's store, with all the verbs of a built-in kind.
 *
 * @example
 * ```ts
 * import { defineResource, fieldError } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * export const lamps = defineResource(kinds.Lamp, {
 *   validate: (lamp, { old }) =>
 *     old && lamp.spec.size < old.spec.size ? [fieldError.forbidden('spec.size', 'a lamp cannot shrink')] : [],
 * });
 * ```
 */
export const defineResource = <Hub extends HubObject>(kind: Kind<Hub>, strategy: Strategy<Hub> = {}): Resource => {
  const afterSeconds = strategy.expiry ? strategy.expiry.afterSeconds : 0;
  if (!(Number.isFinite(afterSeconds) && afterSeconds >= 0)) {
    throw new Error(`the expiry of ${kind.name} must have an afterSeconds of 0 or more, and has ${afterSeconds}`);
  }
  for (const [name, index] of Object.entries(strategy.indexes ?? {})) {
    if (typeof index.values !== 'function' || ![undefined, 'cluster', 'namespace'].includes(index.unique)) {
      throw new Error(`the index "${name}" of ${kind.name} must be { values, unique?: 'cluster' | 'namespace' }`);
    }
  }
  return { kind, strategy, home: { type: 'store' } };
};

/**
 * Declares a kind whose objects live in another system. It has the verbs that the source's methods allow.
 *
 * @example
 * ```ts
 * import { defineExternalResource } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * declare const inventory: { sizes(signal: AbortSignal): Promise<Map<string, number>> };
 *
 * async function lampsIn(signal: AbortSignal) {
 *   const sizes = await inventory.sizes(signal);
 *   return [...sizes].map(([name, size]) => ({ metadata: { name, namespace: 'default' }, spec: { size } }));
 * }
 *
 * export const lamps = defineExternalResource(kinds.Lamp, {
 *   list: async ({ signal }) => ({ items: await lampsIn(signal) }),
 *   get: async (name, { namespace, signal }) =>
 *     (await lampsIn(signal)).find(({ metadata }) => metadata.name === name && metadata.namespace === namespace),
 * });
 * ```
 */
export const defineExternalResource = <Hub extends HubObject>(
  kind: Kind<Hub>,
  source: ExternalSource<Hub>,
  strategy: Rules<Hub> = {},
): Resource => ({ kind, strategy, home: { type: 'external', source } });

/**
 * Declares a kind whose objects are worked out for each request, and kept nowhere.
 *
 * @example
 * ```ts
 * import { defineComputedResource } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * // Like a TokenReview: the client posts a question, and the answer comes back in the status.
 * export const lamps = defineComputedResource(kinds.Lamp, {
 *   create: (lamp) => ({ ...lamp, status: { phase: lamp.spec.size > 10 ? 'TooLarge' : 'Fits' } }),
 * });
 * ```
 */
export const defineComputedResource = <Hub extends HubObject>(
  kind: Kind<Hub>,
  answers: Answers<Hub>,
  strategy: Omit<Rules<Hub>, 'subresources'> = {},
): Resource => ({ kind, strategy, home: { type: 'computed', answers } });

/** The same objects, served under another API group. They stay stored as they are, so no migration is needed. */
export function inGroup(resource: Resource, group: string): Resource {
  const [problem] = group.includes('.') ? checkDnsSubdomain(group) : ['it must have a dot in it'];
  if (problem !== undefined) throw new Error(`${JSON.stringify(group)} cannot be an API group: ${problem}`);
  return { ...resource, kind: regroup(resource.kind, group) };
}
