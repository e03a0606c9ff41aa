import { deleteOwn } from '../../../machinery/json.js';
import type { HubObject } from '../../../machinery/meta/types.js';
import type { Call } from '../verbs.js';

type WithStatus = HubObject & { status?: unknown };

/**
 * Keeps a write to its own part: the status subresource changes only the status, and the object itself everything
 * else. The rest comes from `base`, which a create does not have.
 */
export function keepToSubresource<T extends WithStatus>(
  { codec, subresource }: Call,
  written: T,
  base: T | undefined,
): T {
  if (!codec.kind.hasStatus) return written;
  if (subresource !== 'status' || base === undefined) return withStatusOf(written, base);
  const { managedFields } = written.metadata;
  return withStatusOf({ ...base, metadata: { ...base.metadata, managedFields } }, written);
}

function withStatusOf<T extends WithStatus>(object: T, other: T | undefined): T {
  // Deleting a field makes every later use of the object slower.
  if (other?.status === undefined && !('status' in object)) return { ...object };
  const result = { ...object, status: other?.status };
  if (result.status === undefined) deleteOwn(result, 'status');
  return result;
}
