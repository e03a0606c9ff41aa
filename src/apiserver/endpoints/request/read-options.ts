import { fieldError, refuseInvalidOptions } from '../../../machinery/errors/field-errors.js';
import { badRequest } from '../../../machinery/errors/status.js';
import { queryFlag, type ResourceRequestInfo } from '../../../machinery/request-info.js';
import { NAME_FIELD, parseFieldSelector } from '../../../machinery/selectors/field-selector.js';
import { parseLabelSelector } from '../../../machinery/selectors/label-selector.js';
import { pinnedValue } from '../../../machinery/selectors/requirement.js';
import type { Freshness, ListQuery, Selection, WatchQuery } from '../../registry/verbs.js';
import type { ResourceRequest } from '../verbs/resource-request.js';
import { booleanParameter, integerParameter, revisionParameter } from './query.js';

const MATCH = 'resourceVersionMatch';

/** What a resourceVersion means unless the request says otherwise. */
function atLeast(revision: number | undefined): Freshness {
  if (revision === undefined) return { kind: 'latest' };
  return revision === 0 ? { kind: 'any' } : { kind: 'not-older-than', revision };
}

export const getFreshness = (request: ResourceRequest): Freshness => atLeast(revisionParameter(request));

function selection({ query, name }: ResourceRequestInfo): Selection {
  const labelSelector = parseLabelSelector(query.get('labelSelector') ?? '');
  const fieldSelector = parseFieldSelector(query.get('fieldSelector') ?? '');
  // The request was authorized for this name alone, whether the path gave it or the selector.
  if (name === '' || pinnedValue(fieldSelector, NAME_FIELD) === name) return { labelSelector, fieldSelector };
  return { labelSelector, fieldSelector: [{ key: NAME_FIELD, operator: 'In', values: [name] }, ...fieldSelector] };
}

const forbiddenIf = (holds: boolean, field: string, why: string) => (holds ? [fieldError.forbidden(field, why)] : []);

const matchErrors = (match: string, query: URLSearchParams, supported: string[]) => [
  ...forbiddenIf(
    match !== '' && Boolean(query.get('continue')),
    MATCH,
    `${MATCH} is forbidden when continue is provided`,
  ),
  ...(match === '' || supported.includes(match) ? [] : [fieldError.notSupported(MATCH, match, supported)]),
];

export function listQuery(request: ResourceRequest): ListQuery {
  const { info } = request;
  const { query } = info;
  const selected = selection(info);
  // Only a watch has a use for it, but Kubernetes refuses a bad one on a list too.
  integerParameter(query, 'timeoutSeconds');
  const limit = integerParameter(query, 'limit') ?? 0;
  const match = query.get(MATCH) ?? '';
  const token = query.get('continue') || undefined;
  const revision = revisionParameter(request);
  refuseInvalidOptions('ListOptions', [
    ...forbiddenIf(
      match !== '' && revision === undefined,
      MATCH,
      `${MATCH} is forbidden unless resourceVersion is provided`,
    ),
    ...matchErrors(match, query, ['Exact', 'NotOlderThan', '']),
    ...forbiddenIf(match === 'Exact' && revision === 0, MATCH, `${MATCH} "exact" is forbidden for resourceVersion "0"`),
    ...forbiddenIf(query.has('sendInitialEvents'), 'sendInitialEvents', 'sendInitialEvents is forbidden for list'),
  ]);
  if (token !== undefined && revision)
    throw badRequest('specifying resource version is not allowed when using continue');

  const isExact = match === 'Exact' || (match === '' && limit > 0);
  return {
    ...selected,
    freshness: isExact && revision ? { kind: 'exact', revision } : atLeast(revision),
    limit: limit > 0 ? limit : Infinity,
    continue: token,
  };
}

export function watchQuery(request: ResourceRequest): WatchQuery {
  const { info } = request;
  const { query } = info;
  const selected = selection(info);
  const match = query.get(MATCH) ?? '';
  const asked = booleanParameter(query, 'sendInitialEvents');
  const revision = revisionParameter(request);
  refuseInvalidOptions('ListOptions', [
    ...forbiddenIf(
      asked !== undefined && match !== 'NotOlderThan',
      MATCH,
      `sendInitialEvents requires setting ${MATCH} to NotOlderThan`,
    ),
    ...forbiddenIf(
      asked === undefined && match !== '',
      MATCH,
      `${MATCH} is forbidden for watch unless sendInitialEvents is provided`,
    ),
    ...matchErrors(match, query, ['NotOlderThan']),
  ]);

  const sendInitialEvents = asked ?? !revision;
  return {
    ...selected,
    freshness: revision && !sendInitialEvents ? { kind: 'exact', revision } : atLeast(revision),
    sendInitialEvents,
    allowBookmarks: queryFlag(query, 'allowWatchBookmarks'),
  };
}
