import { booleanAt, listAt, stringAt } from '../../../../client/fields.js';
import { isRecord, jsonEqual, valueAt, withValueAt } from '../../../../machinery/json.js';
import { CRDS_PATH } from '../../../cluster/installed-crds.js';
import { nameOf } from '../../../cluster/objects.js';
import { send } from '../../../move/calls.js';
import { addSpare, changeCrd, hasSpare, removeSpare } from '../../../move/spare-version.js';
import { type Session } from '../session.js';

// In this file `ours` is a CRD of the server's, and `theirs` is the cluster's of the same name.

/** Stands in for a version's schema while the copies are written. */
const OPEN_SCHEMA = {
  openAPIV3Schema: {
    description: 'The schema of this version returns when "crd move-out" has finished.',
    type: 'object',
    'x-kubernetes-preserve-unknown-fields': true,
  },
};

const versionsIn = (crd: unknown) => listAt(crd, 'spec', 'versions').filter(isRecord);

/** The versions in which an object need not have the shape that it is stored in. */
function otherShapes(ours: unknown): unknown[] {
  const stored = valueAt(
    versionsIn(ours).find((version) => booleanAt(version, 'storage')),
    ['schema'],
  );
  return versionsIn(ours)
    .filter(({ schema }) => !jsonEqual(schema, stored))
    .map(({ name }) => name);
}

/** Whether `alterCrd` leaves the CRD unfit to serve its own versions. */
export const convertsObjects = (ours: unknown): boolean =>
  stringAt(ours, 'spec', 'conversion', 'strategy') === 'Webhook' || otherShapes(ours).length > 0;

export function createCrd(session: Session, ours: unknown, { dryRun = false } = {}): Promise<unknown> {
  const body = isRecord(ours) ? ours : {};
  return send(session, { method: 'POST', path: CRDS_PATH, body, query: dryRun ? { dryRun: 'All' } : {} });
}

/**
 * kube-apiserver reads each write in the version of every field manager, and drops them all if it does not fit one. With
 * conversion off a copy is in the stored shape only, so the other versions take any shape meanwhile.
 */
export async function alterCrd(session: Session, ours: unknown): Promise<void> {
  const names = otherShapes(ours);
  await setVersions(session, ours, (theirs) =>
    versionsIn(theirs).map((version) =>
      names.includes(version.name) ? { ...version, schema: OPEN_SCHEMA, selectableFields: undefined } : version,
    ),
  );
  await addSpare(session, nameOf(ours));
}

export async function restoreCrd(session: Session, ours: unknown): Promise<void> {
  await setVersions(session, ours, (theirs) => restoredVersions(theirs, ours));
  await removeSpare(session, nameOf(ours));
}

/** `theirs` without what an earlier attempt has altered, but for the spare version. */
export function asRestored(theirs: object, ours: unknown): object {
  const conversion = valueAt(hasSpare(theirs) ? ours : theirs, ['spec', 'conversion']);
  const converting = withValueAt(theirs, ['spec', 'conversion'], conversion);
  return withValueAt(converting, ['spec', 'versions'], restoredVersions(theirs, ours));
}

/** From the server's CRD, since a schema can be too large to save in an annotation. */
const restoredVersions = (theirs: unknown, ours: unknown): unknown[] =>
  versionsIn(theirs).map((version) => {
    const { schema, selectableFields } = versionsIn(ours).find(({ name }) => name === version.name) ?? version;
    return jsonEqual(version.schema, OPEN_SCHEMA) ? { ...version, schema, selectableFields } : version;
  });

const setVersions = (session: Session, ours: unknown, versionsFor: (theirs: unknown) => unknown[]): Promise<void> =>
  changeCrd(session, nameOf(ours), false, (theirs) => {
    const versions = versionsFor(theirs);
    return jsonEqual(versions, versionsIn(theirs)) ? undefined : { spec: { versions } };
  });
