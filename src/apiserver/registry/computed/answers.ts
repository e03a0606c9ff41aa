import type { HubObject } from '../../../machinery/meta/types.js';
import type { UserInfo } from '../../../machinery/user-info.js';
import type { ObjectReader } from '../object-reader.js';
import type { ServerContext } from '../server-context.js';

/** What an answer knows about the request in hand. */
export interface ComputeContext extends ServerContext {
  /** Empty for a cluster-scoped kind. */
  readonly namespace: string;
  readonly query: URLSearchParams;
  readonly user: UserInfo;
  readonly objects: ObjectReader;
  readonly signal: AbortSignal;
  /** The 403 to throw in order to turn the request down. */
  readonly refuse: (why: string) => Error;
}

/** Answers a GET. Undefined is a 404. */
export type ComputedRead<Hub extends HubObject> = (
  name: string,
  context: ComputeContext,
) => Hub | undefined | Promise<Hub | undefined>;

/** How a computed resource answers. Discovery lists a verb only for what is present here. */
export interface Answers<Hub extends HubObject> {
  /** Answers a POST, once the object has passed defaults, validation and admission. It needs no name. */
  create?(object: Hub, context: ComputeContext): Hub | Promise<Hub>;
  readonly get?: ComputedRead<Hub>;
  /** By name. Each answers a GET below an object's path, and is authorized as a resource of its own. */
  readonly subresources?: Readonly<Record<string, ComputedRead<Hub>>>;
}
