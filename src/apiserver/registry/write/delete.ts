import { conflict, notFound } from '../../machinery/errors/status.js';
import { jsonEqual } from '../../machinery/json.js';
import { FOREGROUND_FINALIZER, isCollectorFinalizer, ORPHAN_FINALIZER } from '../../machinery/meta/finalizers.js';
import { toTime } from '../../machinery/meta/scalars.js';
import type { DeleteOptions, ObjectMeta } from '../../machinery/meta/types.js';
import { storageVersionOf } from '../../machinery/scheme/scheme.js';
import { hubOf, inVersion } from '../items.js';
import type { Call, Deletion } from '../verbs.js';
import { LOST_RACE } from './rematches.js';
import { admissionRequest, type WritePath } from './write-path.js';

/** Removes the object or, if it has finalizers, marks it for those who own them. */
export const deleteObject = (path: WritePath, call: Call, options: DeleteOptions): Promise<Deletion> =>
  path.rematches.untilWon(call, () => attempt(path, call, options));

async function attempt(path: WritePath, call: Call, options: DeleteOptions): Promise<Deletion | typeof LOST_RACE> {
  const { kind, source, admission } = path;
  const before = await source.readLatest(call);
  if (before === undefined) throw notFound(kind, call.name);
  const old = hubOf(kind, before);
  checkPreconditions(call, options, old.metadata);

  const dryRun = Boolean(options.dryRun?.length);
  const { request, checks } = admissionRequest(path, call, { operation: 'DELETE', old, dryRun, options });
  await admission.mutate(request);
  await admission.validate(request);

  const finalizers = finalizersFor(options, old.metadata);
  const metadata = finalizers.length > 0 ? markedForDeletion(old.metadata, finalizers, path.now()) : undefined;
  if (jsonEqual(metadata, old.metadata)) return { kind: 'pending', item: before };
  const after = metadata && inVersion(storageVersionOf(kind), { ...old, metadata });
  const result = await source.commit(call, { before, after, checks, dryRun });
  if (result.kind === 'lost-race') return LOST_RACE;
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
  const others = finalizers.filter((finalizer) => !isCollectorFinalizer(finalizer));
  const including = (wanted: string) => (finalizers.includes(wanted) ? finalizers : [...others, wanted]);
  if (orphanDependents === true || propagationPolicy === 'Orphan') return including(ORPHAN_FINALIZER);
  return propagationPolicy === 'Foreground' ? including(FOREGROUND_FINALIZER) : others;
}

function markedForDeletion(metadata: ObjectMeta, finalizers: string[], now: Date): ObjectMeta {
  if (metadata.deletionTimestamp !== undefined) return { ...metadata, finalizers };
  const generation = (metadata.generation ?? 0) + 1;
  return { ...metadata, finalizers, generation, deletionTimestamp: toTime(now), deletionGracePeriodSeconds: 0 };
}
