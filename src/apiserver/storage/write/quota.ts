import { getHeapStatistics } from 'node:v8';
import { StatusError } from '../../../machinery/errors/status.js';
import type { Backend } from '../backends/backend.js';
import { diskFull } from '../errors.js';
import { namespaceOf } from '../key-range.js';
import { memoryLimitBytes } from '../limits.js';
import type { Entry } from '../records/entry.js';
import { OBJECT_OVERHEAD_BYTES, quotaBytesOf, type Tally, type Usage } from '../records/usage.js';
import type { Change } from '../types.js';

/** How much of a quota each kind of write may fill. A full store's controllers can still write, and then clean up. */
const CEILINGS = { update: 1.1, create: 1, cleanup: 1.2, bookkeeping: 1.2 };
/** A transaction is judged as the last of these that one of its writes is. */
const PRECEDENCE = ['update', 'create', 'cleanup', 'bookkeeping'] as const;
/** A deletion mark is about a tenth of this. Bookkeeping comes once in an object's life, so the sum is bounded too. */
const BOOKKEEPING_BYTES = 1024;
/** On a full disk: room for a deletionTimestamp, finalizers and a last status. */
const MAX_DELETION_GROWTH_BYTES = 16 * 1024;

/** For a backend with no reader. The rest is for the window, the caches and the requests. */
const SHARE_OF_MEMORY = 1 / 4;

/** `heldBytes` is what the store takes of its disk now. A database that cannot tell its room has no quota. */
export function defaultQuotaBytes(backend: Backend, heldBytes: number, percent: number): number {
  // Each object also has a part on the heap, which is smaller than what the quota counts for it.
  if (!backend.reader) return Math.floor(Math.min(MEMORY_BYTES * SHARE_OF_MEMORY, HEAP_BYTES));
  return Math.floor((heldBytes + (backend.freeBytes?.() ?? Infinity)) * (percent / 100));
}

const [MEMORY_BYTES, HEAP_BYTES] = [memoryLimitBytes(), getHeapStatistics().heap_size_limit];

export type Purpose = 'cleanup' | 'bookkeeping';

export interface Room {
  readonly quotaBytes: number;
  readonly namespaceQuotaBytes: number;
  readonly isDiskFull: boolean;
}

type Write = Change & { readonly purpose: Purpose | undefined };

/**
 * Throws 507 for a transaction that there is no room for. One that does not grow its objects always has room. `usages`
 * add up to the state after it.
 */
export function checkRoom(room: Room, usages: readonly Usage[], writes: readonly Write[]): void {
  if (room.isDiskFull && growthOf(writes) > allowanceOnFullDisk(writes)) throw diskFull();
  const bytesIn = (tallyOf: (usage: Usage) => Tally) =>
    usages.reduce((sum, each) => sum + quotaBytesOf(tallyOf(each)), 0);

  const storeBytes = bytesIn((usage) => usage.under(''));
  if (exceeds(room.quotaBytes, storeBytes, writes)) {
    throw usedUp('the storage quota', room.quotaBytes, storeBytes, '--storage-quota');
  }
  if (room.namespaceQuotaBytes === Infinity) return;
  for (const namespace of new Set(writes.map(({ key }) => namespaceOf(key)))) {
    if (namespace === undefined) continue;
    const bytes = bytesIn((usage) => usage.inNamespace(namespace));
    const own = writes.filter(({ key }) => namespaceOf(key) === namespace);
    if (!exceeds(room.namespaceQuotaBytes, bytes, own)) continue;
    const quota = `the storage quota of the namespace ${JSON.stringify(namespace)}`;
    throw usedUp(quota, room.namespaceQuotaBytes, bytes, '--namespace-storage-quota');
  }
}

function exceeds(quotaBytes: number, bytesAfter: number, writes: readonly Write[]): boolean {
  if (bytesAfter <= quotaBytes) return false;
  const kinds = new Set(writes.map(({ purpose, before }) => purpose ?? (before ? 'update' : 'create')));
  const kind = PRECEDENCE.findLast((each) => kinds.has(each)) ?? 'update';
  return (
    growthOf(writes) > (kind === 'bookkeeping' ? BOOKKEEPING_BYTES : 0) && bytesAfter > quotaBytes * CEILINGS[kind]
  );
}

/**
 * Of the objects as their writers see them. A longer resourceVersion, another key or how well a body compresses is not
 * their doing, and must not stand in the way of removing a short finalizer.
 */
const growthOf = (writes: readonly Write[]): number =>
  writes.reduce((sum, { before, after }) => sum + sizeOf(after) - sizeOf(before), 0);

const sizeOf = (entry: Entry | undefined): number =>
  entry ? OBJECT_OVERHEAD_BYTES + entry.length - String(entry.revision).length : 0;

const allowanceOnFullDisk = (writes: readonly Write[]): number =>
  writes.filter(({ purpose, after }) => purpose !== undefined && after).length * MAX_DELETION_GROWTH_BYTES;

const usedUp = (quota: string, quotaBytes: number, bytesAfter: number, flag: string): StatusError =>
  new StatusError({
    code: 507,
    reason: 'InsufficientStorage',
    message: `${quota} is used up (this write would take it to ${bytesAfter} of ${quotaBytes} bytes): delete objects, or raise ${flag}`,
  });
