import { alternate, BUSY, forEachUpTo, measure, WARM } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { comparisons, figure, percent, table, verdict } from './report.js';

const ALONE = { inFlight: 1, seconds: 2 };
/** More than either can delete in that time. */
const DELETES_PER_BATCH = 1000;

/** Each worker has a pizza of its own. */
const STEPS = {
  get: (pizzas, worker) => pizzas.get(`read-${worker}`),
  create: (pizzas) => pizzas.create(),
  update: (pizzas, worker) => pizzas.update(`updated-${worker}`),
  apply: (pizzas, worker) => pizzas.apply(`applied-${worker}`),
};

async function prepare(testbed) {
  const { server, crd, floor } = testbed;
  const namespace = await testbed.namespace();
  const pizzas = new Map([server, crd, floor].map((target) => [target, pizzasOf(target, namespace)]));
  await forEachUpTo(BUSY.inFlight, async (worker) => {
    const name = `read-${worker}`;
    for (const target of [server, crd]) await pizzas.get(target).create(name);
    await floor.can(`${pizzas.get(floor).path}/${name}`, await pizzas.get(server).get(name));
  });
  return pizzas;
}

export async function requests(testbed) {
  const pizzas = await prepare(testbed);
  const compare = comparisons('Single objects, 64 in flight');
  const results = {};
  for (const [verb, target] of Object.entries({ get: 1.35, create: 2, update: 2, apply: 2 })) {
    const round = (each) => measure(each, BUSY, (worker) => STEPS[verb](pizzas.get(each), worker));
    compare(verb, (results[verb] = await alternate([...pizzas.keys()], round, WARM)), target);
  }
  const { server, floor } = results.get;
  const share = server.rate / floor.rate;
  console.log(`\nA get runs at ${percent(share)} of the floor's rate (${verdict(share >= 0.85, '85%')}).`);
  console.log(`The load generator takes ${figure(server.loadCpu)} ms of CPU for each.`);
}

export async function latency(testbed) {
  const targets = [testbed.server, testbed.crd];
  const pizzas = await prepare(testbed);
  const row = table('One request at a time', ['ms', 'Server p50', 'CRD p50', 'Server p99', 'CRD p99', 'Target']);
  async function compare(label, round) {
    const { server, crd } = await alternate(targets, round, WARM);
    const figures = [server.p50, crd.p50, server.p99, crd.p99].map(figure);
    row(label, ...figures, verdict(server.p50 <= crd.p50 && server.p99 <= crd.p99, 'no worse'));
  }

  await compare('list of 64', (target) => measure(target, ALONE, () => pizzas.get(target).list()));
  for (const [verb, step] of Object.entries(STEPS)) {
    await compare(verb, (target) => measure(target, ALONE, () => step(pizzas.get(target), 0)));
  }
  let batch = 0;
  await compare('delete', async (target) => {
    const names = Array.from({ length: DELETES_PER_BATCH }, (_, index) => `doomed-${batch++}-${index}`);
    await forEachUpTo(DELETES_PER_BATCH, (index) => pizzas.get(target).create(names[index]));
    return measure(target, { ...ALONE, seconds: 0.5 }, () => pizzas.get(target).delete(names.pop()));
  });
}
