import { totalmem } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { StatusError } from '../../../machinery/errors/status.js';
import { diskFull } from '../errors.js';
import type { Transaction } from '../types.js';

/** How much of the quota each kind of write may fill. A full store's controllers can still write, and then clean up. */
const CEILINGS = { update: 1.1, create: 1, cleanup: 1.2, bookkeeping: 1.2 };
/** A deletion mark is about a tenth of this. Bookkeeping comes once in an object's life, so the sum is bounded too. */
const BOOKKEEPING_BYTES = 1024;
/** The rest of the memory is for the indexes, the window, the caches and the requests. */
const SHARE_OF_MEMORY = 1 / 4;

/** From the container's memory limit or, with none, the machine's memory. */
export function defaultQuotaBytes(): number {
  const memoryBytes = Math.min(process.constrainedMemory() || Infinity, totalmem());
  // Each object also has a part on the heap, which is smaller than what the quota counts for it.
  return Math.floor(Math.min(memoryBytes * SHARE_OF_MEMORY, getHeapStatistics().heap_size_limit));
}

/** A transaction is judged as the last of these that one of its writes is. */
const PRECEDENCE = ['update', 'create', 'cleanup', 'bookkeeping'] as const;
export type WriteKind = (typeof PRECEDENCE)[number];

export const prevailing = (a: WriteKind, b: WriteKind): WriteKind =>
  PRECEDENCE.indexOf(a) > PRECEDENCE.indexOf(b) ? a : b;

/** What one transaction does to the size of the store. */
export interface Growth {
  readonly addedBytes: number;
  readonly kind: WriteKind;
}

/** Throws 507 for a transaction that there is no room for. One that does not grow the store always has room. */
export function checkQuota(quotaBytes: number, usedBytes: number, { addedBytes, kind }: Growth): void {
  if (addedBytes <= (kind === 'bookkeeping' ? BOOKKEEPING_BYTES : 0)) return;
  if (usedBytes + addedBytes <= quotaBytes * CEILINGS[kind]) return;
  throw new StatusError({
    code: 507,
    reason: 'InsufficientStorage',
    message: `the storage quota is used up (${usedBytes} of ${quotaBytes} bytes): delete objects, or raise --storage-quota`,
  });
}

/** Room for a deletionTimestamp, finalizers and a last status. */
const MAX_DELETION_GROWTH_BYTES = 16 * 1024;

/** On a full disk: refuses a transaction that adds to the store, unless that is a small step towards a deletion. */
export const unlessGrowing =
  <T>(run: (tx: Transaction) => T) =>
  (tx: Transaction): T => {
    const sizeAt = (key: string): number => tx.get(key)?.bytes.length ?? 0;
    let spareBytes = 0;
    const result = run({
      ...tx,
      put(key, object, purpose) {
        spareBytes += sizeAt(key) + (purpose === undefined ? 0 : MAX_DELETION_GROWTH_BYTES);
        const stored = tx.put(key, object, purpose);
        spareBytes -= stored.bytes.length;
        return stored;
      },
      delete(key) {
        spareBytes += sizeAt(key);
        tx.delete(key);
      },
    });
    if (spareBytes < 0) throw diskFull();
    return result;
  };
