// The Store cannot tell a restart from a snapshot that was put back, after which the revisions that follow its head may
// have been issued already. So whenever that could have happened, the counter jumps, and what it skipped is answered 410.
import { randomInt, randomUUID } from 'node:crypto';
import type { Batch, Position } from './backend.js';

/** Starts the name of a jump's commit. Any other batch with no changes starts an epoch, which drops the history too. */
const MARK = 'jump #';

/** In microseconds, 17 seconds to 18 minutes: more revisions than a lost history is likely to hold, yet soon caught up with. */
const BLIND_JUMP = { min: 2 ** 24, max: 2 ** 30 };

/** Leaves years of writes below the largest integer that a double holds exactly. The clock gets there in 2255. */
const MAX_JUMP_TARGET = 9e15;

/** Nearer than this, a client may be waiting for writes to come. No clock is off by more than ten years. */
const LOST_JUMP = { min: 2 ** 20, max: 10 * 365 * 86_400e6 };

/**
 * A revision that no history which went through `revision` has issued. That is the microseconds since 1970, since no
 * backend commits one a microsecond. If the clock is behind, the step is random, so that two histories differ.
 */
export function revisionBeyond(revision: number): number {
  const clock = Date.now() * 1000;
  const target = clock > revision ? clock : revision + randomInt(BLIND_JUMP.min, BLIND_JUMP.max);
  if (target > MAX_JUMP_TARGET) throw new Error(`revision ${target} is out of range; check this machine's clock`);
  return target;
}

export const jumpFrom = (head: Position): Batch => ({
  parent: head,
  position: { revision: revisionBeyond(head.revision), commit: MARK + randomUUID() },
  changes: [],
});

export const isJump = ({ position }: Batch): boolean => position.commit.startsWith(MARK);

export const isEpoch = (batch: Batch): boolean => batch.changes.length === 0 && !isJump(batch);

/** Whether a revision past the head looks like a lost history's, whose clock was ahead of the one that jumped here. */
export const isPastLostJump = (revision: number, head: number): boolean =>
  revision - head > LOST_JUMP.min && revision - head < LOST_JUMP.max;
