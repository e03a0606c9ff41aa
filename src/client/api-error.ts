import { isList, valueAt } from '../apiserver/machinery/json.js';

/** Enough of an answer that is no Status to tell what sent it. */
const MAX_QUOTED_CHARACTERS = 200;

/** The cluster's refusal of a request. It is no StatusError, so it cannot reach our own callers as if it were ours. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  /** The reason of each of the Status's causes. */
  readonly causes: readonly unknown[];
  readonly retryAfterSeconds: number | undefined;

  /** `status` is a parsed Status, or the text of any other answer. */
  constructor(code: number, status: unknown, retryAfter = '') {
    const message = typeof status === 'string' ? status.slice(0, MAX_QUOTED_CHARACTERS) : valueAt(status, ['message']);
    super(`the cluster answered ${code}${typeof message === 'string' && message ? `: ${message.trim()}` : ''}`);
    const causes = valueAt(status, ['details', 'causes']);
    this.code = code;
    this.causes = isList(causes) ? causes.map((cause) => valueAt(cause, ['reason'])) : [];
    this.retryAfterSeconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : undefined;
  }
}

export const hasCode = (error: unknown, code: number): error is ApiError =>
  error instanceof ApiError && error.code === code;

/** The cluster did not finish its answer in time. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';

  constructor(timeoutMs: number) {
    super(`the cluster gave no complete answer within ${timeoutMs} ms`);
  }
}
