import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../../../../client/api-error.js';
import { listAt, stringAt } from '../../../../client/fields.js';
import { nameOf } from '../../../cluster/objects.js';
import { retrying } from '../../../move/calls.js';
import { hasLeft, parseState, type Left, type MoveOutState } from '../../../move/out/state.js';
import { counted, say } from '../../terminal.js';
import { grant } from '../grant.js';
import { exemptSpare, guardSpare } from '../admission.js';
import { cleanUp, seconds, step, type Run } from '../run.js';
import { surveyGroup } from '../survey.js';
import { holdCollector, releaseCollector } from './collector-hold.js';
import type { Copies } from './copies.js';
import { alterCrd, convertsObjects, createCrd, restoreCrd } from './crds.js';
import { pinUnheld } from './dependents.js';
import { STEP_PATIENCE_MS, titleOf, type Originals } from './originals.js';
import { repairReferences, successorsOf } from './repair.js';

/** Writes are paused once a round of catching up has taken less than this. */
const SHORT_ROUND_MS = 1500;
/** Rounds of catching up, after which a group counts as written faster than etcd can follow. */
const MAX_CATCH_UP_ROUNDS = 30;
/** The pauses that may run out before a move out gives up. Writes go on for a while between two. */
const MAX_PAUSES = 3;
const BETWEEN_PAUSES_MS = 5000;
/** For the server to hand the APIServices back. It takes four seconds, unless the server restarts. */
const SWITCH_PATIENCE_MS = 120_000;
/** How long the collector is held after the switch. An informer that missed its 410 takes 45 s to list again. */
const DEFAULT_SETTLE_MS = 60_000;

/** What the copies would put before webhooks and policies. */
export const WRITES = ['CREATE', 'UPDATE', 'DELETE'];

/** A run of `move-out` that has reached the server. */
export interface MoveOutRun extends Run {
  /** The server's CRDs of the group. */
  readonly definitions: readonly unknown[];
  readonly originals: Originals;
  readonly copies: Copies;
}

export async function readState({ channel }: Run): Promise<MoveOutState | undefined> {
  const { out } = await channel.status();
  return out === undefined ? undefined : parseState(out);
}

/** Has kube-apiserver serve the spare version, and has webhooks pass over it: the copies are no new objects. */
export async function openEtcd(run: MoveOutRun): Promise<Map<string, string>> {
  const installed = (await surveyGroup(run)).crds.map(({ name }) => name);
  await guardSpare(run);
  for (const crd of run.definitions) {
    if (!installed.includes(nameOf(crd))) await createCrd(run, crd);
    await alterCrd(run, crd);
  }
  await exemptSpare(run, (await surveyGroup(run)).crds, WRITES);
  return retrying(() => run.copies.list(), { forMs: STEP_PATIENCE_MS });
}

/** What etcd holds before the first attempt is no copy, and must not be overwritten. */
export async function refuseUnlessEmpty(run: MoveOutRun, found: ReadonlyMap<string, string>): Promise<void> {
  const [first] = found.keys();
  if (first === undefined) return;
  await tidy(run);
  throw new Error(
    `etcd has ${counted(found.size)} of ${run.group} that the server hides, such as ${titleOf(first)}; ` +
      'if they are not needed, delete the CRDs and run this again',
  );
}

export async function letServerSwitch(run: MoveOutRun): Promise<void> {
  const { client, group, channel, definitions } = run;
  const versions = definitions.flatMap((crd) => listAt(crd, 'spec', 'versions').map((each) => stringAt(each, 'name')));
  const resourceNames = [...new Set(versions)].map((version) => `${version}.${group}`);
  await grant(client, group, await channel.account(), [
    { apiGroups: ['apiregistration.k8s.io'], resources: ['apiservices'], resourceNames, verbs: ['get', 'delete'] },
  ]);
}

/** Resolves once the server has agreed to the switch. */
export async function copyAndSwitch(run: MoveOutRun): Promise<void> {
  const { terminal, copies } = run;
  const keys = await copies.unmatched();
  await step(run, 'Copying the objects', keys.length, (report) => copies.update(keys, report));
  await step(run, 'Holding the garbage collector back', undefined, async () => {
    await holdCollector(run);
    await retrying(() => pinUnheld(run), { forMs: STEP_PATIENCE_MS });
  });
  for (let pauses = 1; ; pauses++) {
    const revision = await step(run, 'Comparing etcd with the store', undefined, () => catchUp(run));
    say(terminal.stdout, 'Switching over; requests are asked to retry');
    if (await trySwitch(run, revision)) return;
    if (pauses === MAX_PAUSES) throw new Error('etcd takes too long over the last writes to a paused group');
    say(terminal.stdout, '  the pause ran out, and the server goes on serving');
    await sleep(BETWEEN_PAUSES_MS);
    await openEtcd(run);
  }
}

/** Gives a recent revision of the server's, up to which every object in etcd has been found right. */
async function catchUp({ originals, copies }: MoveOutRun): Promise<number> {
  let revision: number | undefined;
  for (let round = 0; round < MAX_CATCH_UP_ROUNDS; round++) {
    const startMs = performance.now();
    const changes = await originals.changes(revision).catch((error: unknown) => {
      if (!hasCode(error, 410)) throw error;
    });
    if (changes) await copies.update(revision === undefined ? await copies.unmatched() : changes.keys);
    revision = changes?.revision;
    if (revision !== undefined && performance.now() - startMs < SHORT_ROUND_MS) return revision;
  }
  throw new Error('the group is written faster than etcd can follow; slow its writers down');
}

/** False if the pause has run out. */
async function trySwitch(run: MoveOutRun, revision: number): Promise<boolean> {
  const { originals, copies, definitions } = run;
  await originals.act('pause');
  await copies.update((await originals.changes(revision)).keys);
  // The other CRDs can serve as they are, and are restored later, to keep the pause short.
  await Promise.all(definitions.filter(convertsObjects).map((crd) => restoreCrd(run, crd)));
  // The state tells the outcome, also if the answer is lost.
  await originals.act('switch', { copiedUntil: copies.copiedUntil }).catch(() => undefined);
  const state = await readState(run);
  if (state === undefined) throw new Error('the move has been abandoned');
  return hasLeft(state);
}

export async function untilSwitched(run: MoveOutRun): Promise<Left> {
  async function switched(): Promise<Left> {
    const state = await readState(run);
    if (hasLeft(state) && state.phase !== 'leaving') return state;
    throw new Error('the server has not handed its APIServices back; see its log');
  }
  const state = await retrying(switched, { forMs: SWITCH_PATIENCE_MS });
  say(run.terminal.stdout, `etcd serves ${run.group}`);
  return state;
}

export async function repair(run: MoveOutRun, { phase, copiedUntil }: Left): Promise<void> {
  const settleMs = phase === 'out' ? 0 : (run.flags.settle ?? DEFAULT_SETTLE_MS);
  // This ends the CRDs' watches, which is better done now than when the informers have settled.
  for (const crd of run.definitions) await restoreCrd(run, crd);
  const title = `Repairing owner references, and looking out for ${seconds(settleMs)} for more`;
  const repairs = await step(run, title, undefined, async (report) => {
    const successors = await retrying(() => successorsOf(run, run, copiedUntil), { forMs: STEP_PATIENCE_MS });
    return repairReferences(run, successors, { settleMs, report });
  });
  say(run.terminal.stdout, `  ${counted(repairs, 'repair')}`);
}

/** Removes what the move has put in the cluster, but for the CRDs. */
export async function tidy(run: MoveOutRun): Promise<void> {
  for (const crd of run.definitions) await restoreCrd(run, crd);
  await releaseCollector(run);
  await cleanUp(run);
}
