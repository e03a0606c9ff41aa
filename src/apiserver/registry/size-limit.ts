import { getHeapStatistics } from 'node:v8';
import { tooLarge } from '../../machinery/errors/status.js';
import { DEFAULT_MAX_OBJECT_BYTES, isValidSizeLimit, type SizeLimit } from '../../machinery/object-size.js';
import type { Resource } from './resource.js';

/** Room past the limit for what a deletion adds, so that the largest object can still be deleted. */
const DELETION_ALLOWANCE_BYTES = 1024;

/** An object of a CRD's kind, unless a limit is set. Many a CRD comes here because its objects have outgrown etcd. */
const DEFAULT_MAX_CUSTOM_OBJECT_BYTES = 32 * 1024 * 1024;

const { heap_size_limit: heapBytes } = getHeapStatistics();

/** `--max-object-size` wins over the strategy, up or down: the admin is the one who knows the server's memory. */
export function sizeLimitOf(
  { kind, strategy: { maxObjectBytes } }: Resource,
  flagBytes: number | undefined,
): SizeLimit {
  if (maxObjectBytes !== undefined && !isValidSizeLimit(maxObjectBytes)) {
    throw new Error(`the maxObjectBytes of ${kind.name} must be a whole number of bytes from 1 KiB to 64 MiB`);
  }
  if (flagBytes !== undefined) return { heapBytes, maxBytes: flagBytes, origin: 'set by --max-object-size' };
  return maxObjectBytes === undefined
    ? {
        heapBytes,
        maxBytes: kind.crd ? DEFAULT_MAX_CUSTOM_OBJECT_BYTES : DEFAULT_MAX_OBJECT_BYTES,
        origin: 'the default, which --max-object-size overrides',
      }
    : {
        heapBytes,
        maxBytes: maxObjectBytes,
        origin: `the maxObjectBytes of ${kind.name}, which --max-object-size overrides`,
      };
}

export interface SizeChange {
  /** 0 on a create. */
  readonly bytesBefore: number;
  readonly bytesAfter: number;
  /** Whether the object had a deletionTimestamp before. */
  readonly wasDeleting: boolean;
  /** Whether the write is part of a deletion, of this object or of another in the same transaction. */
  readonly isForDeletion: boolean;
}

/** Throws 413. An object that was stored under a higher limit can be changed and deleted, but cannot grow. */
export function refuseTooLarge({ maxBytes, origin }: SizeLimit, change: SizeChange): void {
  const { bytesBefore, bytesAfter, wasDeleting, isForDeletion } = change;
  const wasOver = bytesBefore > maxBytes + (wasDeleting ? DELETION_ALLOWANCE_BYTES : 0);
  if (bytesAfter <= (wasOver ? bytesBefore : maxBytes) + (isForDeletion ? DELETION_ALLOWANCE_BYTES : 0)) return;
  throw tooLarge(`the object would take ${bytesAfter} bytes, and the limit is ${maxBytes} (${origin})`);
}
