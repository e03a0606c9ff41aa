import { isConflict } from '../../client/api-error.js';
import { listAt, stringAt } from '../../client/fields.js';
import { valueAt } from '../../machinery/json.js';
import { CRDS_PATH } from '../cluster/installed-crds.js';
import { FIELD_MANAGER, find, retrying, send, type Caller } from './calls.js';
import { moveNameOf } from './move.js';

/**
 * A version that a CRD has while its group moves. kube-apiserver goes on serving it when the real ones point at the
 * server, so it is the way to etcd. Its name sorts after every other, so no client prefers it.
 */
export const SPARE_VERSION = 'zz-etcd';

/** For a change to a CRD, which kube-apiserver's own controllers write too. */
const CONFLICT_PATIENCE_MS = 10_000;

/** It prunes nothing and validates nothing, and status is a field like any other. */
const SPARE = {
  name: SPARE_VERSION,
  served: true,
  storage: false,
  schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
};

const isSpare = (version: unknown): boolean => stringAt(version, 'name') === SPARE_VERSION;

export const hasSpare = (crd: unknown): boolean => listAt(crd, 'spec', 'versions').some(isSpare);

const savedConversionKey = (crd: unknown): string => `${moveNameOf(stringAt(crd, 'spec', 'group'))}/conversion`;

/**
 * A conversion webhook does not know the spare version, so conversion is off while that exists: call this only while
 * the real versions point at the server. Like any change to the spec, it ends the CRD's watches.
 */
export const addSpare = (caller: Caller, name: string, { dryRun = false } = {}): Promise<void> =>
  changeCrd(caller, name, dryRun, (crd) => {
    const conversion = valueAt(crd, ['spec', 'conversion']);
    const hasWebhook = stringAt(conversion, 'strategy') === 'Webhook';
    if (hasSpare(crd) && !hasWebhook) return undefined;
    const versions = [...listAt(crd, 'spec', 'versions').filter((version) => !isSpare(version)), SPARE];
    if (!hasWebhook) return { spec: { versions } };
    return {
      metadata: { annotations: { [savedConversionKey(crd)]: JSON.stringify(conversion) } },
      spec: { versions, conversion: { strategy: 'None', webhook: null } },
    };
  });

/** Leaves the CRD as it was before `addSpare`. */
export async function removeSpare(caller: Caller, name: string): Promise<void> {
  await changeCrd(caller, name, false, (crd) => {
    const saved = stringAt(crd, 'metadata', 'annotations', savedConversionKey(crd));
    if (!hasSpare(crd) && !saved) return undefined;
    const versions = listAt(crd, 'spec', 'versions').filter((version) => !isSpare(version));
    if (!saved) return { spec: { versions } };
    // Whoever has applied the CRD since then knows its webhook better.
    const isOff = stringAt(crd, 'spec', 'conversion', 'strategy') === 'None';
    const conversion: unknown = isOff ? JSON.parse(saved) : undefined;
    return { metadata: { annotations: { [savedConversionKey(crd)]: null } }, spec: { versions, conversion } };
  });
  // As the owner of the versions, the move would stand in the way of the next server-side apply.
  await changeCrd(caller, name, false, (crd) => {
    const entries = listAt(crd, 'metadata', 'managedFields');
    const others = entries.filter((entry) => stringAt(entry, 'manager') !== FIELD_MANAGER);
    return others.length < entries.length ? { metadata: { managedFields: others } } : undefined;
  });
}

type PatchOf = (crd: unknown) => { metadata?: object; spec?: object } | undefined;

/** A CRD that does not exist is left at that. */
export function changeCrd(caller: Caller, name: string, dryRun: boolean, patchOf: PatchOf): Promise<void> {
  const path = `${CRDS_PATH}/${name}`;
  const query = { fieldManager: FIELD_MANAGER, ...(dryRun && { dryRun: 'All' }) };
  async function attempt(): Promise<void> {
    const crd = await find(caller, path);
    const patch = crd === undefined ? undefined : patchOf(crd);
    if (patch === undefined) return;
    const metadata = { ...patch.metadata, resourceVersion: stringAt(crd, 'metadata', 'resourceVersion') };
    await send(caller, { method: 'PATCH', path, query, body: { ...patch, metadata } });
  }
  return retrying(attempt, { forMs: CONFLICT_PATIENCE_MS, signal: caller.signal, isPassing: isConflict });
}
