import type { ClusterClient } from '../../client/cluster-client.js';
import type { Flag, FlagReader } from '../../machinery/flag.js';
import type { Logger } from '../../machinery/logger.js';

/** What the server hands to every strategy, plugin, source, webhook and dependency. */
export interface ServerContext {
  /** Acts as the server's own account. Where there is no cluster, each call fails with a 503 that says so. */
  readonly cluster: ClusterClient;
  readonly flag: FlagReader;
  /** What the `start` of one of the definition's `dependencies` gave. */
  readonly use: <T>(dependency: Dependency<T>) => T;
  readonly log: Logger;
}

/** Something that lives as long as the server does, such as a pool of connections. Only a serving process starts it. */
export interface Dependency<T = unknown> {
  /** Names its readiness check, as in `/readyz/database`. */
  readonly name: string;
  readonly flags?: readonly Flag<unknown>[];
  /** Runs before the first request. If it throws, the server does not start. `signal` aborts just before `stop`. */
  start(context: ServerContext & { readonly signal: AbortSignal }): T | Promise<T>;
  /** Asked every two seconds. The server is unready while it throws, gives false or takes too long. */
  ready?(value: T, signal: AbortSignal): unknown;
  /** Asks `ready` only until it first passes, so that an outage which all servers share does not take them all away. */
  readonly staysReady?: boolean;
  /** Runs after the last request. */
  stop?(value: T): unknown;
}

/**
 * Declares something that the server starts, checks and stops. It goes into the `dependencies` of the ApiDefinition.
 *
 * @example
 * ```ts
 * import { defineDependency, defineResource, secretFlag } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * declare function connect(url: string): { ping(): Promise<void>; phaseOf(size: number): Promise<string>; end(): void };
 *
 * const url = secretFlag('--workshop-url', "the workshop's address, with its password");
 * export const workshop = defineDependency({
 *   name: 'workshop',
 *   flags: [url],
 *   start: ({ flag }) => connect(flag(url)),
 *   ready: (connection) => connection.ping(),
 *   stop: (connection) => connection.end(),
 * });
 *
 * export const lamps = defineResource(kinds.Lamp, {
 *   async prepare(lamp, { use }) {
 *     lamp.status = { phase: await use(workshop).phaseOf(lamp.spec.size) };
 *   },
 * });
 * ```
 */
export const defineDependency = <T>(dependency: Dependency<T>): Dependency<T> => dependency;
