import { setTimeout as sleep } from 'node:timers/promises';
import { isNotFound } from '../../client/api-error.js';
import type { Call, ClusterClient } from '../../client/cluster-client.js';

/** One call to the cluster during a move. Past kube-apiserver's own limit, so that its answer is the one shown. */
export const CALL_TIMEOUT_MS = 70_000;
const RETRY_DELAY_MS = 200;

export const JSON_PATCH = 'application/json-patch+json';
export const FIELD_MANAGER = 'crd-move';

/** The cluster, and what gives up the calls to it. */
export interface Caller {
  readonly client: ClusterClient;
  readonly signal?: AbortSignal;
}

export const send = ({ client, signal }: Caller, call: Omit<Call, 'timeoutMs'>): Promise<unknown> =>
  client.send({ timeoutMs: CALL_TIMEOUT_MS, signal, ...call });

/** Undefined if there is no such object. */
export const find = (caller: Caller, path: string): Promise<unknown> =>
  send(caller, { method: 'GET', path }).catch(unlessNotFound);

export const remove = (caller: Caller, path: string): Promise<unknown> =>
  send(caller, { method: 'DELETE', path }).catch(unlessNotFound);

/** Creates or updates an object. */
export const apply = (caller: Caller, path: string, body: object): Promise<unknown> =>
  send(caller, {
    method: 'PATCH',
    path,
    query: { fieldManager: FIELD_MANAGER, force: 'true' },
    contentType: 'application/apply-patch+yaml',
    body,
  });

export function unlessNotFound(error: unknown): undefined {
  if (!isNotFound(error)) throw error;
}

interface Patience {
  readonly forMs: number;
  readonly signal?: AbortSignal | undefined;
  /** By default, every error is. */
  readonly isPassing?: (error: unknown) => boolean;
}

/** Repeats work that fails, and throws its last error when time is up. */
export async function retrying<T>(work: () => Promise<T>, { forMs, signal, isPassing }: Patience): Promise<T> {
  const endMs = performance.now() + forMs;
  for (;;) {
    try {
      return await work();
    } catch (error) {
      if (performance.now() > endMs || signal?.aborted || isPassing?.(error) === false) throw error;
    }
    await sleep(RETRY_DELAY_MS, undefined, { signal });
  }
}
