import { hasCode } from '../../client/api-error.js';
import { tooManyRequests, type StatusError } from '../../machinery/errors/status.js';

/** If the cluster kept answering 429, so does this server: a client waits and retries after that, and not after 401 or 503. */
export const ifThrottled = (error: unknown): StatusError | undefined =>
  hasCode(error, 429)
    ? tooManyRequests('kube-apiserver has too many requests, please try again later', error.retryAfterSeconds || 1)
    : undefined;
