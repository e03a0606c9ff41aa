import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isConflict } from '../../../../client/api-error.js';
import { listAt, stringAt } from '../../../../client/fields.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { jsonEqual } from '../../../../machinery/json.js';
import { FIELD_MANAGER, retrying, send, unlessNotFound } from '../../../move/calls.js';
import { objectsAt } from '../../../store-identity/dependents.js';
import { servedVersionsIn } from '../survey.js';
import type { Session } from '../session.js';
import { dependentsByResource, isPin, referencesOf, type Reference } from './dependents.js';
import { inParallel } from '../in-parallel.js';
import { keyOf, type Originals } from './originals.js';
import { withClaimsParked, withClaimsReturned } from './reference-managers.js';

/** The searches for dependents that may still find work, once a move out has settled. */
const MAX_LATE_SWEEPS = 5;
const FIRST_SWEEP_INTERVAL_MS = 1000;
/** For the repair of one dependent, which others go on writing. */
const REPAIR_PATIENCE_MS = 10_000;

/** The new UID for each old one. */
export type Successors = ReadonlyMap<string, string>;

export async function successorsOf(
  { client, group }: Session,
  { originals, definitions }: { originals: Originals; definitions: readonly unknown[] },
  copiedUntil: string,
): Promise<Successors> {
  const uids = new Map<string, string>();
  for (const crd of definitions) {
    const [plural, version] = [stringAt(crd, 'spec', 'names', 'plural'), servedVersionsIn(crd)[0]];
    if (version === undefined) continue;
    for await (const object of objectsAt(client, `/apis/${group}/${version}/${plural}`)) {
      const isCopy = stringAt(object, 'metadata', 'creationTimestamp') <= copiedUntil;
      if (isCopy) uids.set(keyOf(group, plural, object), stringAt(object, 'metadata', 'uid'));
    }
  }
  // For an owner that was deleted since the switch, any other UID will do. The collector saw the deletion under the
  // new one, and goes on believing in the old.
  return new Map((await originals.list()).map(({ key, uid }) => [uid, uids.get(key) ?? randomUUID()]));
}

/** With the new UIDs, and no pin. A controller may have added the new reference beside the old already. */
export function repaired(group: string, references: readonly Reference[], successors: Successors): Reference[] {
  const byUid = new Map<string, Reference>();
  for (const reference of references.filter((each) => !isPin(group, each))) {
    const uid = successors.get(stringAt(reference, 'uid')) ?? stringAt(reference, 'uid');
    byUid.set(uid, { ...byUid.get(uid), ...reference, uid });
  }
  return [...byUid.values()];
}

/**
 * Searches the cluster again and again, since a controller goes on writing old UIDs until its informer has listed anew.
 * It ends with a search that begins after `settleMs` and finds nothing. Gives the number of repairs.
 */
export async function repairReferences(
  session: Session,
  successors: Successors,
  { settleMs, report }: { settleMs: number; report: (objects: number) => void },
): Promise<number> {
  const settledAtMs = performance.now() + settleMs;
  let [repairs, lateSweeps] = [0, 0];
  for (let intervalMs = FIRST_SWEEP_INTERVAL_MS; ; intervalMs *= 2) {
    const isSettled = performance.now() >= settledAtMs;
    const unfinished = await sweep(session, successors, () => report(++repairs));
    if (isSettled && unfinished === undefined) return repairs;
    if (isSettled && ++lateSweeps === MAX_LATE_SWEEPS) throw new Error(unfinished);
    const untilSettledMs = settledAtMs - performance.now();
    await sleep(untilSettledMs > 0 ? Math.min(intervalMs, untilSettledMs) : lateSweeps * FIRST_SWEEP_INTERVAL_MS);
  }
}

/** Gives the reason for another sweep, if there is one. */
async function sweep(session: Session, successors: Successors, onRepair: () => void): Promise<string | undefined> {
  const last: { found?: string; failure?: string } = {};
  try {
    for await (const dependents of dependentsByResource(session)) {
      await inParallel(dependents, async ({ title, path, references, isHalfRepaired }) => {
        if (!isHalfRepaired && jsonEqual(repaired(session.group, references, successors), references)) return;
        last.found = `something goes on writing old UIDs, last in ${title}; restart its controller`;
        const repair = () => repairDependent(session, path, successors).catch(unlessNotFound);
        await retrying(repair, { forMs: REPAIR_PATIENCE_MS, isPassing: isConflict }).then(
          onRepair,
          (error: unknown) => {
            last.failure = `cannot repair the owner references of ${title}: ${messageOf(error)}`;
          },
        );
      });
    }
  } catch (error) {
    return messageOf(error);
  }
  return last.failure ?? last.found;
}

async function repairDependent(session: Session, path: string, successors: Successors): Promise<void> {
  const managersOf = (object: unknown) => listAt(object, 'metadata', 'managedFields');
  async function change(object: unknown, fields: object): Promise<unknown> {
    const body = { metadata: { resourceVersion: stringAt(object, 'metadata', 'resourceVersion'), ...fields } };
    return send(session, { method: 'PATCH', path, query: { fieldManager: FIELD_MANAGER }, body });
  }
  const found = await send(session, { method: 'GET', path });
  const changed = await change(found, {
    ownerReferences: repaired(session.group, referencesOf(found), successors),
    managedFields: withClaimsParked(managersOf(found), successors),
  });
  const managedFields = withClaimsReturned(managersOf(changed));
  // An empty list would keep the managers that there are.
  if (!jsonEqual(managedFields, managersOf(changed)))
    await change(changed, { managedFields: managedFields.length > 0 ? managedFields : [{}] });
}
