import { setTimeout as sleep } from 'node:timers/promises';
import type { Bar } from './chart.js';
import { contendersOf } from './contenders.js';
import { alternate, BUSY, forEachUpTo, inRounds, measure, percentile, ratioOf, resultOf, roundsOr } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { figure, medianOf, ratioCell, table, verdict } from './report.js';
import type { Target, Testbed } from './testbed.js';
import { untilDelivered, whileWatching, type Watcher } from './watchers.js';

const LONE_EVENTS = 9;
const FEW_ROUNDS = { rounds: 3 };

/** Sends some lone events to a thousand watchers, and then as many as the writers can. */
async function fanOut(testbed: Testbed, target: Target, writers: number) {
  const pizzas = pizzasOf(target, await testbed.namespace());
  async function send(watchers: readonly Watcher[]) {
    let writes = 0;
    const delays: number[] = [];
    while (writes < LONE_EVENTS) {
      await sleep(50);
      const startMs = performance.now();
      await pizzas.create();
      await untilDelivered(watchers, ++writes);
      if (!watchers.every(({ isOpen }) => isOpen)) throw new Error(`${target.name} ended a watch that kept up`);
      const arrivals = watchers.map(({ lastMs }) => lastMs - startMs);
      delays.push(percentile(arrivals, 0.5));
    }

    const startMs = performance.now();
    await measure(target, { inFlight: writers, seconds: 2 }, () => pizzas.create().then(() => writes++));
    await untilDelivered(watchers, writes);
    const events = watchers.reduce((sum, { events }) => sum + events.count - LONE_EVENTS, 0);
    const dropped = watchers.filter(({ isOpen }) => !isOpen).length;
    return { rate: (events * 1000) / (performance.now() - startMs), dropped, loneMs: percentile(delays, 0.5) };
  }
  return whileWatching(testbed, target, () => `${pizzas.path}?`, send);
}

/** Gives a function that picks one figure of one target's rounds. */
async function fanOuts(testbed: Testbed, targets: readonly Target[], writers: number, options: { rounds: number }) {
  const results = await inRounds(targets, (target) => fanOut(testbed, target, writers), options);
  return (target: Target, name: 'rate' | 'dropped' | 'loneMs') => (results.get(target) ?? []).map((each) => each[name]);
}

export async function watches(testbed: Testbed): Promise<Bar[]> {
  const { crd } = testbed;
  const { servers } = await contendersOf(testbed);
  const all = await fanOuts(testbed, [...servers, crd], 4, { rounds: roundsOr(5) });
  const row = table('1,000 watchers', ['', 'Server', 'CRD', 'Ratio', 'Target']);
  const rates = servers.map((server) => {
    const [ours, theirs] = [all(server, 'rate'), all(crd, 'rate')];
    const [ratio, target] = [ratioOf(ours, theirs), 1.2];
    const cells = [medianOf(ours), medianOf(theirs), ratioCell(ratio), verdict(ratio.median >= target, `${target}x`)];
    row(`Events a second, 4 writers, ${server.name}`, ...cells);
    return { label: 'events to 1,000 watchers', series: server.name, ratio, target };
  });
  const lone = servers.map((server) => {
    const [ours, theirs] = [all(server, 'loneMs'), all(crd, 'loneMs')];
    // Less time is better, so the CRD's goes on top.
    const ratio = ratioOf(theirs, ours);
    const cells = [medianOf(ours), medianOf(theirs), ratioCell(ratio), verdict(ratio.median >= 1, 'no slower')];
    row(`A lone event, ms until half have it, ${server.name}`, ...cells);
    return { label: 'a lone event to 1,000 watchers', series: server.name, ratio, target: 1 };
  });
  return [...rates, ...lone];
}

/** Whether watchers are dropped under many writers, and what idle ones cost a write. */
export async function watchCosts(testbed: Testbed): Promise<void> {
  const { server, crd } = testbed;
  const row = table('The cost of 1,000 watchers', ['', 'Server', 'CRD', 'Target']);
  const all = await fanOuts(testbed, [server, crd], 16, FEW_ROUNDS);
  const dropped = (target: Target) => Math.max(...all(target, 'dropped'));
  row('Events a second, 16 writers', medianOf(all(server, 'rate')), medianOf(all(crd, 'rate')), '');
  row('Most watchers dropped in a round', dropped(server), dropped(crd), verdict(dropped(server) === 0, 'none'));

  const pizzas = pizzasOf(server, await testbed.namespace());
  await forEachUpTo(BUSY.inFlight, (worker) => pizzas.update(`w-${worker}`));
  const updates = () => measure(server, BUSY, (worker) => pizzas.update(`w-${worker}`));
  const idlers = {
    nobody: undefined,
    'one name each': (index: number) => `${pizzas.path}?fieldSelector=metadata.name%3Didle-${index}&`,
    'one namespace each': (index: number) => `${pizzasOf(server, `idle-${index}`).path}?`,
  };
  const cases = Object.entries(idlers).map(([name, pathOf]) => ({ ...server, name, pathOf }));
  await updates();
  const costs = await alternate(
    cases,
    ({ pathOf }) => (pathOf ? whileWatching(testbed, server, pathOf, updates) : updates()),
    FEW_ROUNDS,
  );
  for (const { name } of cases)
    row(`Server CPU ms for an update; idle watchers: ${name}`, figure(resultOf(costs, name).serverCpu), '', '');
}
