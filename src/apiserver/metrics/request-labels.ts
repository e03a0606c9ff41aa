import type { RequestInfo, ResourceRequestInfo } from '../../machinery/request-info.js';
import type { Kind, KindVersion } from '../../machinery/scheme/kind.js';
import type { ServerState } from './state-metrics.js';

export const REQUEST_LABELS = ['verb', 'group', 'version', 'resource', 'subresource', 'scope', 'component'] as const;

export type RequestLabels = Record<(typeof REQUEST_LABELS)[number], string>;

export type Served = Pick<ServerState, 'kinds' | 'subresources'>;

/** Stands for any value that a client made up. Each distinct value would be kept in memory for good. */
export const OTHER = 'other';

const PATHS = new Set(['apis', 'healthz', 'livez', 'logs', 'metrics', 'openapi', 'readyz', 'version', '']);
const METHODS = new Set(['get', 'post', 'put', 'patch', 'delete']);
const RESOURCE_VERBS = new Map([
  ['get', 'GET'],
  ['list', 'LIST'],
  ['watch', 'WATCH'],
  ['create', 'POST'],
  ['update', 'PUT'],
  ['patch', 'PATCH'],
  ['delete', 'DELETE'],
  ['deletecollection', 'DELETE'],
]);

export function servedVersion(kinds: readonly Kind[], info: RequestInfo): KindVersion | undefined {
  if (info.kind !== 'resource') return undefined;
  const kind = kinds.find(({ group, plural }) => plural === info.resource && group === info.group);
  return kind?.versions.find(({ name }) => name === info.version);
}

/** Every value comes from a fixed set, or names something that is served. */
export function requestLabels({ kinds, subresources }: Served, info: RequestInfo, contentType = ''): RequestLabels {
  if (info.kind === 'non-resource') {
    const root = info.path.split('/', 2)[1] ?? '';
    const verb = METHODS.has(info.verb) ? info.verb.toUpperCase() : OTHER;
    const subresource = PATHS.has(root) ? `/${root}` : OTHER;
    return { verb, group: '', version: '', resource: '', subresource, scope: '', component: '' };
  }
  const isServed = servedVersion(kinds, info) !== undefined;
  return {
    verb: verbOf(info, contentType),
    group: isServed ? info.group : '',
    version: isServed ? info.version : '',
    resource: isServed ? info.resource : OTHER,
    subresource: ['', 'status', 'scale', ...subresources].includes(info.subresource) ? info.subresource : OTHER,
    scope: scopeOf(info),
    component: 'apiserver',
  };
}

function verbOf({ verb, follows }: ResourceRequestInfo, contentType: string): string {
  // Latency alerts leave CONNECT out, as they do WATCH.
  if (follows) return 'CONNECT';
  if (verb === 'patch' && contentType.startsWith('application/apply-patch+')) return 'APPLY';
  return RESOURCE_VERBS.get(verb) ?? OTHER;
}

function scopeOf({ name, namespace, verb }: ResourceRequestInfo): string {
  if (name !== '' || verb === 'create') return 'resource';
  return namespace === '' ? 'cluster' : 'namespace';
}

export function dryRunLabel({ query }: RequestInfo): string {
  if (!query.has('dryRun')) return '';
  return query.getAll('dryRun').every((value) => value === 'All') ? 'All' : 'invalid';
}
