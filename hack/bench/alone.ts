import { request } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { newPosition } from '../../src/apiserver/storage/backends/backend.js';
import { LevelBackend } from '../../src/apiserver/storage/backends/level/level.js';
import { progress } from '../script.js';
import { list } from './lists.js';
import { alternate, measure, percentile } from './measure.js';
import { GROUP, pizzasOf } from './pizzas.js';
import { residentMb } from './processes.js';
import { figure, percent, table, verdict } from './report.js';
import { BUSY, WARM } from './requests.js';
import { stock } from './testbed.js';

const QUIET_MS = 10_000;

/** Restarts the server on a store of its own, and gives it as a target that is reached past the aggregator. */
export async function serveAlone(testbed, dir) {
  const { process: daemon, client, port } = testbed.server.handle;
  await daemon.stop();
  const startMs = performance.now();
  await daemon.start([`--storage=level:${dir}`]);
  const readySeconds = (performance.now() - startMs) / 1000;
  await sleep(QUIET_MS);
  const memoryMb = residentMb(daemon.pid);
  await stock(client, GROUP);
  return { ...testbed.server, client: await testbed.connect(port), readySeconds, memoryMb };
}

/** Writes copies of one pizza straight into a new store, and gives their bytes. */
async function fill(dir, count, sample) {
  const { metadata } = JSON.parse(sample);
  let total = 0;
  async function* chunks() {
    for (let start = 0; start < count; start += 1000) {
      yield Array.from({ length: 1000 }, (_, offset) => {
        const [name, revision] = [`p-${start + offset}`, start + offset + 2];
        const text = sample.replace(metadata.name, name).replace(metadata.uid, crypto.randomUUID());
        const bytes = Buffer.from(text.replace(/(?<="resourceVersion":")\d+/, revision));
        total += bytes.length;
        return { key: `${GROUP}/pizzas/${metadata.namespace}/${name}`, revision, bytes };
      });
    }
  }
  const backend = await LevelBackend.open(dir);
  await backend.fill(chunks(), () => newPosition(count + 2)).finally(() => backend.close());
  // One write of this size is replayed at the next start, which a store that grew bit by bit does not pay for.
  await (await LevelBackend.open(dir)).close();
  return total;
}

export async function alone(testbed) {
  const [filled, scratch] = [await testbed.namespace(), await testbed.namespace()];
  await pizzasOf(testbed.server, filled).create('the-sample');
  const sample = await pizzasOf(testbed.server, filled).get('the-sample');

  const row = table('The server alone', [
    'Pizzas',
    'Stored MB',
    'Resident MB',
    'Ready in s',
    'Gets a second',
    'Creates a second',
  ]);
  let empty, concurrentListsReport;
  for (const count of [0, 100_000, 1_000_000]) {
    progress(`Serving ${count} pizzas`);
    const dir = join(testbed.dir, `alone-${count}`);
    const storedMb = (await fill(dir, count, sample)) / 1e6;
    const target = await serveAlone(testbed, dir);
    const pizzas = pizzasOf(target, scratch);
    await pizzas.create('one');
    if (count === 100_000)
      concurrentListsReport = await concurrentLists(testbed, target, pizzasOf(target, filled).path, () =>
        pizzas.get('one'),
      );
    const rateOf = async (step) => (await alternate([target], () => measure(target, BUSY, step), WARM)).server.rate;
    const found = {
      ...target,
      gets: await rateOf(() => pizzas.get('one')),
      creates: await rateOf(() => pizzas.create()),
    };
    empty ??= found;

    const judged = (value, limit) => `${figure(value)} (${verdict(value <= limit, figure(limit))})`;
    const kept = (verb) => `${figure(found[verb])}${count ? ` (${percent(found[verb] / empty[verb])})` : ''}`;
    const memory = judged(found.memoryMb, count ? empty.memoryMb + 2.5 * storedMb : 110);
    row(
      figure(count),
      figure(storedMb),
      memory,
      judged(found.readySeconds, count ? 30 : 1.5),
      kept('gets'),
      kept('creates'),
    );
  }
  console.log(`\n${concurrentListsReport}`);
  await testbed.server.handle.restart();
}

/** Twenty full lists at once, five of whose clients never read. */
async function concurrentLists(testbed, target, path, get) {
  const { port, process: daemon } = testbed.server.handle;
  const reader = { client: await testbed.connect(port) };
  await measure(target, BUSY, get);
  const startMb = residentMb(daemon.pid);
  const { cert, key } = testbed.user;
  const options = {
    host: '127.0.0.1',
    port,
    path,
    ca: testbed.plane.authorities.serving.cert,
    cert,
    key,
    agent: false,
  };
  const stalled = Array.from({ length: 5 }, () =>
    request(options, (reply) => reply.on('error', () => undefined)).end(),
  );

  let [peakMb, isDone] = [startMb, false];
  const reading = Promise.all(Array.from({ length: 15 }, () => list(reader, path, 100_000))).finally(
    () => (isDone = true),
  );
  const latencies = [];
  while (!isDone) {
    const startMs = performance.now();
    await get();
    latencies.push(performance.now() - startMs);
    peakMb = Math.max(peakMb, residentMb(daemon.pid));
    await sleep(5);
  }
  await reading;
  for (const each of stalled) each.on('error', () => undefined).destroy();
  const [grownMb, p99] = [peakMb - startMb, percentile(latencies, 0.99)];
  return (
    `During 20 full lists of 100,000, five of them stalled, memory grew by ${figure(grownMb)} MB ` +
    `(${verdict(grownMb <= 100, '100')}), and a get's p99 was ${figure(p99)} ms (${verdict(p99 <= 50, '50')}).`
  );
}
