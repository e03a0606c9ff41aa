import { setTimeout as sleep } from 'node:timers/promises';
import { alternate, BUSY, counterOf, forEachUpTo, measure, percentile } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { figure, percent, ratios, table, times, verdict } from './report.js';

const [WATCHERS, CONNECTIONS] = [1000, 10];
const ROUND = { rounds: 3 };
const CATCH_UP_LIMIT_MS = 60_000;

/** Runs `work` while a thousand watches are open. `pathOf` gives each its path, up to a `?` or a `&`. */
async function whileWatching(testbed, target, pathOf, work) {
  const probe = pizzasOf(target, 'default');
  const revision = await probe.apply('revision');
  const clients = await Promise.all(Array.from({ length: CONNECTIONS }, () => testbed.connect()));
  const watchers = [];
  for (let index = 0; index < WATCHERS; index++) {
    const watcher = { events: counterOf('{"type":"'), isOpen: true, lastMs: 0 };
    const path = `${pathOf(index)}watch=true&resourceVersion=${revision}`;
    const onData = (chunk) => {
      watcher.events.add(chunk);
      watcher.lastMs = performance.now();
    };
    const ended = () => (watcher.isOpen = false);
    clients[index % CONNECTIONS].stream({ path }, onData).then(ended, ended);
    // kube-apiserver would turn a sudden thousand away.
    if (watchers.push(watcher) % 25 === 0) await sleep(40);
  }
  await sleep(500);
  try {
    if (!watchers.every(({ isOpen }) => isOpen)) throw new Error(`a watch of the ${target.name} was refused`);
    return await work(watchers);
  } finally {
    // Cancelling them all at once would trip the limit on resets of Node 20.
    for (const client of clients) await sleep(50).then(() => client.close());
    await sleep(500);
  }
}

async function untilDelivered(watchers, count) {
  const startMs = performance.now();
  while (watchers.some(({ isOpen, events }) => isOpen && events.count < count)) {
    if (performance.now() - startMs > CATCH_UP_LIMIT_MS) throw new Error('a watcher never got all its events');
    await sleep(2);
  }
  if (watchers.some(({ isOpen, events }) => isOpen && events.count > count))
    throw new Error('a watcher got an event twice');
}

async function fanOut(testbed, target, writers) {
  const pizzas = pizzasOf(target, await testbed.namespace());
  return whileWatching(
    testbed,
    target,
    () => `${pizzas.path}?`,
    async (watchers) => {
      let writes = 0;
      const delays = [];
      while (writes < 9) {
        await sleep(50);
        const startMs = performance.now();
        await pizzas.create();
        await untilDelivered(watchers, ++writes);
        delays.push(
          percentile(
            watchers.map(({ lastMs }) => lastMs - startMs),
            0.5,
          ),
        );
      }

      const startMs = performance.now();
      await measure(target, { inFlight: writers, seconds: 2 }, () => pizzas.create().then(() => writes++));
      await untilDelivered(watchers, writes);
      const events = watchers.reduce((sum, { events }) => sum + events.count - delays.length, 0);
      const dropped = watchers.filter(({ isOpen }) => !isOpen).length;
      return { rate: (events * 1000) / (performance.now() - startMs), dropped, loneMs: percentile(delays, 0.5) };
    },
  );
}

export async function watches(testbed) {
  const targets = [testbed.server, testbed.crd];
  const row = table('1,000 watchers', ['', 'Server', 'CRD', 'Target']);
  const both = (results, show) => [show(results.server), show(results.crd)];
  const rate = ({ rate, spread }) => `${figure(rate)} ±${percent(spread / 2)}`;

  const few = await alternate(targets, (target) => fanOut(testbed, target, 4), ROUND);
  const ratio = few.server.rate / few.crd.rate;
  ratios.set('events to 1,000 watchers', ratio);
  row('Events a second, 4 writers', ...both(few, rate), `${times(ratio)}; ${verdict(ratio >= 1.2, '1.2x')}`);
  row('A lone event, ms to the median watcher', ...both(few, ({ loneMs }) => figure(loneMs)), '');
  const many = await alternate(targets, (target) => fanOut(testbed, target, 16), ROUND);
  row('Events a second, 16 writers', ...both(many, rate), '');
  row(
    'Watchers dropped, 16 writers',
    ...both(many, ({ dropped }) => dropped),
    verdict(many.server.dropped === 0, 'none'),
  );

  const { server } = testbed;
  const pizzas = pizzasOf(server, await testbed.namespace());
  await forEachUpTo(BUSY.inFlight, (worker) => pizzas.update(`w-${worker}`));
  const updates = () => measure(server, BUSY, (worker) => pizzas.update(`w-${worker}`));
  const idlers = {
    nobody: undefined,
    'one name each': (index) => `${pizzas.path}?fieldSelector=metadata.name%3Didle-${index}&`,
    'one namespace each': (index) => `${pizzasOf(server, `idle-${index}`).path}?`,
  };
  const cases = Object.entries(idlers).map(([name, pathOf]) => ({ name, pathOf }));
  await updates();
  const costs = await alternate(
    cases,
    ({ pathOf }) => (pathOf ? whileWatching(testbed, server, pathOf, updates) : updates()),
    ROUND,
  );
  for (const { name } of cases)
    row(`Server CPU ms for an update; idle watchers: ${name}`, figure(costs[name].serverCpu), '', '');
}
