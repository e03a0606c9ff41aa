import { parseStored, toJsonBytes } from '../../machinery/codec/stored-json.js';
import { fieldError, invalid } from '../../machinery/errors/field-errors.js';
import { conflict, notFound } from '../../machinery/errors/status.js';
import { jsonEqual } from '../../machinery/json.js';
import type { ObjectMeta, VersionedObject } from '../../machinery/meta/types.js';
import { hubOf, inVersion } from '../items.js';
import type { Call, Edit, WriteOptions, Written } from '../verbs.js';
import { LOST_RACE, modifiedMeanwhile } from './rematches.js';
import { placeAtUrl } from './system-fields.js';
import { admit, refusingUnconvertible, type WritePath } from './write-path.js';

export async function updateObject(path: WritePath, call: Call, edit: Edit, options: WriteOptions): Promise<Written> {
  if (edit.kind === 'replace') placeAtUrl(call, edit.object.metadata);
  return refusingUnconvertible(call, () => path.rematches.untilWon(call, () => attempt(path, call, edit, options)));
}

async function attempt(
  path: WritePath,
  call: Call,
  edit: Edit,
  options: WriteOptions,
): Promise<Written | typeof LOST_RACE> {
  const before = await path.source.readLatest(call);
  if (before === undefined) throw notFound(path.kind, call.name);
  const hub = hubOf(path.kind, before);
  const live = inVersion(call.codec.version, hub);

  const object = edited(call, edit, live);
  placeAtUrl(call, object.metadata);
  checkResourceVersion(call, object.metadata, live.metadata);
  const after = await admit(path, call, { object, current: { hub, live }, options });

  if (jsonEqual(after, parseStored(before.bytes))) return { item: before, created: false };
  const isLastStep = releasesLastFinalizer(after.metadata);
  const result = await path.source.commit(call, {
    before,
    after: isLastStep ? undefined : after,
    dryRun: options.dryRun,
  });
  if (result.kind === 'lost-race') return LOST_RACE;
  // The state without finalizers is never stored, so watchers see only the deletion. The writer is shown it.
  return { item: isLastStep ? { bytes: toJsonBytes(after) } : result.item, created: false };
}

function edited(call: Call, edit: Edit, live: VersionedObject): VersionedObject {
  const { kind, version } = call.codec;
  if (edit.kind === 'patch') return edit.patch(version.copy(live));
  const { uid } = edit.object.metadata;
  if (uid && uid !== live.metadata.uid) {
    const why = `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${live.metadata.uid ?? ''}`;
    throw conflict(kind, call.name, why);
  }
  return version.copy(edit.object);
}

function checkResourceVersion(call: Call, { resourceVersion = '' }: ObjectMeta, live: ObjectMeta): void {
  if (resourceVersion === live.resourceVersion) return;
  if (Number(resourceVersion) !== 0) throw modifiedMeanwhile(call);
  // Kubernetes names the resource here, where every other 422 names the kind.
  const { group, plural } = call.codec.kind;
  throw invalid({ group, name: plural }, call.name, [
    fieldError.invalid('metadata.resourceVersion', 0, 'must be specified for an update'),
  ]);
}

const releasesLastFinalizer = ({ deletionTimestamp, deletionGracePeriodSeconds = 0, finalizers = [] }: ObjectMeta) =>
  deletionTimestamp !== undefined && deletionGracePeriodSeconds === 0 && finalizers.length === 0;
