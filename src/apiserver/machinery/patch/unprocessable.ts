import { StatusError } from '../errors/status.js';

/** A patch that is well formed but does not fit the object. Kubernetes says only the part before the colon. */
export const unprocessable = (why: string): StatusError =>
  new StatusError({
    code: 422,
    reason: 'Invalid',
    message: `the server rejected our request due to an error in our request: ${why}`,
    details: {},
  });
