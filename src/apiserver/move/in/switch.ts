import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../client/api-error.js';
import { abortable, deadline } from '../../../machinery/abort.js';
import { tooManyRequests, type StatusError } from '../../../machinery/errors/status.js';
import { prefixOf } from '../../registry/stored/keys.js';
import { isEmptied, routeToCrd, routeToServer } from '../api-services.js';
import { retrying, send, type Caller } from '../calls.js';
import { addSpare, removeSpare, SPARE_VERSION } from '../spare-version.js';
import type { Job } from './job.js';
import { sync, type Mirror } from './mirror.js';
import { Source } from './source.js';
import { versionsOf, type MovingCrd } from './state.js';

/** A pause that takes longer is given up, and etcd serves the group again. A request may be in flight for a minute. */
const MAX_PAUSE_MS = 120_000;
/** For the aggregator to reach this server. */
const ROUTING_PATIENCE_MS = 15_000;
/** With no change for this long, the writes in flight are likely over, and every kube-apiserver has switched. */
const QUIET_MS = 500;
const MAX_QUIET_WAIT_MS = 2000;
/** After a change to a CRD, kube-apiserver waits this long, then for the requests in flight, and then ends its watches. */
const TEARDOWN_MS = 1000;
const TEARDOWN_SLACK_MS = 500;
/** A group with no more objects than this is compared again during the pause, whatever the watches have shown. */
const MAX_OBJECTS_ALWAYS_COMPARED = 2000;

const PAUSED = 'is moving out of etcd';

/** The answer to reads as well as writes: a 404 from a copy that is behind would set off the garbage collector. */
export const paused = (group: string): StatusError => tooManyRequests(`${group} ${PAUSED}; try again in a moment`);

/**
 * Points the group at this server, which refuses its requests until it has every write that etcd has acknowledged. A
 * server that takes over a pause has no `mirrors`.
 */
export async function switchOver(job: Job, mirrors: readonly Mirror[]): Promise<void> {
  const { client, group, store } = job.context;
  const { address, crds } = job.state;
  if (address === undefined) throw new Error('the command has not asked for the switch');
  if (mirrors.length === 0 && (await endIfOutdated(job))) return;
  for (const mirror of mirrors) mirror.stopReconnecting();
  if (job.state.phase !== 'paused') {
    const copiedThrough = Object.fromEntries(mirrors.map(({ source, revision }) => [source.crd.name, revision]));
    await job.update({ phase: 'paused', pausedAtMs: Date.now(), copiedThrough });
  }

  const pause = deadline(job.signal, MAX_PAUSE_MS);
  const caller = { client, signal: pause.signal };
  try {
    await allOf(versionsOf(crds), (version) => routeToServer(caller, group, version, address));
    await allOf(versionsOf(crds), (version) => untilRouted(job, caller, version));
    await untilQuiet(mirrors, pause.signal);
    // A server that has lost the move must leave the CRDs alone.
    await job.update({});
    const revisions = await allOf(crds, async (crd) => {
      const mirror = mirrors.find(({ source }) => source.crd.name === crd.name);
      return [crd.name, await catchUp(job, caller, crd, mirror)] as const;
    });
    job.progress = 0;
    const opened = { atMs: Date.now(), revision: store.revision };
    await job.update({ phase: 'comparing', opened, copiedThrough: Object.fromEntries(revisions) });
  } catch (error) {
    throw pause.signal.aborted ? new Error(`the pause took over ${MAX_PAUSE_MS / 1000} s`, { cause: error }) : error;
  } finally {
    pause.end();
  }
}

/** Undoes a switch that did not get as far as serving anything. */
export async function switchBack(job: Job): Promise<void> {
  const { client, group } = job.context;
  const { crds } = job.state;
  const caller = { client, signal: job.signal };
  if (await endIfOutdated(job)) return;
  await allOf(crds, ({ name }) => removeSpare(caller, name));
  await allOf(versionsOf(crds), (version) => routeToCrd(caller, group, version));
  await job.update({ phase: 'stopped' });
}

/** A backup from the pause may be restored when the move is long over. Its copy is then all there is, and is served. */
async function endIfOutdated(job: Job): Promise<boolean> {
  const { client, group } = job.context;
  const marks = await allOf(versionsOf(job.state.crds), (version) =>
    isEmptied({ client, signal: job.signal }, group, version),
  );
  if (marks.includes(true)) await job.deleteRecord();
  return marks.includes(true);
}

/** It fails only when all the work is over, so that none of it can land after it has been undone. */
async function allOf<T, Result>(items: readonly T[], work: (item: T) => Promise<Result>): Promise<Result[]> {
  const running = items.map(work);
  await Promise.allSettled(running);
  return Promise.all(running);
}

function untilRouted(job: Job, caller: Caller, version: string): Promise<void> {
  const plural = job.state.crds.find(({ servedVersions }) => servedVersions.includes(version))?.plural ?? '';
  const path = `/apis/${job.context.group}/${version}/${plural}`;
  async function probe(): Promise<void> {
    try {
      await send(caller, { method: 'GET', path, query: { limit: '1' }, maxRetries: 0 });
    } catch (error) {
      if (hasCode(error, 429) && error.explanation.includes(PAUSED)) return;
      throw error;
    }
    throw new Error(`the cluster does not send ${path} to this server`);
  }
  return retrying(probe, { forMs: ROUTING_PATIENCE_MS, signal: caller.signal });
}

async function untilQuiet(mirrors: readonly Mirror[], signal: AbortSignal): Promise<void> {
  const startMs = performance.now();
  for (;;) {
    const lastMs = Math.max(startMs, ...mirrors.map(({ lastChangeAtMs }) => lastChangeAtMs));
    const leftMs = Math.min(lastMs + QUIET_MS, startMs + MAX_QUIET_WAIT_MS) - performance.now();
    if (leftMs <= 0) return;
    await sleep(leftMs, undefined, { signal });
  }
}

/**
 * Adding the spare version is a fence: once the watch has ended, no write is in flight. But kube-apiserver may end it
 * ahead of the last change, and its new cache has no history. So everything is listed again, unless that would take long
 * and the watch has ended on time, after a silence, with as many objects as etcd has.
 */
async function catchUp(job: Job, caller: Required<Caller>, crd: MovingCrd, mirror?: Mirror): Promise<number> {
  const { store, group, log } = job.context;
  const { signal } = caller;
  const beforeFenceMs = performance.now();
  await addSpare(caller, crd.name);
  const fencedAtMs = performance.now();

  const ended = mirror?.ended.catch(() => undefined);
  const endedAtMs = (ended && (await abortable(ended, signal))) ?? -Infinity;
  const sawTeardown = endedAtMs >= beforeFenceMs + TEARDOWN_MS;
  if (!sawTeardown) await sleep(TEARDOWN_MS + TEARDOWN_SLACK_MS, undefined, { signal });

  const spare = new Source(job.context, crd, SPARE_VERSION, signal);
  if (mirror && store.count(`${group}/`) > MAX_OBJECTS_ALWAYS_COMPARED) {
    const isOnTime = sawTeardown && endedAtMs <= fencedAtMs + TEARDOWN_MS + TEARDOWN_SLACK_MS;
    const wasSilent = mirror.lastChangeAtMs < beforeFenceMs;
    const hasAll = async () => (await spare.count()) === store.count(prefixOf(spare.resource.kind));
    if (isOnTime && wasSilent && (await hasAll())) return mirror.revision;
    log.warn({ crd: crd.name, isOnTime, wasSilent }, 'the watch may have missed a write, so the pause takes longer');
  }
  return sync(job, spare, { unchangedThrough: crd.hasOlderObjects ? job.state.copiedThrough[crd.name] : 0 });
}
