import type { ListMeta, Status, StatusCause, StatusDetails } from '../meta/types.js';

/** Names a resource in errors. A `Kind` is one. */
export interface GroupResource {
  readonly group: string;
  readonly plural: string;
}

/** What a `StatusError` is made from. */
export interface Failure {
  /** The HTTP status, from 400 to 599. */
  readonly code: number;
  /** The client shows it to the user. */
  readonly message: string;
  /** By default, the one that Kubernetes gives with this code. Empty for none. */
  readonly reason?: string;
  /** Sent as Retry-After. Kubernetes' clients wait that long, and repeat the request by themselves. */
  readonly retryAfterSeconds?: number;
  readonly details?: StatusDetails;
  readonly metadata?: ListMeta;
}

const REASONS = new Map([
  [400, 'BadRequest'],
  [401, 'Unauthorized'],
  [403, 'Forbidden'],
  [404, 'NotFound'],
  [405, 'MethodNotAllowed'],
  [406, 'NotAcceptable'],
  [409, 'Conflict'],
  [410, 'Gone'],
  [413, 'RequestEntityTooLarge'],
  [415, 'UnsupportedMediaType'],
  [422, 'Invalid'],
  [429, 'TooManyRequests'],
  [500, 'InternalError'],
  [503, 'ServiceUnavailable'],
  [504, 'Timeout'],
]);

/**
 * A failure that the client is told about, as a Kubernetes Status. Any strategy, plugin or source may throw one.
 *
 * @example
 * ```ts
 * import { StatusError } from 'pizza-apiserver';
 *
 * throw new StatusError({ code: 429, message: 'too many lamps are being built', retryAfterSeconds: 5 });
 * ```
 */
export class StatusError extends Error {
  override readonly name = 'StatusError';
  readonly code: number;
  /** The body of the response. */
  readonly status: Status;

  constructor(failure: Failure, options?: ErrorOptions) {
    const { code, message, reason = REASONS.get(code), retryAfterSeconds: seconds, metadata = {} } = failure;
    // A client would take any other code for a success.
    if (!Number.isInteger(code) || code < 400 || code > 599) throw new RangeError(`${code} is not an error's code`);
    if (seconds !== undefined && !(seconds >= 0 && seconds < 2 ** 31)) {
      throw new RangeError(`${seconds} is not a number of seconds to wait`);
    }
    super(message, options);
    const details =
      seconds === undefined ? failure.details : { ...failure.details, retryAfterSeconds: Math.ceil(seconds) };
    this.code = code;
    this.status = {
      kind: 'Status',
      apiVersion: 'v1',
      metadata,
      status: 'Failure',
      message,
      reason: reason || undefined,
      details,
      code,
    };
  }
}

export const hasReason = (error: unknown, reason: string): error is StatusError =>
  error instanceof StatusError && error.status.reason === reason;

export const qualifiedName = ({ group, plural }: GroupResource): string => (group ? `${plural}.${group}` : plural);

export const detailsOf = ({ group, plural }: GroupResource, name: string): StatusDetails => ({
  name: name || undefined,
  group: group || undefined,
  kind: plural || undefined,
});

const describe = (resource: GroupResource, name: string): string =>
  `${qualifiedName(resource)} ${JSON.stringify(name)}`;

export const badRequest = (message: string): StatusError => new StatusError({ code: 400, message });

export const unauthorized = (): StatusError => new StatusError({ code: 401, message: 'Unauthorized' });

/** An empty `name` stands for the collection, and an empty `plural` for a path that is no resource. */
export function forbidden(resource: GroupResource, name: string, why: string, causes?: StatusCause[]): StatusError {
  const subject = name ? describe(resource, name) : qualifiedName(resource);
  const message = subject ? `${subject} is forbidden: ${why}` : `forbidden: ${why}`;
  return new StatusError({
    code: 403,
    message,
    details: { ...detailsOf(resource, name), causes },
  });
}

export const notFound = (resource: GroupResource, name: string): StatusError =>
  new StatusError({
    code: 404,
    message: `${describe(resource, name)} not found`,
    details: detailsOf(resource, name),
  });

export const pathNotFound = (): StatusError =>
  new StatusError({
    code: 404,
    message: 'the server could not find the requested resource',
    details: {},
  });

export const methodNotAllowed = (): StatusError =>
  new StatusError({
    code: 405,
    message: 'the server does not allow this method on the requested resource',
    details: {},
  });

/** A CRD's way of saying it. */
export const verbNotSupported = (resource: GroupResource, verb: string): StatusError =>
  new StatusError({
    code: 405,
    message: `${verb} is not supported on resources of kind "${qualifiedName(resource)}"`,
    details: detailsOf(resource, ''),
  });

export const notAcceptable = (offered: readonly string[]): StatusError =>
  new StatusError({
    code: 406,
    message: `only the following media types are accepted: ${offered.join(', ')}`,
  });

export const alreadyExists = (resource: GroupResource, name: string, { beingDeleted = false } = {}): StatusError =>
  new StatusError({
    code: 409,
    reason: 'AlreadyExists',
    message: `${beingDeleted ? 'object is being deleted: ' : ''}${describe(resource, name)} already exists`,
    details: detailsOf(resource, name),
  });

export const conflict = (resource: GroupResource, name: string, why: string): StatusError =>
  new StatusError({
    code: 409,
    message: `Operation cannot be fulfilled on ${describe(resource, name)}: ${why}`,
    details: detailsOf(resource, name),
  });

export const expired = (message: string, metadata?: ListMeta): StatusError =>
  new StatusError({ code: 410, reason: 'Expired', message, metadata });

export const tooLarge = (why: string): StatusError =>
  new StatusError({ code: 413, message: `Request entity too large: ${why}` });

export const unsupportedMediaType = (accepted: readonly string[]): StatusError =>
  new StatusError({
    code: 415,
    message: `the body of the request was in an unknown format - accepted media types include: ${accepted.join(', ')}`,
  });

export const tooManyRequests = (message: string, retryAfterSeconds = 1): StatusError =>
  new StatusError({ code: 429, message, retryAfterSeconds });

export const internalError = (why: string, options?: ErrorOptions): StatusError =>
  new StatusError(
    {
      code: 500,
      message: `Internal error occurred: ${why}`,
      details: { causes: [{ message: why }] },
    },
    options,
  );

/** What Kubernetes answers where it has given an error no code, though the mistake is the client's. */
export const uncodedError = (message: string): StatusError => new StatusError({ code: 500, reason: '', message });

export const serviceUnavailable = (message: string, options?: ErrorOptions): StatusError =>
  new StatusError({ code: 503, message }, options);

export const timeout = (why: string, details: StatusDetails = {}): StatusError =>
  new StatusError({ code: 504, message: `Timeout: ${why}`, details });
