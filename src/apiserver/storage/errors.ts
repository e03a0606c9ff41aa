import { expired, serviceUnavailable, StatusError, timeout } from '../machinery/errors/status.js';

// A backend's own error may name hosts and paths, so it goes to the log and never into a message.

export const backendUnavailable = (cause: unknown): StatusError =>
  serviceUnavailable('the storage backend is unavailable', { cause });

/** It has no Retry-After, since clients would then repeat a write that may have happened. */
export const outcomeUnknown = (): StatusError =>
  timeout('the storage backend failed during the write, and its outcome is unknown');

export const storeClosed = (): StatusError => serviceUnavailable('the store is shutting down');

export const cancelled = (signal: AbortSignal): StatusError =>
  signal.reason instanceof StatusError ? signal.reason : timeout('the request ended before the store got to it');

export const revisionTooOld = (revision: number, oldest: number): StatusError =>
  expired(`too old resource version: ${revision} (${oldest})`);

export const revisionTooLarge = (revision: number, current: number): StatusError =>
  timeout(`Too large resource version: ${revision}, current: ${current}`, {
    causes: [{ reason: 'ResourceVersionTooLarge', message: 'Too large resource version' }],
    retryAfterSeconds: 1,
  });
