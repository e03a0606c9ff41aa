import { MAX_CAUSES } from '../errors/field-errors.js';
import { StatusError } from '../errors/status.js';
import { identityOf, type Owner } from './entries.js';
import { pathsOf } from './field-set.js';
import { describePath } from './steps.js';

/** The 409 for an apply. Each owner holds just the fields that are in dispute. */
export function applyConflict(disputed: readonly Owner[]): StatusError {
  const causes: { reason: string; message: string; field: string }[] = [];
  const lines: string[] = [];
  let count = 0;
  for (const owner of disputed.toSorted((a, b) => (identityOf(a) < identityOf(b) ? -1 : 1))) {
    const who = describeOwner(owner);
    lines.push(`conflicts with ${who}:`);
    for (const path of pathsOf(owner.fields)) {
      if (++count > MAX_CAUSES) continue;
      const field = describePath(path);
      causes.push({ reason: 'FieldManagerConflict', message: `conflict with ${who}`, field });
      lines.push(`- ${field}`);
    }
  }
  const [only] = causes;
  const message =
    only && count === 1
      ? `Apply failed with 1 conflict: ${only.message}: ${only.field}`
      : `Apply failed with ${count} conflicts: ${lines.slice(0, MAX_CAUSES).join('\n')}`;
  return new StatusError({ code: 409, reason: 'Conflict', message, details: { causes } });
}

function describeOwner({ manager, subresource, operation, apiVersion }: Owner): string {
  const through = subresource ? ` with subresource ${JSON.stringify(subresource)}` : '';
  return `${JSON.stringify(manager)}${through}${operation === 'Update' ? ` using ${apiVersion}` : ''}`;
}
