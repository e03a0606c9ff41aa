import type { ResourceRequestInfo } from '../../machinery/request-info.js';
import type { Cluster } from '../cluster/follow.js';
import type { OpenWatches } from '../endpoints/open-watches.js';
import type { NamespaceGuard } from '../registry/namespaces/namespace-guard.js';
import type { Resource } from '../registry/resource.js';
import type { Store } from '../storage/store.js';
import type { Transaction } from '../storage/types.js';

export type Direction = 'in' | 'out';

/** What a command asks of the server. The answer is JSON, or its bytes. */
export type Action = (request: { readonly body: unknown; readonly signal: AbortSignal }) => Promise<object>;

/** The server's side of moving one group in one direction. */
export interface Move {
  /** Undefined unless a move is under way. */
  state(): object | undefined;
  /** Throws the answer to a request for the group's objects, unless that may be served. */
  gate(info: ResourceRequestInfo): void;
  /** As `gate`, inside the transaction of a client's write, where it is exact across servers. */
  fence(tx: Transaction): void;
  /** While false, expiry and quota counts leave the group alone. */
  isWritable(): boolean;
  readonly actions: Readonly<Record<string, Action>>;
  close(): void | Promise<void>;
}

export interface MoveContext extends Cluster {
  readonly group: string;
  /** Those of the group that a CRD defines. */
  readonly resources: readonly Resource[];
  readonly store: Store;
  readonly watches: OpenWatches;
  readonly namespaceGuard: NamespaceGuard | undefined;
  /** From `--max-object-size`. */
  readonly maxObjectBytes: number | undefined;
  /** False while this server is not ready, or must leave its store alone. */
  readonly mayWrite: () => boolean;
}

/**
 * Names all that a move puts in the cluster for its duration. It is also the API group through which the command reaches
 * the server, so that no right in the group that moves is a right to move it.
 */
export const moveNameOf = (group: string): string => `move.${group}`;
