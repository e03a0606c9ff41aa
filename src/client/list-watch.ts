import { valueAt } from '../machinery/json.js';
import { ApiError } from './api-error.js';
import type { Call, ClusterClient } from './cluster-client.js';
import { listAt, stringAt } from './fields.js';
import { AnswerTooLarge } from './response-body.js';

/** The objects under one path, such as `/api/v1/namespaces`, that match the selectors. */
export interface Collection {
  readonly client: ClusterClient;
  readonly path: string;
  readonly selectors?: Selectors;
}

export interface Selectors {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

export interface Page<T> {
  readonly items: T[];
  /** The revision to watch from. */
  readonly resourceVersion: string;
  readonly continue: string;
}

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: unknown;
  readonly resourceVersion: string;
}

/** As kubectl and client-go page. */
export const PAGE_SIZE = 500;
/** Each try that fails has read a whole answer's worth, so three of them lead from 500 to 1. */
const PAGE_DIVISOR = 8;
/** kube-apiserver's own limit for a request. */
const PAGE_TIMEOUT_MS = 60_000;

/** The latest state, and the revision to watch from. */
export function list(
  { client, path, selectors }: Collection,
  signal: AbortSignal,
): Promise<Omit<Page<unknown>, 'continue'>> {
  return listAllPages((limit, token) => {
    const query = { ...selectors, limit: String(limit), ...(token ? { continue: token } : {}) };
    return listPage(client, { method: 'GET', path, query, timeoutMs: PAGE_TIMEOUT_MS, signal });
  });
}

/** A page of large objects can be more than one answer may hold. It is then asked for again, with a lower limit. */
export async function listAllPages<T>(
  pageAt: (limit: number, token: string | undefined) => Promise<Page<T>>,
  firstLimit = PAGE_SIZE,
): Promise<Omit<Page<T>, 'continue'>> {
  const pages: T[][] = [];
  let limit = firstLimit;
  let token: string | undefined;
  for (;;) {
    try {
      const page = await pageAt(limit, token);
      pages.push(page.items);
      if (!page.continue) return { items: pages.flat(), resourceVersion: page.resourceVersion };
      token = page.continue;
    } catch (error) {
      if (!(error instanceof AnswerTooLarge) || limit === 1) throw error;
      limit = Math.ceil((limit > 0 ? limit : PAGE_SIZE) / PAGE_DIVISOR);
    }
  }
}

export async function listPage(client: ClusterClient, call: Call): Promise<Page<unknown>> {
  const page = await client.send(call);
  // Some other JSON, taken for an empty list, would read as the deletion of everything. But Kubernetes 1.30 leaves
  // `items` out of an empty list of admission policies.
  const isList = valueAt(page, ['items']) !== undefined || stringAt(page, 'kind').endsWith('List');
  if (!isList) throw new Error('the answer to a list has no items');
  return {
    items: listAt(page, 'items'),
    resourceVersion: resourceVersionOf(page),
    continue: stringAt(page, 'metadata', 'continue'),
  };
}

/**
 * The changes after a revision. The server is asked to end the watch after `seconds`: bookmarks are never promised, so
 * an end that is `graceMs` overdue is the only sure sign of a connection that has gone silent.
 */
export async function* watch(
  { client, path, selectors }: Collection,
  { after, seconds, graceMs, signal }: { after: string; seconds: number; graceMs: number; signal: AbortSignal },
): AsyncGenerator<WatchEvent> {
  const query = {
    ...selectors,
    watch: 'true',
    resourceVersion: after,
    allowWatchBookmarks: 'true',
    timeoutSeconds: String(seconds),
  };
  for await (const event of client.stream({
    method: 'GET',
    path,
    query,
    timeoutMs: seconds * 1000 + graceMs,
    // The wait for a retry would come out of the watch's own time, so it is left to the caller.
    maxRetries: 0,
    signal,
  })) {
    yield readEvent(event);
  }
}

export function readEvent(event: unknown): WatchEvent {
  const type = stringAt(event, 'type');
  const object = valueAt(event, ['object']);
  if (type === 'ERROR') throw new ApiError(Number(valueAt(object, ['code']) ?? 500), object);
  if (type !== 'ADDED' && type !== 'MODIFIED' && type !== 'DELETED' && type !== 'BOOKMARK') {
    throw new Error(`a watch event has the unknown type ${JSON.stringify(type)}`);
  }
  return { type, object, resourceVersion: resourceVersionOf(object) };
}

function resourceVersionOf(value: unknown): string {
  const resourceVersion = stringAt(value, 'metadata', 'resourceVersion');
  if (!resourceVersion) throw new Error('metadata.resourceVersion is missing');
  return resourceVersion;
}
