import type { FieldError } from '../machinery/errors/field-errors.js';
import type { HubObject } from '../machinery/meta/types.js';
import type { ColumnDefinition, Kind } from '../machinery/scheme/kind.js';
import type { UserInfo } from '../machinery/user.js';
import type { Answers } from './computed/answers.js';
import type { ExternalSource } from './external/external-source.js';
import type { ObjectReader } from './object-reader.js';
import type { Subresource } from './subresources/subresource.js';
import type { Transaction, Transition } from './transaction.js';

/** What a strategy knows about the write in hand. */
export interface WriteContext<Hub extends HubObject> {
  /** The stored object, or undefined on a create. */
  readonly old: Hub | undefined;
  /** `status`, `scale`, or empty for the object itself. */
  readonly subresource: string;
  readonly user: UserInfo;
  readonly objects: ObjectReader;
  readonly signal: AbortSignal;
  /** Sends the client a Warning header. */
  readonly warn: (message: string) => void;
}

/** A column of `kubectl get` that is worked out from the object. */
export interface ComputedColumn<Hub extends HubObject> extends ColumnDefinition {
  cell(object: Hub): string | number | boolean | undefined;
}

/** What sets one kind apart. A hook can run more than once for one request, and runs for a dry run too. */
export interface Strategy<Hub extends HubObject> {
  /** Sets what the server decides, in place, on every create and update. The object is not validated yet. */
  prepare?(object: Hub, context: WriteContext<Hub>): void | Promise<void>;
  /** The rules that markers cannot state. */
  validate?(object: Hub, context: WriteContext<Hub>): readonly FieldError[];
  /**
   * Runs inside the transaction that stores or removes the object, and may read and change other objects there. It
   * refuses by throwing. Every other write waits for it, so it must be quick, and cannot wait for anything.
   */
  commit?(tx: Transaction, transition: Transition<Hub>): undefined;
  /** How long a deleted object stays, unless the request says otherwise. At 0 it goes at once, whatever is asked. */
  gracePeriodSeconds?(object: Hub): number;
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
export type Rules<Hub extends HubObject> = Omit<Strategy<Hub>, 'commit' | 'gracePeriodSeconds'>;
