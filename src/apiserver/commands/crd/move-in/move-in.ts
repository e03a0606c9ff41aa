import { jsonEqual } from '../../../../machinery/json.js';
import { routeToServer } from '../../../move/api-services.js';
import { isServed, type MoveInState } from '../../../move/in/state.js';
import { addSpare, hasSpare, SPARE_VERSION } from '../../../move/spare-version.js';
import { fault, ok } from '../../doctor/finding.js';
import { counted, say } from '../../terminal.js';
import { Channel } from '../channel.js';
import { checkRights } from '../rights.js';
import { cleanUp, type Run } from '../run.js';
import { describeService, findServer } from '../server-address.js';
import { approve, type Session } from '../session.js';
import { hooksInTheWay } from '../admission.js';
import { checkCrds, checkRoutes, checkStore, measureGroup } from './checks.js';
import { ask, insist, readState, whileBusy } from './progress.js';
import { compareAndEmpty, copyAndSwitch, finish, prepare } from './steps.js';
import { surveyGroup, type Survey } from '../survey.js';

/** Begins a move, or goes on from wherever the server and the cluster show that one has stopped. */
export async function moveIn(session: Session): Promise<void> {
  const { group, flags } = session;
  const survey = await surveyGroup(session);
  const channel = await reachServer(session, survey);
  const run = { ...session, channel };
  try {
    const state = await readState(run);
    const { namespace, name } = channel.address.service;
    if (flags.abandon) await abandon(run, survey, state);
    else if (state && hasSwitched(state)) await resume(run, survey, state);
    else if (!state && [...survey.routes.values()].includes(`${namespace}/${name}`)) await complete(run, survey);
    else if (survey.crds.length === 0) throw new Error(noCrdIn(group));
    else await begin(run, survey);
  } finally {
    await channel.close({ ifOwn: flags.dryRun });
  }
}

const noCrdIn = (group: string): string =>
  `the cluster has no CRD whose group is ${group}; a CRD's group is its name without the first part`;

async function reachServer(session: Session, { crds, routes, definitions }: Survey): Promise<Channel> {
  const { client, group, flags } = session;
  try {
    return await Channel.open(client, group, await findServer(session));
  } catch (error) {
    if (crds.length === 0) throw new Error(noCrdIn(group), { cause: error });
    const isUntouched = ![...routes.values()].some(Boolean) && !definitions.some(hasSpare);
    if (flags.abandon && !flags.dryRun && isUntouched) await cleanUp(session);
    throw error;
  }
}

const hasSwitched = (state: MoveInState): boolean =>
  isServed(state) ||
  state.phase === 'paused' ||
  state.phase === 'reverting' ||
  (state.phase === 'copied' && !!state.address);

const serverOf = ({ channel }: Run): string => `the server at ${describeService(channel.address.service)}`;

async function lastSteps(run: Run, { crds }: Survey): Promise<string[]> {
  const hooks = [...new Set((await hooksInTheWay(run, crds)).map(({ name }) => name))];
  const exempted = hooks.length > 0 ? ` Meanwhile, have these pass over ${SPARE_VERSION}: ${hooks.join(', ')}.` : '';
  return [
    'Compare every object in etcd with the store.',
    `Delete the old copies from etcd, finalizers or not.${exempted}`,
    `Remove ${SPARE_VERSION} and the role. The CRDs stay as they were, and empty.`,
  ];
}

async function begin(run: Run, survey: Survey): Promise<void> {
  const { group, channel } = run;
  const { crds, routes } = survey;
  const size = await measureGroup(run, survey);
  const isApproved = await approve(run, {
    title: `move ${group} from etcd to ${serverOf(run)}`,
    steps: [
      `Give ${await channel.account()} a role to read the group, and to change its CRDs and APIServices.`,
      `Copy ${counted(size.objects)} while the group is in use: ${crds.map(({ plural }) => plural).join(', ')}.`,
      `Pause requests for a few seconds, point ${[...routes.keys()].join(' and ')} at the server, and reach etcd through a new version, ${SPARE_VERSION}.`,
      ...(await lastSteps(run, survey)),
    ],
    checks: {
      CRDs: checkCrds(survey, await channel.definitions()),
      APIServices: checkRoutes(survey),
      store: checkStore(await channel.status(), size),
      rights: await checkRights(run, survey),
    },
  });
  if (!isApproved) return;

  await prepare(run, crds);
  const state = await whileBusy(run, ({ phase }) => phase === 'discarding');
  if (!state || state.phase === 'stopped' || !jsonEqual(state.crds, crds)) await insist(run, 'start', { crds });
  await copyAndSwitch(run, size.objects);
  await compareAndEmpty(run, crds, true);
  await conclude(run, crds);
}

async function resume(run: Run, survey: Survey, state: MoveInState): Promise<void> {
  const title = `finish moving ${run.group} to ${serverOf(run)}`;
  const checks = { rights: await checkRights(run, survey) };
  if (!(await approve(run, { title, steps: await lastSteps(run, survey), checks }))) return;
  await prepare(run, state.crds);
  await copyAndSwitch(run, undefined);
  await compareAndEmpty(run, state.crds, !isServed(state));
  await conclude(run, state.crds);
}

/** For a group that has moved. A CRD that was applied since may have brought a version that etcd serves. */
async function complete(run: Run, survey: Survey): Promise<void> {
  const { group, channel } = run;
  const versions = [...survey.routes].filter(([, service]) => service === undefined).map(([version]) => version);
  if (versions.length === 0) {
    if (!run.flags.dryRun) await cleanUp(run);
    say(run.terminal.stdout, `${group} is served by ${serverOf(run)} already.`);
    return;
  }
  const { objects } = await measureGroup(run, survey);
  const cure = `save them with "kubectl get -A -o yaml PLURAL.${versions[0]}.${group}" for each CRD, and delete them`;
  const isApproved = await approve(run, {
    title: `have ${serverOf(run)} serve all of ${group}`,
    steps: [`Point ${versions.join(' and ')} at the server.`],
    checks: {
      CRDs: checkCrds(survey, await channel.definitions()),
      etcd: [
        objects === 0 ? ok('it has no object of the group') : fault(`it has ${counted(objects)} of its own`, cure),
      ],
    },
  });
  if (!isApproved) return;
  for (const version of versions) await routeToServer(run, group, version, channel.address);
  // This ends the watches that are on the CRDs.
  for (const { name } of survey.crds) await addSpare(run, name);
  await conclude(run, survey.crds);
}

async function conclude(run: Run, crds: Survey['crds']): Promise<void> {
  await finish(run, crds);
  say(run.terminal.stdout, `Moved ${run.group}: the server has ${counted((await run.channel.status()).objects)}.`);
}

async function abandon(run: Run, { routes }: Survey, seen: MoveInState | undefined): Promise<void> {
  const { group } = run;
  const refuseIfServed = (state: MoveInState | undefined) => {
    if (!state || !isServed(state)) return;
    throw new Error(
      `the server has served ${group} since the switch: run this again to finish, and then "crd move-out"`,
    );
  };
  refuseIfServed(seen);
  if (seen && !hasSwitched(seen) && [...routes.values()].some(Boolean)) {
    throw new Error(`${group} points at a server, which would then serve it empty: restore a whole copy of the store`);
  }
  const steps = [
    ...(seen ? ["Delete the server's unfinished copy."] : []),
    'Remove what the move has put in the cluster.',
  ];
  if (!(await approve(run, { title: `abandon moving ${group} in`, steps, checks: {} }))) return;
  for (let state = seen; state;) {
    refuseIfServed(state);
    await ask(run, 'abandon');
    state = await whileBusy(run, ({ phase }) => ['paused', 'reverting', 'discarding'].includes(phase));
  }
  await cleanUp(run);
  say(run.terminal.stdout, seen ? `Abandoned: etcd serves ${group} as before.` : `${group} is not moving in.`);
}
