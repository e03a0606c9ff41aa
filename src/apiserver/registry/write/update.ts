import { parseStored, parsingStored, toJsonBytes } from '../../../machinery/codec/json-text.js';
import { fieldError, invalid } from '../../../machinery/errors/field-errors.js';
import { conflict, notFound } from '../../../machinery/errors/status.js';
import { jsonEqual } from '../../../machinery/json.js';
import { serverSideApply } from '../../../machinery/managed-fields/apply.js';
import type { FieldWrite } from '../../../machinery/managed-fields/field-write.js';
import type { ObjectMeta, VersionedObject } from '../../../machinery/meta/types.js';
import { storageVersionOf } from '../../../machinery/scheme/kind.js';
import { atOnce, inTurns, type Steps } from '../../../machinery/steps.js';
import { inVersion, type Item } from '../item.js';
import type { Call, Edit, WriteOptions, Written } from '../verbs.js';
import { CONFLICT, modifiedMeanwhile, retryOnConflict } from './conflicts.js';
import { isFreeToGo } from './deletion-mark.js';
import { blameEarlierTypes } from './earlier-types.js';
import { matchToUrl } from './system-fields.js';
import {
  admit,
  type Current,
  fieldWrite,
  otherVersionsOf,
  refusingUnconvertible,
  type WritePath,
} from './write-path.js';

type Attempt = Promise<Written | typeof CONFLICT>;

export async function updateObject(path: WritePath, call: Call, edit: Edit, options: WriteOptions): Promise<Written> {
  if (edit.kind === 'replace') matchToUrl(call, edit.object.metadata);
  return refusingUnconvertible(call, () =>
    retryOnConflict(path.retryLocks, call, () => attempt(path, call, edit, options)),
  ).catch((error: unknown) => blameEarlierTypes(path, call, error));
}

async function attempt(path: WritePath, call: Call, edit: Edit, options: WriteOptions): Attempt {
  const before = await path.source.readLatest(call);
  if (before === undefined) return attemptCreate(path, call, edit, options);
  const { hub, live, storedMetadata } = await inTurns(decoded(call, edit, before), call.share);

  const [write, editing] = [fieldWrite(path, call, options), (each: FieldWrite) => edited(call, each, edit, live)];
  const otherVersions = otherVersionsOf(path, call, before);
  const object = await (otherVersions?.managing(write, (each) => atOnce(editing(each))) ??
    inTurns(editing(write), call.share));
  matchToUrl(call, object.metadata);
  checkResourceVersion(call, object.metadata, live.metadata);
  const { after, checks } = await admit(path, call, {
    object,
    current: { hub, live, item: before },
    options,
    isApplied: edit.kind === 'apply',
  });

  await call.share?.turn();
  const isSame = changesNothing(after, before, storedMetadata);
  // A storage migration consists of such writes.
  if (isSame && !before.isOutdated) return { item: before, created: false };
  const isLastStep = isFreeToGo(after.metadata);
  const result = await path.source.commit(call, {
    before,
    after: isLastStep ? undefined : isSame ? parseStored(before.bytes) : after,
    checks,
    dryRun: options.dryRun,
  });
  if (result.kind === 'conflict') return CONFLICT;
  // The state without finalizers is never stored, so watchers see only the deletion. The writer is shown it.
  return { item: isLastStep ? { bytes: toJsonBytes(after) } : result.item, created: false };
}

type Decoded = Omit<Current, 'item'> & { readonly storedMetadata: ObjectMeta };

function* decoded({ codec }: Call, edit: Edit, { bytes }: Item): Steps<Decoded> {
  const storage = storageVersionOf(codec.kind);
  const stored = yield* parsingStored(bytes);
  yield;
  const hub = storage.toHub(stored);
  yield;
  // The way through the hub drops the fields that the types no longer have. A patch does that itself, where it reaches.
  const isAsStored = codec.version === storage && (edit.kind === 'patch' || codec.kind.crd !== undefined);
  const live = isAsStored ? stored : inVersion(codec.version, hub);
  return { hub, live, storedMetadata: stored.metadata };
}

async function attemptCreate(path: WritePath, call: Call, edit: Edit, options: WriteOptions): Attempt {
  if (edit.kind !== 'apply' || call.subresource !== '') throw notFound(path.kind, call.name);
  const object = await inTurns(serverSideApply(fieldWrite(path, call, options), undefined, edit), call.share);
  const { uid } = object.metadata;
  if (uid) {
    throw conflict(
      path.kind,
      call.name,
      `uid mismatch: the provided object specified uid ${uid}, and no existing object was found`,
    );
  }
  matchToUrl(call, object.metadata);
  await edit.authorizeCreate();
  const { after, checks } = await admit(path, call, { object, current: undefined, options, isApplied: true });
  const result = await path.source.commit(call, { before: undefined, after, checks, dryRun: options.dryRun });
  return result.kind === 'conflict' ? CONFLICT : { item: result.item, created: true };
}

function* edited(call: Call, write: FieldWrite, edit: Edit, live: VersionedObject): Steps<VersionedObject> {
  const { version } = call.codec;
  if (edit.kind === 'apply') return yield* serverSideApply(write, live, edit);
  if (edit.kind === 'patch') return edit.patch(live);
  checkUid(call, edit.object.metadata, live.metadata);
  return version.copy(edit.object);
}

export function checkUid({ codec, name }: Call, { uid }: ObjectMeta, live: ObjectMeta): void {
  if (!uid || uid === live.uid) return;
  const why = `Precondition failed: UID in precondition: ${uid}, UID in object meta: ${live.uid ?? ''}`;
  throw conflict(codec.kind, name, why);
}

function checkResourceVersion(call: Call, { resourceVersion = '' }: ObjectMeta, live: ObjectMeta): void {
  if (resourceVersion === live.resourceVersion) return;
  if (Number(resourceVersion) !== 0) throw modifiedMeanwhile(call);
  if (call.codec.kind.allowsUnconditionalUpdate) return;
  // Kubernetes names the resource here, where every other 422 names the kind.
  const { group, plural } = call.codec.kind;
  throw invalid({ group, name: plural }, call.name, [
    fieldError.invalid('metadata.resourceVersion', 0, 'must be specified for an update'),
  ]);
}

/** Most changes show in the metadata, if only in the generation, and then the object need not be parsed again. */
export const changesNothing = (after: VersionedObject, before: Item, stored: ObjectMeta): boolean =>
  jsonEqual({ ...after.metadata, managedFields: undefined }, { ...stored, managedFields: undefined }) &&
  jsonEqual(timeless(after), timeless(parseStored(before.bytes)));

/** A write that defaults or a strategy undo leaves only a manager's time changed, and with it the entries' order. */
function timeless(object: VersionedObject): unknown {
  const entries = object.metadata.managedFields?.map((entry) => JSON.stringify({ ...entry, time: undefined }));
  return { ...object, metadata: { ...object.metadata, managedFields: entries?.sort() } };
}
