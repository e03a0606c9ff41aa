import { stringAt } from '../../../../client/fields.js';
import { isRecord, valueAt, withValueAt } from '../../../../machinery/json.js';
import { FIELD_MANAGER } from '../../../move/calls.js';

// Whoever changes an owner's UID becomes the manager of that reference, and an apply that leaves it out would no longer
// remove it. So the write that changes it parks each manager's claim under a UID that no reference has, and a second
// write, to managedFields alone, gives the claim back. A parked claim shows the next search that this is still to do.

const REFERENCES = ['fieldsV1', 'f:metadata', 'f:ownerReferences'];
const CLAIM = /^k:\{"uid":"([^"]*)"\}$/;
const PARKED = 'crd-move.';

/** `successors` has the new UID for each old one. */
export const withClaimsParked = (entries: readonly unknown[], successors: ReadonlyMap<string, string>): unknown[] =>
  renameClaims(entries, (uid) => (successors.has(uid) ? `${PARKED}${successors.get(uid)}` : uid));

/** As if the move had never written. */
export const withClaimsReturned = (entries: readonly unknown[]): unknown[] =>
  renameClaims(
    entries.filter((entry) => stringAt(entry, 'manager') !== FIELD_MANAGER),
    (uid) => (uid.startsWith(PARKED) ? uid.slice(PARKED.length) : uid),
  );

export const hasParkedClaims = (entries: readonly unknown[]): boolean =>
  entries.some((entry) => claimsIn(entry).some(([key]) => CLAIM.exec(key)?.[1]?.startsWith(PARKED)));

function claimsIn(entry: unknown): [string, unknown][] {
  const claims = valueAt(entry, REFERENCES);
  return isRecord(claims) ? Object.entries(claims) : [];
}

const renameClaims = (entries: readonly unknown[], rename: (uid: string) => string): unknown[] =>
  entries.map((entry) => {
    const claims = claimsIn(entry).map(
      ([key, fields]) => [key.replace(CLAIM, (_, uid: string) => `k:{"uid":"${rename(uid)}"}`), fields] as const,
    );
    return isRecord(entry) && claims.length > 0 ? withValueAt(entry, REFERENCES, Object.fromEntries(claims)) : entry;
  });
