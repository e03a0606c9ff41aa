import { ApiError, hasCode, isConflict } from '../../../../client/api-error.js';
import { listAt, stringAt } from '../../../../client/fields.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { retrying, send } from '../../../move/calls.js';
import { doomedKeyOf } from '../../../move/in/compare.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { objectsAt } from '../../../store-identity/dependents.js';
import { isOutage } from '../channel.js';
import { nameOf, type Session } from '../session.js';

/** The deletions that a move has in flight, so that they share etcd's syncs. */
const DELETIONS_IN_FLIGHT = 32;
/** For one deletion, while the cluster fails. */
const DELETION_PATIENCE_MS = 30_000;

/**
 * Deletes the old copies of one kind, each on the condition that it is still as it was compared. Gives the number of
 * those that were not.
 */
export async function emptyEtcd(
  session: Session,
  plural: string,
  comparedThrough: number,
  onDeleted: () => void,
): Promise<number> {
  const objects = objectsAt(session.client, `/apis/${session.group}/${SPARE_VERSION}/${plural}`);
  let left = 0;
  async function work(): Promise<void> {
    // A failure ends the list, and with it the other workers.
    for await (const object of objects) {
      const isCompared =
        Number(stringAt(object, 'metadata', 'resourceVersion')) <= comparedThrough ||
        stringAt(object, 'metadata', 'annotations', doomedKeyOf(session.group)) !== '';
      if (isCompared && (await deleteCopy(session, plural, object))) onDeleted();
      else left++;
    }
  }
  const outcomes = await Promise.allSettled(Array.from({ length: DELETIONS_IN_FLIGHT }, work));
  const failure = outcomes.find((outcome) => outcome.status === 'rejected');
  if (failure === undefined) return left;
  // The list has outlasted etcd's history.
  if (hasCode(failure.reason, 410)) return emptyEtcd(session, plural, comparedThrough, onDeleted);
  throw failure.reason;
}

/** False if the object has changed. Its finalizers belong to the one on the server now. */
async function deleteCopy(session: Session, plural: string, object: unknown): Promise<boolean> {
  const { group } = session;
  const namespace = stringAt(object, 'metadata', 'namespace');
  const scope = namespace && `/namespaces/${namespace}`;
  const path = `/apis/${group}/${SPARE_VERSION}${scope}/${plural}/${nameOf(object)}`;
  const call = (method: 'PATCH' | 'DELETE', body: object) =>
    retrying(() => send(session, { method, path, body }), { forMs: DELETION_PATIENCE_MS, isPassing: isOutage });
  let resourceVersion = stringAt(object, 'metadata', 'resourceVersion');
  try {
    if (listAt(object, 'metadata', 'finalizers').length > 0) {
      const metadata = { resourceVersion, finalizers: null, annotations: { [doomedKeyOf(group)]: 'true' } };
      resourceVersion = stringAt(await call('PATCH', { metadata }), 'metadata', 'resourceVersion');
    }
    await call('DELETE', { preconditions: { resourceVersion } });
    return true;
  } catch (error) {
    if (isConflict(error)) return false;
    const missing = error instanceof ApiError && error.code === 404 ? error.details.kind : undefined;
    if (missing === plural) return true;
    const cure = missing === 'namespaces' ? `; create the namespace ${namespace} for a moment` : '';
    const title = [namespace, nameOf(object)].filter(Boolean).join('/');
    throw new Error(`cannot delete the old copy of ${plural} ${title}: ${messageOf(error)}${cure}`, { cause: error });
  }
}
