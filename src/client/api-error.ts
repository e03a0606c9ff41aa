import { isList, valueAt } from '../machinery/json.js';
import type { StatusCause } from '../machinery/meta/types.js';

/** Enough of an answer that is no Status to tell what sent it. */
const MAX_QUOTED_CHARACTERS = 200;

/**
 * The cluster's refusal of a request. It is not a StatusError, so a server that lets it escape answers 500, and does
 * not pass the cluster's refusal off as its own.
 *
 * @example
 * ```ts
 * import { ApiError, ClusterClient, inClusterConfig, isNotFound } from 'pizza-apiserver/client';
 *
 * const cluster = await ClusterClient.open(inClusterConfig(process.env));
 * try {
 *   await cluster.send({ method: 'GET', path: '/api/v1/namespaces/shop', timeoutMs: 10_000 });
 * } catch (error) {
 *   if (isNotFound(error)) console.log('there is no such namespace');
 *   else if (error instanceof ApiError) console.log(error.code, error.reason, error.explanation);
 *   else throw error;
 * }
 * ```
 */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly code: number;
  /** The Status's reason, such as `NotFound`. Empty if it gave none. */
  readonly reason: string;
  /** The Status's own message, or the start of any other answer. */
  readonly explanation: string;
  /** The object that the Status is about, and each thing that was wrong. What it leaves out is empty. */
  readonly details: { readonly kind: string; readonly name: string; readonly causes: readonly Required<StatusCause>[] };
  /** From the Retry-After header or, as for an error in a watch, from the Status. */
  readonly retryAfterSeconds: number | undefined;
  /** @internal With a 410 to a page of a list: the token that goes on from there, at the latest revision. */
  readonly continue: string;

  /** `status` is a parsed Status, or the text of any other answer. */
  constructor(code: number, status: unknown, retryAfter = '') {
    const explanation = (
      typeof status === 'string' ? status.slice(0, MAX_QUOTED_CHARACTERS) : textAt(status, 'message')
    ).trim();
    super(`the cluster answered ${code}${explanation && `: ${explanation}`}`);
    const causes = valueAt(status, ['details', 'causes']);
    this.code = code;
    this.reason = textAt(status, 'reason');
    this.explanation = explanation;
    this.continue = textAt(status, 'metadata', 'continue');
    this.details = {
      kind: textAt(status, 'details', 'kind'),
      name: textAt(status, 'details', 'name'),
      causes: (isList(causes) ? causes : []).map((cause) => ({
        reason: textAt(cause, 'reason'),
        field: textAt(cause, 'field'),
        message: textAt(cause, 'message'),
      })),
    };
    const inStatus = valueAt(status, ['details', 'retryAfterSeconds']);
    const fallback = typeof inStatus === 'number' && inStatus > 0 ? inStatus : undefined;
    this.retryAfterSeconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : fallback;
  }
}

/** A malformed Status is still a refusal, so reading it never throws. */
function textAt(value: unknown, ...path: string[]): string {
  const found = valueAt(value, path);
  return typeof found === 'string' ? found : '';
}

export const hasCode = (error: unknown, code: number): error is ApiError =>
  error instanceof ApiError && error.code === code;

/** Whether the server answered 404. */
export const isNotFound = (error: unknown): boolean => hasCode(error, 404);

/** The call's result, or undefined if the server answered 404. */
export async function orAbsent<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isNotFound(error)) return undefined;
    throw error;
  }
}

/** A create found the name taken. */
export const isAlreadyExists = (error: unknown): boolean => hasCode(error, 409) && error.reason === 'AlreadyExists';

/** The object has changed since it was read, a precondition failed, or another manager owns an applied field. */
export const isConflict = (error: unknown): boolean => hasCode(error, 409) && error.reason !== 'AlreadyExists';

/** The cluster did not finish its answer in time. */
export class TimeoutError extends Error {
  override readonly name = 'TimeoutError';

  constructor(timeoutMs: number) {
    super(`the cluster gave no complete answer within ${timeoutMs} ms`);
  }
}
