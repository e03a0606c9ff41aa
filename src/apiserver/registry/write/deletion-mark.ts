import { toTime } from '../../../machinery/meta/scalars.js';
import type { ObjectMeta } from '../../../machinery/meta/types.js';

/** The metadata of an object that is to go `graceSeconds` after its first deletion. A later one can only hasten that. */
export function markedForDeletion(metadata: ObjectMeta, graceSeconds: number, now: Date): ObjectMeta {
  const { deletionTimestamp, deletionGracePeriodSeconds: granted = 0, generation = 0 } = metadata;
  const dueAt = (timeMs: number, seconds: number) => ({
    ...metadata,
    deletionTimestamp: toTime(new Date(timeMs)),
    deletionGracePeriodSeconds: seconds,
  });
  if (deletionTimestamp === undefined)
    return { ...dueAt(now.getTime() + graceSeconds * 1000, graceSeconds), generation: generation + 1 };
  if (graceSeconds >= granted) return metadata;

  const dueMs = Date.parse(deletionTimestamp) - (granted - graceSeconds) * 1000;
  // A period of 0 means "remove it now", so one that has merely run out becomes 1.
  return dueMs >= now.getTime() ? dueAt(dueMs, graceSeconds) : dueAt(now.getTime(), Math.min(graceSeconds, 1));
}

/** Whether the object was deleted, and neither a grace period nor a finalizer keeps it. */
export const isFreeToGo = ({ deletionTimestamp, deletionGracePeriodSeconds = 0, finalizers = [] }: ObjectMeta) =>
  deletionTimestamp !== undefined && deletionGracePeriodSeconds === 0 && finalizers.length === 0;
