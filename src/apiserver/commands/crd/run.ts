import { say, withProgress } from '../terminal.js';
import { endExemptions, unguardSpare } from './admission.js';
import type { Channel } from './channel.js';
import { revoke } from './grant.js';
import type { Session } from './session.js';

/** Without a terminal, a long step reports this often. */
const REPORT_INTERVAL_MS = 10_000;

/** A run of a `crd` command that has reached the server. */
export interface Run extends Session {
  readonly channel: Channel;
}

export const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

export const mebibytes = (bytes: number): string => `${Math.ceil(bytes / 2 ** 20)} MiB`;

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

/** Removes the server's role, and the changes to the cluster's admission. */
export async function cleanUp(session: Session): Promise<void> {
  await endExemptions(session);
  await unguardSpare(session);
  await revoke(session.client, session.group);
}
