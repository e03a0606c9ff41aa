import { parseStored } from '../../../machinery/codec/json-text.js';
import { fieldError, refuseInvalidOptions } from '../../../machinery/errors/field-errors.js';
import { conflict, hasReason, notFound } from '../../../machinery/errors/status.js';
import { jsonEqual } from '../../../machinery/json.js';
import {
  FOREGROUND_FINALIZER,
  isGarbageCollectorFinalizer,
  ORPHAN_FINALIZER,
} from '../../../machinery/meta/metadata.js';
import type { DeleteOptions, HubObject, ObjectMeta } from '../../../machinery/meta/types.js';
import { storageVersionOf } from '../../../machinery/scheme/kind.js';
import { inBatches } from '../in-batches.js';
import { hubOf, inVersion, type Item } from '../item.js';
import type { Call, Deletion, Page } from '../verbs.js';
import type { Hooks } from '../versions/other-versions.js';
import { CONFLICT, retryOnConflict } from './conflicts.js';
import { isFreeToGo, markedForDeletion } from './deletion-mark.js';
import { blameEarlierTypes } from './earlier-types.js';
import { LARGE_WRITE_BYTES } from './write-memory.js';
import { admissionRequest, otherVersionsOf, type WritePath } from './write-path.js';

/** Some 68 years, which keeps a deletionTimestamp a time that every client can read. */
const MAX_GRACE_SECONDS = 2 ** 31 - 1;

/** Removes the object or, if it has finalizers or a grace period, marks it for those who must act first. */
export async function deleteObject(path: WritePath, call: Call, options: DeleteOptions): Promise<Deletion> {
  const bytes = (await path.source.sizeOf?.(call)) ?? 0;
  // An object that is only marked is the reply.
  if (bytes >= LARGE_WRITE_BYTES) await call.share?.reserve(bytes);
  return path.memory
    .forWork(bytes, call, () => retryOnConflict(path.retryLocks, call, () => attempt(path, call, options)))
    .catch((error: unknown) => blameEarlierTypes(path, call, error));
}

async function attempt(path: WritePath, call: Call, options: DeleteOptions): Promise<Deletion | typeof CONFLICT> {
  const { kind, source, admission } = path;
  const before = await source.readLatest(call);
  if (before === undefined) throw notFound(kind, call.name);
  await call.share?.turn();
  const old = hubOf(kind, before);
  checkPreconditions(call, options, old.metadata);

  const dryRun = Boolean(options.dryRun?.length);
  const otherVersions = otherVersionsOf(path, call, before);
  const { request, checks, refusals } = admissionRequest(path, call, {
    operation: 'DELETE',
    old,
    dryRun,
    options,
    otherVersions,
  });
  await admission.mutate(request);
  refusals.throwIfAny();
  await admission.validate(request);
  refusals.throwIfAny();

  const finalizers = finalizersFor(options, old.metadata);
  const strategy = otherVersions?.hooksOf(path.strategy) ?? path.strategy;
  const marked = markedForDeletion(old.metadata, await graceFor(strategy, options, old), path.now());
  const metadata = { ...marked, finalizers: finalizers.length > 0 ? finalizers : undefined };
  const after = isFreeToGo(metadata) ? undefined : inVersion(storageVersionOf(kind), { ...old, metadata });
  if (jsonEqual(after?.metadata, old.metadata)) return { kind: 'pending', item: before };
  const result = await source.commit(call, { before, after, checks, dryRun });
  if (result.kind === 'conflict') return CONFLICT;
  return after ? { kind: 'pending', item: result.item } : { kind: 'gone', uid: old.metadata.uid };
}

const PRECONDITIONS = [
  { field: 'uid', label: 'UID', meaning: 'deleted and then recreated' },
  { field: 'resourceVersion', label: 'ResourceVersion', meaning: 'modified' },
] as const;

function checkPreconditions({ codec, name }: Call, { preconditions = {} }: DeleteOptions, metadata: ObjectMeta): void {
  for (const { field, label, meaning } of PRECONDITIONS) {
    const wanted = preconditions[field];
    if (wanted === undefined || wanted === metadata[field]) continue;
    // Kubernetes names the kind here, where every other 409 names the resource.
    throw conflict(
      { group: codec.kind.group, plural: codec.kind.name },
      name,
      `the ${label} in the precondition (${wanted}) does not match the ${label} in record (${metadata[field] ?? ''}). ` +
        `The object might have been ${meaning}`,
    );
  }
}

/** The propagation policy reaches the garbage collector as a finalizer. With no policy, an earlier choice stands. */
function finalizersFor(
  { propagationPolicy, orphanDependents }: DeleteOptions,
  { finalizers = [] }: ObjectMeta,
): string[] {
  if (propagationPolicy === undefined && orphanDependents === undefined) return finalizers;
  const others = finalizers.filter((finalizer) => !isGarbageCollectorFinalizer(finalizer));
  const including = (wanted: string) => (finalizers.includes(wanted) ? finalizers : [...others, wanted]);
  if (orphanDependents === true || propagationPolicy === 'Orphan') return including(ORPHAN_FINALIZER);
  return propagationPolicy === 'Foreground' ? including(FOREGROUND_FINALIZER) : others;
}

/** The strategy says whether the object gets a grace period, and the request may then say how long. */
async function graceFor(
  strategy: Hooks,
  { gracePeriodSeconds: asked }: DeleteOptions,
  old: HubObject,
): Promise<number> {
  const { deletionTimestamp, deletionGracePeriodSeconds = 0 } = old.metadata;
  const usual = deletionTimestamp ? deletionGracePeriodSeconds : ((await strategy.gracePeriodSeconds?.(old)) ?? 0);
  if (usual <= 0) return 0;
  if (asked === undefined) return Math.min(Math.ceil(usual), MAX_GRACE_SECONDS);
  if (asked > MAX_GRACE_SECONDS) {
    const why = `must be at most ${MAX_GRACE_SECONDS}`;
    refuseInvalidOptions('DeleteOptions', [fieldError.invalid('gracePeriodSeconds', asked, why)]);
  }
  // As for a pod, a negative period is the shortest that is not a forced deletion.
  return asked < 0 ? 1 : asked;
}

/** Deletes each object of the page as a request of its own would, and stops at the first refusal. */
export async function deleteCollection<Part extends Omit<Page, 'metadata'>>(
  path: WritePath,
  call: Call,
  page: Part,
  options: DeleteOptions,
): Promise<Part> {
  async function deleteItem({ bytes }: Item): Promise<void> {
    try {
      await deleteObject(path, { ...call, name: parseStored(bytes).metadata.name ?? '' }, options);
    } catch (error) {
      if (!hasReason(error, 'NotFound')) throw error;
    }
  }

  // Protobuf goes over the parts twice, and the second time must not delete a new holder of a name.
  let deletedItems = 0;
  async function deleting<Each extends Omit<Page, 'metadata'>>(part: Each, start: number): Promise<Each> {
    const end = start + part.items.length;
    await inBatches(part.items.slice(Math.max(0, deletedItems - start)), deleteItem);
    deletedItems = Math.max(deletedItems, end);
    return { ...part, more: part.more && following(part.more, end) };
  }
  const following = (more: NonNullable<Page['more']>, start: number) => async () => deleting(await more(), start);
  return deleting(page, 0);
}
