import { jsonEqual } from '../../../../machinery/json.js';
import { apiServicePath, markEmptied, register } from '../../../move/api-services.js';
import { find } from '../../../move/calls.js';
import { isServed, versionsOf, type Comparison, type MoveInState, type MovingCrd } from '../../../move/in/state.js';
import { removeSpare, SPARE_VERSION } from '../../../move/spare-version.js';
import { counted, say } from '../../terminal.js';
import { grant } from '../grant.js';
import { cleanUp, seconds, step, type Run } from '../run.js';
import { exemptSpare, guardSpare } from '../admission.js';
import { checkCrds, checkRoutes } from './checks.js';
import { emptyEtcd } from './empty-etcd.js';
import { untilOldWatchesEnd } from './old-watches.js';
import { ask, insist, readState, whileBusy } from './progress.js';
import { servedVersionsIn, surveyGroup } from '../survey.js';

/** Each round empties etcd of what has been compared. Another is needed only if something still writes there. */
const MAX_EMPTYING_ROUNDS = 3;

/** Lets the server read the group, and change its CRDs and APIServices. */
export async function prepare(run: Run, crds: readonly MovingCrd[]): Promise<void> {
  const { client, group, channel } = run;
  await guardSpare(run);
  await grant(client, group, await channel.account(), [
    { apiGroups: [group], resources: crds.map(({ plural }) => plural), verbs: ['list', 'watch'] },
    {
      apiGroups: ['apiextensions.k8s.io'],
      resources: ['customresourcedefinitions'],
      resourceNames: crds.map(({ name }) => name),
      verbs: ['get', 'patch'],
    },
    {
      apiGroups: ['apiregistration.k8s.io'],
      resources: ['apiservices'],
      resourceNames: versionsOf(crds).map((version) => `${version}.${group}`),
      verbs: ['get', 'patch', 'delete'],
    },
  ]);
}

/** Follows the server until it serves the group. If it gives up, etcd serves the group as before. */
export async function copyAndSwitch(run: Run, objects: number | undefined): Promise<void> {
  const { group, terminal, channel } = run;
  const giveUp = async (why: string) => {
    await cleanUp(run);
    return new Error(`${why}. etcd serves ${group} as before: run this again, or with --abandon to drop the copy`);
  };
  let state = await readState(run);
  while (!state || !isServed(state)) {
    if (!state) throw new Error('the server no longer has this move; run this again to see where the group is');
    if (state.phase === 'stopped' || state.phase === 'discarding') throw await giveUp(state.problem ?? 'abandoned');
    if (state.phase === 'copying') {
      state = await step(run, 'Copying the objects, and reading them back', objects, (report) =>
        whileBusy(
          run,
          ({ phase }) => phase === 'copying',
          (progress) => report(Math.floor(progress / 2)),
        ),
      );
      continue;
    }
    const needsAsking = state.phase === 'copied' && state.address === undefined;
    if (needsAsking && !(await isAsPlanned(run, state))) throw await giveUp('the CRDs have changed during the copy');
    if (needsAsking) await ask(run, 'switch', channel.address);
    say(terminal.stdout, 'Switching over; requests are asked to retry');
    state = await whileBusy(run, ({ phase, address }) =>
      phase === 'copied' ? address !== undefined : phase === 'paused' || phase === 'reverting',
    );
  }
  const pauseMs = (state.opened?.atMs ?? 0) - (state.pausedAtMs ?? 0);
  say(terminal.stdout, `The server serves ${group}; the pause took ${seconds(pauseMs)}`);
}

async function isAsPlanned(run: Run, { crds }: MoveInState): Promise<boolean> {
  const survey = await surveyGroup(run);
  const findings = [...checkCrds(survey, await run.channel.definitions()), ...checkRoutes(survey)];
  return jsonEqual(survey.crds, crds) && findings.every(({ verdict }) => verdict === 'ok');
}

/** `isFresh` if the comparison that the server makes after the switch belongs to this run. */
export async function compareAndEmpty(run: Run, crds: readonly MovingCrd[], isFresh: boolean): Promise<void> {
  const { objects } = await run.channel.status();
  let comparison = await compare(run, objects, { again: !isFresh });
  if (await untilOldWatchesEnd(run)) comparison = await compare(run, objects, { again: true });
  for (let round = 1; ; round++) {
    const { routes } = await surveyGroup(run);
    const versions = versionsOf(crds).filter((version) => routes.has(version));
    const unrouted = versions.find((version) => routes.get(version) === undefined);
    if (unrouted) throw new Error(`${unrouted}.${run.group} has been pointed back at etcd, which was not emptied`);
    await insist(run, 'empty', { discardConflicts: run.flags.discardConflicts });
    for (const version of versions) await markEmptied(run, run.group, version);
    if (await step(run, 'Emptying etcd', objects, (report) => empty(run, crds, comparison, report))) return;
    if (round === MAX_EMPTYING_ROUNDS) throw new Error(`something still writes to etcd through ${SPARE_VERSION}`);
    comparison = await compare(run, objects, { again: true });
  }
}

async function compare(run: Run, objects: number, { again }: { again: boolean }): Promise<Comparison> {
  const { group, flags, terminal } = run;
  const isComparing = ({ phase }: MoveInState) => phase === 'comparing';
  const state = await step(run, 'Comparing etcd with the store', objects, async (report) => {
    if (again) {
      await whileBusy(run, isComparing, report);
      await insist(run, 'compare');
    }
    return whileBusy(run, isComparing, report);
  });
  const { comparison, problem } = state ?? {};
  const kept = `The server serves ${group}, and etcd still has its copy`;
  if (!comparison || problem !== undefined)
    throw new Error(`the comparison failed: ${problem}. ${kept}; run this again`);
  const { carried, conflicts, examples } = comparison;
  if (carried > 0) say(terminal.stdout, `  ${counted(carried, 'late write')} to etcd carried over`);
  for (const example of examples) say(terminal.stdout, `  ${example}`);
  if (conflicts === 0 || flags.discardConflicts) return comparison;
  throw new Error(
    `etcd and the server disagree on ${counted(conflicts)}. ${kept}: see "kubectl get RESOURCE.${SPARE_VERSION}.${group}". ` +
      'Bring what you need to the server, and run this again with --discard-conflicts',
  );
}

/** False if something is left that has not been compared. */
async function empty(run: Run, crds: readonly MovingCrd[], { through }: Comparison, report: (objects: number) => void) {
  // A deletion there is no longer carried over, and checking each would take a twentieth of kube-apiserver's time.
  await guardSpare(run, ['CREATE', 'UPDATE']);
  await exemptSpare(run, crds);
  let deleted = 0;
  for (const { name, plural } of crds) {
    const revision = through[name];
    if (revision === undefined) continue;
    if (!(await emptyEtcd(run, plural, revision, (objects) => report((deleted += objects))))) return false;
  }
  return true;
}

/** Leaves the CRDs as they were, and registers the versions that only the server has. */
export async function finish(run: Run, crds: readonly MovingCrd[]): Promise<void> {
  const { group, channel } = run;
  for (const { name } of crds) await removeSpare(run, name);
  for (const version of new Set((await channel.definitions()).flatMap(servedVersionsIn))) {
    if (!(await find(run, apiServicePath(group, version)))) await register(run, group, version, channel.address);
  }
  if (await readState(run)) await insist(run, 'finish');
  await cleanUp(run);
}
