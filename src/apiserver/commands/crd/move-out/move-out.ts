import { stringAt } from '../../../../client/fields.js';
import { messageOf } from '../../../../machinery/errors/message-of.js';
import { hasLeft, type Left, type MoveOutState } from '../../../move/out/state.js';
import { SPARE_VERSION } from '../../../move/spare-version.js';
import { counted, say } from '../../terminal.js';
import { Channel } from '../channel.js';
import { hooksInTheWay } from '../admission.js';
import { checkRights } from '../rights.js';
import { step } from '../run.js';
import { surveyGroup } from '../survey.js';
import { describeService, findServer } from '../server-address.js';
import { approve, type Plan, type Session } from '../session.js';
import { checkCrds, checkDependents, checkRoutes } from './checks.js';
import { Copies } from './copies.js';
import { checkNamespaces, checkObjects, checkRoom } from './fit.js';
import { Originals } from './originals.js';
import { repairReferences } from './repair.js';
import {
  copyAndSwitch,
  letServerSwitch,
  openEtcd,
  readState,
  refuseUnlessEmpty,
  repair,
  tidy,
  untilSwitched,
  WRITES,
  type MoveOutRun,
} from './steps.js';

const LAST_STEPS = [
  'Give the new UIDs to every owner reference in the cluster that names an object of the group.',
  'Let the garbage collector go on, and remove what the move has put in the cluster. The server keeps its copy, unserved.',
];

/** Begins a move, or goes on from wherever the server shows that one has stopped. */
export async function moveOut(session: Session): Promise<void> {
  const { client, group, flags } = session;
  const channel = await Channel.open(client, group, await findServer(session));
  try {
    if ((await channel.status()).in) throw new Error(`${group} is moving in; finish or abandon "crd move-in" first`);
    const definitions = await channel.definitions();
    const plurals = definitions.map((crd) => stringAt(crd, 'spec', 'names', 'plural'));
    const originals = new Originals(channel, plurals);
    const run = { ...session, channel, definitions, originals, copies: new Copies(session, originals) };
    const state = await readState(run);
    if (flags.abandon) await abandon(run, state);
    else if (hasLeft(state)) await resume(run, state);
    else await begin(run, state);
  } finally {
    // While the collector waits for a repair, the open channel is what shows `doctor` that the move is unfinished.
    const isRepairing = stringAt((await channel.status().catch(() => undefined))?.out, 'phase') === 'repairing';
    if (!isRepairing) await channel.close({ ifOwn: flags.dryRun });
  }
}

async function begin(run: MoveOutRun, state: MoveOutState | undefined): Promise<void> {
  const { group, channel, originals } = run;
  if (!(await approve(run, await plan(run)))) return;
  try {
    const found = await openEtcd(run);
    if (!state) await refuseUnlessEmpty(run, found);
    await originals.act('start');
    await letServerSwitch(run);
    await copyAndSwitch(run);
  } catch (error) {
    const now = await readState(run).catch(() => undefined);
    if (now === undefined || hasLeft(now)) throw error;
    const next = `${describeService(channel.address.service)} serves ${group} as before: run this again, or with --abandon`;
    throw new Error(`${messageOf(error)}. ${next}`, { cause: error });
  }
  await conclude(run);
}

async function plan(run: MoveOutRun): Promise<Plan> {
  const { group, channel, definitions, originals } = run;
  const [survey, heads] = [await surveyGroup(run), await originals.list()];
  const hooks = [...new Set((await hooksInTheWay(run, survey.crds, WRITES)).map(({ name }) => name))];
  const exempted = hooks.length > 0 ? ` Meanwhile, have these pass over that version: ${hooks.join(', ')}.` : '';
  return {
    title: `move ${group} from the server at ${describeService(channel.address.service)} to etcd`,
    steps: [
      `Create the CRDs that the cluster lacks, and reach etcd through a new version of each, ${SPARE_VERSION}.${exempted}`,
      `Copy ${counted(heads.length)} while the group is in use, and compare each: ${originals.plurals.join(', ')}. They get new UIDs, times and generations.`,
      "Hold the garbage collector back from the group's dependents, with an admission policy.",
      `Pause requests for a few seconds, and have ${await channel.account()} hand the APIServices back to the CRDs.`,
      ...LAST_STEPS,
    ],
    checks: {
      objects: await checkObjects(run, heads, (await channel.status()).setAside),
      etcd: await checkRoom(run, heads),
      namespaces: await checkNamespaces(run, heads),
      CRDs: await checkCrds(run, survey, definitions),
      APIServices: await checkRoutes(run, survey, definitions),
      dependents: await checkDependents(run),
      rights: await checkRights(run, survey, ['list', 'get', 'create', 'update', 'patch', 'delete']),
    },
  };
}

async function resume(run: MoveOutRun, { phase }: Left): Promise<void> {
  const title =
    phase === 'out' ? `look for old UIDs of ${run.group}, which is in etcd` : `finish moving ${run.group} to etcd`;
  if (!(await approve(run, { title, steps: LAST_STEPS, checks: {} }))) return;
  if (phase === 'leaving') await letServerSwitch(run);
  await conclude(run);
}

async function conclude(run: MoveOutRun): Promise<void> {
  const { group, terminal, originals } = run;
  try {
    await repair(run, await untilSwitched(run));
  } catch (error) {
    const next = `The garbage collector leaves the dependents of ${group} alone until this has been run again`;
    throw new Error(`${messageOf(error)}. ${next}`, { cause: error });
  }
  await tidy(run);
  await originals.act('finish');
  say(terminal.stdout, `Moved ${group} to etcd.`);
}

async function abandon(run: MoveOutRun, state: MoveOutState | undefined): Promise<void> {
  const { group, terminal, originals, copies } = run;
  if (hasLeft(state)) {
    throw new Error(`etcd has served ${group} since the switch: run this again to finish, and then "crd move-in"`);
  }
  const steps = [...(state ? ['Delete the copies from etcd.'] : []), 'Remove what the move has put in the cluster.'];
  if (!(await approve(run, { title: `abandon moving ${group} out`, steps, checks: {} }))) return;
  if (state) {
    await originals.act('start');
    const found = await openEtcd(run);
    await step(run, 'Deleting the copies', found.size, (report) => copies.clear(report));
    // With no new UIDs, a repair only takes the pins off.
    await repairReferences(run, new Map(), { settleMs: 0, report: () => undefined });
  }
  await tidy(run);
  if (state) await originals.act('abandon');
  say(terminal.stdout, state ? `Abandoned: the server serves ${group} as before.` : `${group} is not moving out.`);
}
