import type { QueryParameters } from '../../registry/subresources/subresource.js';

export interface Parameter {
  readonly name: string;
  readonly in: 'path' | 'query';
  readonly type: 'string' | 'integer' | 'boolean';
  readonly description: string;
  readonly minimum?: number;
  readonly maximum?: number;
}

const query = (name: string, type: Parameter['type'], description: string): Parameter => ({
  name,
  in: 'query',
  type,
  description,
});

export const declared = (parameters: QueryParameters): Parameter[] =>
  Object.entries(parameters).map(([name, parameter]) => ({ name, in: 'query', ...parameter }));

export const NAMESPACE: Parameter = { name: 'namespace', in: 'path', type: 'string', description: 'The namespace.' };
export const NAME: Parameter = { name: 'name', in: 'path', type: 'string', description: "The object's name." };
export const PRETTY = query('pretty', 'string', "If 'true', the reply is indented.");
export const FORCE = query('force', 'boolean', 'For an apply: take over the fields that other managers own.');

const DRY_RUN = query('dryRun', 'string', "If 'All', every check runs and nothing is stored.");
const RESOURCE_VERSION = query('resourceVersion', 'string', 'How recent the state must be, or where a watch starts.');

export const GET_PARAMETERS = [RESOURCE_VERSION];

export const SELECT_PARAMETERS = [
  query('continue', 'string', 'The token from the previous page.'),
  query('fieldSelector', 'string', 'Only objects whose fields match.'),
  query('labelSelector', 'string', 'Only objects whose labels match.'),
  query('limit', 'integer', 'The most objects in one page.'),
  RESOURCE_VERSION,
  query('resourceVersionMatch', 'string', "How resourceVersion is meant: 'Exact' or 'NotOlderThan'."),
];

export const WATCH_PARAMETERS = [
  query('allowWatchBookmarks', 'boolean', 'Send BOOKMARK events, which a later watch can resume from.'),
  query('sendInitialEvents', 'boolean', 'Begin the watch with an ADDED event for each existing object.'),
  query('timeoutSeconds', 'integer', 'End the watch after this long.'),
  query('watch', 'boolean', 'Stream changes instead of listing.'),
];

export const WRITE_PARAMETERS = [
  DRY_RUN,
  query('fieldManager', 'string', 'The name under which the changes are recorded in managedFields.'),
  query('fieldValidation', 'string', "What to do about unknown and duplicate fields: 'Ignore', 'Warn' or 'Strict'."),
];

export const DELETE_PARAMETERS = [
  DRY_RUN,
  query('gracePeriodSeconds', 'integer', 'How long the object may take to wind down, for kinds that do.'),
  query('ignoreStoreReadErrorWithClusterBreakingPotential', 'boolean', 'Remove a stored object that cannot be read.'),
  query('orphanDependents', 'boolean', 'The old spelling of propagationPolicy: true means Orphan.'),
  query('propagationPolicy', 'string', "What becomes of owned objects: 'Background', 'Foreground' or 'Orphan'."),
];
