import type { HubObject } from '../../../machinery/meta/types.js';
import type { UserInfo } from '../../../machinery/user-info.js';
import type { ServerContext } from '../server-context.js';

/** A query parameter that a subresource takes. OpenAPI shows it, and a request with a bad value is refused. */
export type QueryParameter = { readonly description: string } & (
  | { readonly type: 'boolean' | 'string' }
  | { readonly type: 'integer'; readonly minimum?: number; readonly maximum?: number }
);

export type QueryParameters = Readonly<Record<string, QueryParameter>>;
export type QueryValues = Readonly<Record<string, boolean | number | string | undefined>>;

interface ValueTypes {
  boolean: boolean;
  integer: number | undefined;
  string: string | undefined;
}

/** A request's values for the declared parameters. One that is not given is undefined, or false if it is a boolean. */
export type Query<Parameters extends QueryParameters> = {
  readonly [Name in keyof Parameters]: ValueTypes[Parameters[Name]['type']];
};

/** Something served below an object's path. Its `type` tells the sorts apart; `stream` makes one. */
export type Subresource<Hub extends HubObject> = StreamSubresource<Hub>;

/** What a stream knows about the request in hand. */
export interface StreamContext<Hub extends HubObject, Values = QueryValues> extends ServerContext {
  readonly query: Values;
  readonly user: UserInfo;
  /** Aborts when the client has gone, the time is up or the server stops. */
  readonly signal: AbortSignal;
  /**
   * The object's states after the one that `read` was given, whichever server wrote them. A slow reader may skip some.
   * It ends when the object is gone or another has taken its name, and throws when `signal` aborts.
   */
  readonly laterStates: () => AsyncIterable<Hub>;
}

interface StreamDefinition<Hub extends HubObject, Parameters extends QueryParameters, Values> {
  /** A boolean named `follow` frees the requests that set it from the request time-out and the in-flight limit. */
  readonly parameters?: Parameters;
  /** The text, in pieces, each asked for when the client can take it. The first, even an empty one, sends the headers. */
  read(object: Hub, context: StreamContext<Hub, Values>): AsyncIterable<string> | readonly string[];
}

export interface StreamSubresource<Hub extends HubObject> extends StreamDefinition<Hub, QueryParameters, QueryValues> {
  readonly type: 'stream';
}

/**
 * Declares a subresource that answers a GET with text, in chunks or over a WebSocket, as a pod's log does.
 *
 * @example
 * ```ts
 * import { defineResource, stream } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * // GET .../lamps/NAME/phases?follow=true
 * export const lamps = defineResource(kinds.Lamp, {
 *   subresources: {
 *     phases: stream({
 *       parameters: { follow: { type: 'boolean', description: 'Also send each later phase.' } },
 *       async *read(lamp, { query, laterStates }) {
 *         yield `${lamp.status?.phase}\n`;
 *         if (query.follow) for await (const later of laterStates()) yield `${later.status?.phase}\n`;
 *       },
 *     }),
 *   },
 * });
 * ```
 */
export function stream<Hub extends HubObject, const Parameters extends QueryParameters>(
  definition: StreamDefinition<Hub, Parameters, Query<Parameters>>,
): StreamSubresource<Hub> {
  return { ...definition, type: 'stream' };
}
