import { quote } from '../../../machinery/errors/field-errors.js';
import { badRequest } from '../../../machinery/errors/status.js';
import { parseOpaqueVersion } from '../../../machinery/meta/metadata.js';
import { queryFlag } from '../../../machinery/request-info.js';
import { isInteger } from '../../../machinery/selectors/requirement.js';
import type { ResourceRequest } from '../verbs/resource-request.js';

export const booleanParameter = (query: URLSearchParams, name: string): boolean | undefined =>
  query.has(name) ? queryFlag(query, name) : undefined;

export function integerParameter(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  if (!text) return undefined;
  if (!isInteger(text)) throw badRequest(`${name} must be an integer, and is ${quote(text)}`);
  return Number(text);
}

/** Undefined when the request gives none. */
export function revisionParameter({ info, resource }: ResourceRequest): number | undefined {
  const text = info.query.get('resourceVersion');
  if (!text) return undefined;
  const opaque = resource.home.type === 'external' ? parseOpaqueVersion(text) : undefined;
  if (opaque !== undefined) return opaque;
  if (!/^\d{1,20}$/.test(text)) throw badRequest(`invalid resource version: ${quote(text)} is not a number`);
  return Number(text);
}
