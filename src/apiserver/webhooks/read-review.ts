import { stringAt } from '../../client/fields.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { badRequest } from '../../machinery/errors/status.js';

/** kube-apiserver's flags default to `v1beta1`, and its configuration files to `v1`. */
const VERSIONS = ['v1', 'v1beta1'];

/** Gives what `read` finds, and the type in which to answer. Throws 400. */
export function readReview<T>(body: unknown, group: string, kind: string, read: (version: string) => T) {
  try {
    const apiVersion = stringAt(body, 'apiVersion');
    const version = VERSIONS.find((each) => apiVersion === `${group}/${each}`);
    if (version === undefined || stringAt(body, 'kind') !== kind) {
      throw new Error(`its kind must be ${kind}, in ${group}/${VERSIONS.join(' or ')}`);
    }
    return { envelope: { apiVersion, kind }, question: read(version) };
  } catch (error) {
    throw badRequest(`cannot read the review: ${messageOf(error)}`);
  }
}
