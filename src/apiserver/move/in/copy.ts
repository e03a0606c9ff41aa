import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../client/api-error.js';
import { deadline } from '../../../machinery/abort.js';
import { setAsidePrefixOf } from '../../registry/stored/keys.js';
import { retrying } from '../calls.js';
import { removeSpare } from '../spare-version.js';
import { discard } from './import.js';
import type { Job } from './job.js';
import { Mirror } from './mirror.js';
import { CLUSTER_PATIENCE_MS, Source } from './source.js';
import { switchOver } from './switch.js';

/** A copy starts again when kube-apiserver has lost its watch history, as it does when it restarts. */
const MAX_COPY_ATTEMPTS = 5;
/** How long a finished copy is kept up to date for a command that does not ask for the switch. */
const CONFIRMATION_PATIENCE_MS = 60_000;
const CONFIRMATION_POLL_MS = 50;
/** A copy has no time limit of its own. This is nearly the longest that a timer can wait. */
const NO_LIMIT_MS = 2 ** 31 - 1;

/** Copies the group while etcd serves it, and switches over once the command says so. */
export async function copyAndSwitch(job: Job): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const watches = deadline(job.signal, NO_LIMIT_MS);
    try {
      await switchOver(job, await copy(job, watches.signal));
      return;
    } catch (error) {
      if (!hasCode(error, 410) || attempt === MAX_COPY_ATTEMPTS || job.state.pausedAtMs !== undefined) throw error;
    } finally {
      watches.end();
    }
  }
}

async function copy(job: Job, signal: AbortSignal): Promise<Mirror[]> {
  const { context } = job;
  job.progress = 0;
  await job.update({ phase: 'copying', address: undefined });
  const mirrors: Mirror[] = [];
  /** Work on a copy that is no longer followed is in vain. */
  const whileFollowed = (work: Promise<unknown>) => Promise.race([work, ...mirrors.map(({ ended }) => ended)]);

  for (const crd of job.state.crds) {
    // With one left from another move, objects would not be converted. The role may take a moment to work.
    await retrying(() => removeSpare({ ...context, signal }, crd.name), { forMs: CLUSTER_PATIENCE_MS, signal });
    const mirror = await Mirror.start(job, new Source(context, crd, crd.storageVersion, signal));
    mirrors.push(mirror);
    if (mirror.revision >= context.store.revision) throw new Error("etcd's revision is ahead of the store's");
    await whileFollowed(mirror.sync());
  }
  // The second pass reads back what the first has written.
  for (const mirror of mirrors) await whileFollowed(mirror.sync());
  // These are copies from namespaces that were deleted meanwhile.
  for (const { kind } of context.resources) await discard(job, setAsidePrefixOf(kind));

  await job.update({ phase: 'copied' });
  await whileFollowed(untilConfirmed(job, signal));
  return mirrors;
}

async function untilConfirmed(job: Job, signal: AbortSignal): Promise<void> {
  for (const endMs = performance.now() + CONFIRMATION_PATIENCE_MS; job.state.address === undefined;) {
    if (performance.now() > endMs) throw new Error('no command was there to ask for the switch');
    await sleep(CONFIRMATION_POLL_MS, undefined, { signal });
  }
}
