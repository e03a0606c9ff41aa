import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { StatusError } from '../machinery/errors/status.js';

/** Updates may go this far past the quota, so that a full store's controllers can still write statuses and finalizers. */
const UPDATE_ALLOWANCE = 1.1;
/** The rest of the memory is for the indexes, the window, the caches and the requests. */
const SHARE_OF_MEMORY = 1 / 4;

/** From the container's memory limit or, with none, the machine's memory. */
export function defaultQuotaBytes(): number {
  const memoryBytes = Math.min(process.constrainedMemory() || Infinity, totalmem());
  // Each object also has a part on the heap, which is smaller than what the quota counts for it.
  return Math.floor(Math.min(memoryBytes * SHARE_OF_MEMORY, getHeapStatistics().heap_size_limit));
}

interface Growth {
  readonly usedBytes: number;
  readonly addedBytes: number;
  readonly step: 'create' | 'update' | 'deletion';
}

/** Throws 507 for a write that there is no room for. Whatever shrinks the store, or leads to that, has room. */
export function checkQuota(quotaBytes: number, { usedBytes, addedBytes, step }: Growth): void {
  if (addedBytes <= 0 || step === 'deletion') return;
  if (usedBytes + addedBytes <= quotaBytes * (step === 'update' ? UPDATE_ALLOWANCE : 1)) return;
  throw new StatusError({
    code: 507,
    reason: 'InsufficientStorage',
    message: `the storage quota is used up (${usedBytes} of ${quotaBytes} bytes): delete objects, or raise --storage-quota`,
  });
}
