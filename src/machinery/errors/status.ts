import type { ListMeta, Status, StatusCause, StatusDetails } from '../meta/types.js';

/** Names a resource in errors. A `Kind` is one. */
export interface GroupResource {
  readonly group: string;
  readonly plural: string;
}

interface Failure {
  readonly code: number;
  readonly reason: string;
  readonly message: string;
  readonly details?: StatusDetails;
  readonly metadata?: ListMeta;
}

/** A failure that the caller is told about, as a Kubernetes Status. Any other error is a bug, and a 500. */
export class StatusError extends Error {
  override readonly name = 'StatusError';
  readonly code: number;
  readonly status: Status;

  constructor({ code, reason, message, details, metadata = {} }: Failure, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.status = { kind: 'Status', apiVersion: 'v1', metadata, status: 'Failure', message, reason, details, code };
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

export const badRequest = (message: string): StatusError =>
  new StatusError({ code: 400, reason: 'BadRequest', message });

export const unauthorized = (): StatusError =>
  new StatusError({ code: 401, reason: 'Unauthorized', message: 'Unauthorized' });

/** An empty `name` stands for the collection, and an empty `plural` for a path that is no resource. */
export function forbidden(resource: GroupResource, name: string, why: string, causes?: StatusCause[]): StatusError {
  const subject = name ? describe(resource, name) : qualifiedName(resource);
  const message = subject ? `${subject} is forbidden: ${why}` : `forbidden: ${why}`;
  return new StatusError({
    code: 403,
    reason: 'Forbidden',
    message,
    details: { ...detailsOf(resource, name), causes },
  });
}

export const notFound = (resource: GroupResource, name: string): StatusError =>
  new StatusError({
    code: 404,
    reason: 'NotFound',
    message: `${describe(resource, name)} not found`,
    details: detailsOf(resource, name),
  });

export const pathNotFound = (): StatusError =>
  new StatusError({
    code: 404,
    reason: 'NotFound',
    message: 'the server could not find the requested resource',
    details: {},
  });

export const methodNotAllowed = (): StatusError =>
  new StatusError({
    code: 405,
    reason: 'MethodNotAllowed',
    message: 'the server does not allow this method on the requested resource',
    details: {},
  });

export const notAcceptable = (offered: readonly string[]): StatusError =>
  new StatusError({
    code: 406,
    reason: 'NotAcceptable',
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
    reason: 'Conflict',
    message: `Operation cannot be fulfilled on ${describe(resource, name)}: ${why}`,
    details: detailsOf(resource, name),
  });

export const expired = (message: string, metadata?: ListMeta): StatusError =>
  new StatusError({ code: 410, reason: 'Expired', message, metadata });

export const tooLarge = (why: string): StatusError =>
  new StatusError({ code: 413, reason: 'RequestEntityTooLarge', message: `Request entity too large: ${why}` });

export const unsupportedMediaType = (accepted: readonly string[]): StatusError =>
  new StatusError({
    code: 415,
    reason: 'UnsupportedMediaType',
    message: `the body of the request was in an unknown format - accepted media types include: ${accepted.join(', ')}`,
  });

export const tooManyRequests = (message: string, retryAfterSeconds = 1): StatusError =>
  new StatusError({ code: 429, reason: 'TooManyRequests', message, details: { retryAfterSeconds } });

export const internalError = (why: string, options?: ErrorOptions): StatusError =>
  new StatusError(
    {
      code: 500,
      reason: 'InternalError',
      message: `Internal error occurred: ${why}`,
      details: { causes: [{ message: why }] },
    },
    options,
  );

export const serviceUnavailable = (message: string, options?: ErrorOptions): StatusError =>
  new StatusError({ code: 503, reason: 'ServiceUnavailable', message }, options);

export const timeout = (why: string, details: StatusDetails = {}): StatusError =>
  new StatusError({ code: 504, reason: 'Timeout', message: `Timeout: ${why}`, details });
