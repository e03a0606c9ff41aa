import { badRequest, StatusError } from './errors/status.js';
import { NAME_FIELD, parseFieldSelector } from './selectors/field-selector.js';
import { pinnedValue, type Selector } from './selectors/requirement.js';
import { isPathSegment } from './validation/names.js';

/** What a request asks for. It is worked out once, and authorization and routing both go by it. */
export type RequestInfo = ResourceRequestInfo | NonResourceRequestInfo;

export interface NonResourceRequestInfo {
  readonly kind: 'non-resource';
  /** The HTTP method in lower case. */
  readonly verb: string;
  /** Percent-decoded, without the query. */
  readonly path: string;
  readonly query: URLSearchParams;
}

/** Parts that the request does not have are empty. */
export interface ResourceRequestInfo {
  readonly kind: 'resource';
  /** `get`, `list`, `watch`, `create`, `update`, `patch`, `delete` or `deletecollection`; empty for any other method. */
  readonly verb: string;
  readonly path: string;
  readonly query: URLSearchParams;
  readonly group: string;
  readonly version: string;
  readonly namespace: string;
  readonly resource: string;
  /** From the path or, for a list or a watch, from a field selector that pins `metadata.name`. */
  readonly name: string;
  readonly subresource: string;
  /** Path segments after the subresource. */
  readonly rest: readonly string[];
  /** For list, watch and deletecollection. It stays text, since a long one takes long to parse and may be a stranger's. */
  readonly labelSelector: string;
  /** For the same verbs. One that does not parse is empty here, and the endpoint refuses it. */
  readonly fieldSelector: Selector;
  /** Set when it asks a stream to stay open. The URL alone cannot tell: the subresource must offer that. */
  readonly follows?: boolean;
}

/** Such a request has no time-out, and takes no place among those in flight. */
export const isLongRunning = (info: RequestInfo): boolean =>
  info.kind === 'resource' && (info.verb === 'watch' || info.follows === true);

const VERBS = new Map([
  ['GET', { item: 'get', collection: 'list' }],
  ['HEAD', { item: 'get', collection: 'list' }],
  ['POST', { item: 'create', collection: 'create' }],
  ['PUT', { item: 'update', collection: 'update' }],
  ['PATCH', { item: 'patch', collection: 'patch' }],
  ['DELETE', { item: 'delete', collection: 'deletecollection' }],
]);

/** A boolean in a query is true for any value but these, an empty one included. */
export const queryFlag = (query: URLSearchParams, name: string): boolean =>
  !['false', '0'].includes(query.get(name)?.toLowerCase() ?? 'false');

/** `target` is the path and the query, as sent. Throws 400 if the path cannot be read. */
export function parseRequestInfo(method: string, target: string, servesCoreGroup = false): RequestInfo {
  const queryAt = target.includes('?') ? target.indexOf('?') : target.length;
  const path = decodePath(target.slice(0, queryAt));
  const query = new URLSearchParams(target.slice(queryAt));

  const [prefix, ...segments] = path.replace(/\/$/, '').slice(1).split('/');
  const isCore = servesCoreGroup && prefix === 'api';
  const group = isCore ? '' : (segments.shift() ?? '');
  const version = segments.shift();
  if (!(isCore || (prefix === 'apis' && group)) || !version || segments.length === 0 || segments.includes('')) {
    return { kind: 'non-resource', verb: method.toLowerCase(), path, query };
  }

  const hasWatchPrefix = segments[0] === 'watch' && segments.length > 1 && method === 'GET';
  if (hasWatchPrefix) segments.shift();
  const isNamespaceStatus = isCore && segments[2] === 'status';
  const namespace =
    segments[0] === 'namespaces' && segments.length > 2 && !isNamespaceStatus ? segments.splice(0, 2)[1] : undefined;
  const [resource = '', name = '', subresource = '', ...rest] = segments;

  let verb = VERBS.get(method)?.[name ? 'item' : 'collection'] ?? '';
  if (hasWatchPrefix || (verb === 'list' && queryFlag(query, 'watch'))) verb = 'watch';
  const { name: selected, labelSelector, fieldSelector } = selectionOf(verb, name, query);
  return {
    kind: 'resource',
    verb,
    path,
    query,
    group,
    version,
    namespace: namespace ?? '',
    resource,
    subresource,
    rest,
    name: selected,
    labelSelector,
    fieldSelector,
  };
}

function decodePath(encoded: string): string {
  if (!encoded.startsWith('/')) throw badRequest("the request's path must start with a slash");
  try {
    return encoded.includes('%') ? decodeURIComponent(encoded) : encoded;
  } catch {
    throw badRequest("the request's path holds an invalid percent escape");
  }
}

type Selection = Pick<ResourceRequestInfo, 'name' | 'labelSelector' | 'fieldSelector'>;

function selectionOf(verb: string, name: string, query: URLSearchParams): Selection {
  if (!['list', 'watch', 'deletecollection'].includes(verb)) return { name, labelSelector: '', fieldSelector: [] };
  const labelSelector = query.get('labelSelector') ?? '';
  const fieldSelector = orEverything(parseFieldSelector, query.get('fieldSelector'));
  // This is how a role with resourceNames can list and watch.
  const pinned = verb === 'deletecollection' ? '' : (pinnedValue(fieldSelector, NAME_FIELD) ?? '');
  return { name: name || (isPathSegment(pinned) ? pinned : ''), labelSelector, fieldSelector };
}

/** A selector that does not parse narrows nothing, so only a caller who may see everything is told what is wrong with it. */
export function orEverything(parse: (text: string) => Selector, text: string | null): Selector {
  try {
    return text ? parse(text) : [];
  } catch (error) {
    if (error instanceof StatusError) return [];
    throw error;
  }
}
