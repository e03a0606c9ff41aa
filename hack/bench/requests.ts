import type { Bar } from './chart.js';
import { contendersOf, floorName, type Floor } from './contenders.js';
import { headlineTable } from './headline.js';
import { alternate, BUSY, forEachUpTo, inRounds, measure, ratioOf, resultOf, roundsOr, WARM } from './measure.js';
import type { Round } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { figure, percent, table, verdict } from './report.js';
import type { Target, Testbed } from './testbed.js';

const ALONE = { inFlight: 1, seconds: 2 };
/** More than either can delete in that time. */
const DELETES_PER_BATCH = 1000;
const SHARE_OF_FLOOR = 0.85;

type Step = (pizzas: ReturnType<typeof pizzasOf>, worker: number) => Promise<unknown>;

/** Each worker has a pizza of its own. */
const STEPS = {
  get: (pizzas, worker) => pizzas.get(`read-${worker}`),
  create: (pizzas) => pizzas.create(),
  update: (pizzas, worker) => pizzas.update(`updated-${worker}`),
  apply: (pizzas, worker) => pizzas.apply(`applied-${worker}`),
} satisfies Record<string, Step>;

/** Gives each target its pizzas, with one for each worker to read. */
async function prepare(testbed: Testbed, storing: readonly Target[], floors: readonly Floor[] = []) {
  const namespace = await testbed.namespace();
  const withPizzas = <Each extends Target>(target: Each) => ({ ...target, pizzas: pizzasOf(target, namespace) });
  const prepared = { storing: storing.map(withPizzas), floors: floors.map(withPizzas) };
  await forEachUpTo(BUSY.inFlight, async (worker) => {
    const name = `read-${worker}`;
    for (const { pizzas } of prepared.storing) await pizzas.create(name);
    const stored = await pizzasOf(testbed.server, namespace).get(name);
    for (const floor of prepared.floors) await floor.can(`${floor.pizzas.path}/${name}`, stored);
  });
  return prepared;
}

export async function requests(testbed: Testbed): Promise<Bar[]> {
  const contenders = await contendersOf(testbed);
  const { storing, floors } = await prepare(testbed, [...contenders.servers, testbed.crd], contenders.floors);
  async function timing(targets: typeof storing, step: Step) {
    const round = (target: (typeof storing)[number]) => measure(target, BUSY, (worker) => step(target.pizzas, worker));
    // Only the servers need more than one warm-up, to compile the verb's code.
    const servers = targets.slice(0, contenders.servers.length);
    await inRounds(servers, round, { rounds: 0, warmUps: 2 });
    return alternate(targets, round, { rounds: roundsOr(7) });
  }

  const compare = headlineTable(testbed, 'Single objects, 64 in flight');
  const gets = await timing([...storing, ...floors], STEPS.get);
  const bars = [
    ...compare('get', gets, 1.35),
    // To a floor all writes are alike, so one measurement does for the three.
    ...compare('create', await timing([...storing, ...floors.slice(0, 1)], STEPS.create), 2),
    ...compare('update', await timing(storing, STEPS.update), 2),
    ...compare('server-side apply', await timing(storing, STEPS.apply), 2),
  ];
  console.log();
  for (const node of testbed.nodes) {
    const { median, lowest, highest } = ratioOf(resultOf(gets, node.name).rates, resultOf(gets, floorName(node)).rates);
    const range = `${percent(lowest)} to ${percent(highest)}`;
    const outcome = verdict(median >= SHARE_OF_FLOOR, percent(SHARE_OF_FLOOR));
    console.log(`On ${node.name}, a get runs at ${percent(median)} of the floor's rate (${range}; ${outcome}).`);
  }
  console.log(`The load generator takes ${figure(resultOf(gets, 'crd').loadCpu)} ms of CPU for each.`);
  return bars;
}

export async function latency(testbed: Testbed): Promise<void> {
  const { storing: targets } = await prepare(testbed, [testbed.server, testbed.crd]);
  const row = table('One request at a time', ['ms', 'Server p50', 'CRD p50', 'Server p99', 'CRD p99', 'Target']);
  async function compare(label: string, round: (target: (typeof targets)[number]) => Promise<Round>) {
    const results = await alternate(targets, round, WARM);
    const [server, crd] = [resultOf(results, 'server'), resultOf(results, 'crd')];
    const figures = [server.p50, crd.p50, server.p99, crd.p99].map(figure);
    row(label, ...figures, verdict(server.p50 <= crd.p50 && server.p99 <= crd.p99, 'no worse'));
  }

  await compare('list of 64', (target) => measure(target, ALONE, () => target.pizzas.list()));
  for (const [verb, step] of Object.entries<Step>(STEPS)) {
    await compare(verb, (target) => measure(target, ALONE, () => step(target.pizzas, 0)));
  }
  let batch = 0;
  await compare('delete', async (target) => {
    const prefix = `doomed-${batch++}`;
    await forEachUpTo(DELETES_PER_BATCH, (index) => target.pizzas.create(`${prefix}-${index}`));
    let deleted = 0;
    return measure(target, { ...ALONE, seconds: 0.5 }, () => target.pizzas.delete(`${prefix}-${deleted++}`));
  });
}
