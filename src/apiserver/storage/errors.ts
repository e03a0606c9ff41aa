import { abortable } from '../../machinery/abort.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { expired, serviceUnavailable, StatusError, timeout } from '../../machinery/errors/status.js';

// A backend's own error may name hosts and paths, so it goes to the log and never into a message.

/** LevelDB and PostgreSQL pass on the system's words, and not its code. */
const DISK_FULL = /no space left on device|dis[ck] quota exceeded|not enough space on the disk/i;
const FILE_TOO_LARGE = /file too large/i;

export const isDiskFull = (error: unknown): boolean => DISK_FULL.test(messageOf(error));

/** The causes that a client is told of, as the end of a sentence. */
function because(error: unknown): string {
  if (isDiskFull(error)) return ': its disk is full';
  return FILE_TOO_LARGE.test(messageOf(error)) ? ': its disk is full, or limits the size of a file' : '';
}

export const backendUnavailable = (cause: unknown): StatusError =>
  serviceUnavailable(`the storage backend is unavailable${because(cause)}`, { cause });

/** It has no Retry-After, since clients would then repeat a write that may have happened. */
export const outcomeUnknown = (cause: unknown): StatusError =>
  timeout(`the storage backend failed during the write, and its outcome is unknown${because(cause)}`);

export const diskFull = (): StatusError =>
  new StatusError({
    code: 507,
    reason: 'InsufficientStorage',
    message: "the store's disk is full: delete objects, or give it more space",
  });

export const storeClosed = (): StatusError => serviceUnavailable('the store is shutting down');

export const cancelled = (signal: AbortSignal): StatusError =>
  signal.reason instanceof StatusError ? signal.reason : timeout('the request ended before the store got to it');

/** Waits for work that others may share. An abort ends only this wait. */
export const untilCancelled = <T>(work: Promise<T>, signal: AbortSignal): Promise<T> =>
  abortable(work, signal).catch((error: unknown) => {
    throw signal.aborted ? cancelled(signal) : error;
  });

export const revisionTooOld = (revision: number, oldest: number): StatusError =>
  expired(`too old resource version: ${revision} (${oldest})`);

export const revisionTooLarge = (revision: number, current: number): StatusError =>
  timeout(`Too large resource version: ${revision}, current: ${current}`, {
    causes: [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }],
    retryAfterSeconds: 1,
  });

/** The reason is Kubernetes' own. */
export const unreadable = (key: string, why: string): StatusError =>
  new StatusError({
    code: 500,
    reason: 'StorageReadError',
    message:
      `the stored object ${JSON.stringify(key)} cannot be read: ${why}. If it cannot be mended, ` +
      'an admin can delete it with the option ignoreStoreReadErrorWithClusterBreakingPotential',
  });

export const objectsMissing = (prefix: string, count: number): StatusError =>
  new StatusError({
    code: 500,
    reason: 'StorageReadError',
    message: `the store has lost ${count} of the objects under ${JSON.stringify(prefix)}; run "store verify"`,
  });

export const indexMismatch = (key: string): StatusError =>
  new StatusError({
    code: 500,
    reason: 'StorageReadError',
    message:
      `the store's index lists ${JSON.stringify(key)}, and the store has no such object; ` +
      'run "store verify" to see if it is lost, and "store migrate" to build the index again',
  });
