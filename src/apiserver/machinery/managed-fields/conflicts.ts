import { MAX_CAUSES } from '../errors/field-errors.js';
import { StatusError } from '../errors/status.js';
import { identityOf, type Owner } from './entries.js';
import { pathsOf } from './field-set.js';
import { describePath } from './steps.js';

/** The 409 for an apply. Each owner holds just the fields that are in dispute. */
export function applyConflict(disputed: readonly Owner[]): StatusError {
  const groups = disputed
    .toSorted((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1))
    .map((owner) => ({ owner: describeOwner(owner), paths: Array.from(pathsOf(owner.fields), describePath) }));
  const causes = groups.flatMap(({ owner, paths }) =>
    paths.map((field) => ({ reason: 'FieldManagerConflict', message: `conflict with ${owner}`, field })),
  );
  const [only] = causes;
  const lines = groups.flatMap(({ owner, paths }) => [`conflicts with ${owner}:`, ...paths.map((path) => `- ${path}`)]);
  const message =
    only && causes.length === 1
      ? `Apply failed with 1 conflict: ${only.message}: ${only.field}`
      : `Apply failed with ${causes.length} conflicts: ${lines.slice(0, MAX_CAUSES).join('\n')}`;
  return new StatusError({ code: 409, reason: 'Conflict', message, details: { causes: causes.slice(0, MAX_CAUSES) } });
}

function describeOwner({ manager, subresource, operation, apiVersion }: Owner): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : '';
  return `${JSON.stringify(manager)}${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
}
