import { setTimeout as sleep } from 'node:timers/promises';
import { isConflict } from '../../../../client/api-error.js';
import { parseState, type MoveInState } from '../../../move/in/state.js';
import { say } from '../../terminal.js';
import { retrying } from '../../../move/calls.js';
import { isOutage, OUTAGE_PATIENCE_MS } from '../channel.js';
import type { Run } from '../run.js';

const POLL_MS = 200;

export async function readState({ channel }: Run): Promise<MoveInState | undefined> {
  const { in: state } = await channel.status();
  return state === undefined ? undefined : parseState(state);
}

/** Gives the first state in which the server is not `isBusy`. */
export async function whileBusy(
  run: Run,
  isBusy: (state: MoveInState) => boolean,
  onProgress?: (objects: number) => void,
): Promise<MoveInState | undefined> {
  let warned: string | undefined;
  for (;;) {
    const state = await readState(run);
    if (state === undefined || !isBusy(state)) return state;
    onProgress?.(state.progress);
    if (state.problem !== warned && state.problem) say(run.terminal.stderr, `warning: ${state.problem}`);
    warned = state.problem;
    await sleep(POLL_MS);
  }
}

/** For a request whose outcome shows in the next state, so that one which is refused or lost is simply made again. */
export async function ask({ channel }: Run, action: string, body?: object): Promise<void> {
  await channel.act('in', action, body).catch(async (error: unknown) => {
    if (!isConflict(error) && !isOutage(error)) throw error;
    await sleep(POLL_MS);
  });
}

/** Makes a request until the server has taken it, also across a restart. */
export async function insist({ channel }: Run, action: 'start' | 'compare' | 'empty' | 'finish', body?: object) {
  // These two are refused the second time, and the first may have arrived although its answer did not.
  const isOnceOnly = action === 'compare' || action === 'finish';
  let attempts = 0;
  const attempt = () =>
    channel.act('in', action, body).catch((error: unknown) => {
      if (++attempts === 1 || !isOnceOnly || !isConflict(error)) throw error;
    });
  await retrying(attempt, { forMs: OUTAGE_PATIENCE_MS, isPassing: isOutage });
}
