import { setTimeout as sleep } from 'node:timers/promises';
import { isConflict } from '../../../../client/api-error.js';
import { parseState, type MoveInState } from '../../../move/in/state.js';
import { say, withProgress } from '../../terminal.js';
import { isOutage, type Channel } from '../channel.js';
import type { Session } from '../session.js';

const POLL_MS = 200;
/** Without a terminal, a long step reports this often. */
const REPORT_INTERVAL_MS = 10_000;

/** A run of `move-in` that has reached the server. */
export interface Run extends Session {
  readonly channel: Channel;
}

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

/** Announces a step, and shows how far it is. `work` reports how many objects it has been through. */
export async function step<T>(
  { terminal }: Session,
  title: string,
  total: number | undefined,
  work: (report: (objects: number) => void) => Promise<T>,
): Promise<T> {
  say(terminal.stdout, title);
  const startMs = performance.now();
  let [shown, reportedAtMs] = [0, startMs];
  const result = await withProgress(terminal, { step: ' ', total }, (advance) =>
    work((objects) => {
      advance(objects - shown);
      shown = objects;
      if (terminal.stderr.isTTY || performance.now() - reportedAtMs < REPORT_INTERVAL_MS) return;
      reportedAtMs = performance.now();
      say(terminal.stdout, `  ${objects}${total === undefined ? '' : ` of ${total}`} objects`);
    }),
  );
  say(terminal.stdout, `  took ${seconds(performance.now() - startMs)}`);
  return result;
}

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
  for (let warned; ; await sleep(POLL_MS)) {
    const state = await readState(run);
    if (state === undefined || !isBusy(state)) return state;
    onProgress?.(state.progress);
    if (state.problem !== warned && state.problem) say(run.terminal.stderr, `warning: ${state.problem}`);
    warned = state.problem;
  }
}

/** For a request whose outcome shows in the next state, so that one which is refused or lost is simply made again. */
export async function ask({ channel }: Run, action: string, body?: object): Promise<void> {
  await channel.act('in', action, body).catch(async (error: unknown) => {
    if (!isConflict(error) && !isOutage(error)) throw error;
    await sleep(POLL_MS);
  });
}
