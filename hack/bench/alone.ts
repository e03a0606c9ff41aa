import { request } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { list } from './listing.js';
import { BUSY, measure, percentile, type Measured } from './measure.js';
import { GROUP, pizzasOf } from './pizzas.js';
import { residentMb } from './processes.js';
import { figure, verdict } from './report.js';
import { fillWithPizzas, restartOn, samplePizza } from './stores.js';
import { stock, type Target, type Testbed } from './testbed.js';

/** Restarts the server on a store of its own, and gives it as a target that is reached past the aggregator. */
export async function serveAlone(testbed: Testbed, dir: string): Promise<Target> {
  const { process: daemon, client, port } = testbed.server.handle;
  await daemon.stop();
  await daemon.start([`--storage=level:${dir}`]);
  await stock(client, GROUP);
  return { ...testbed.server, client: await testbed.connect(port) };
}

export async function alone(testbed: Testbed): Promise<void> {
  const storage = `level:${join(testbed.dir, 'alone')}`;
  const [filled, scratch] = [await testbed.namespace(), await testbed.namespace()];
  const sample = await samplePizza(await serveAlone(testbed, storage.slice('level:'.length)), filled);
  await testbed.server.handle.process.stop();
  await fillWithPizzas(storage, sample, 100_000);

  const target = await restartOn(testbed, testbed.server.handle, storage);
  const pizzas = pizzasOf({ ...target, group: GROUP }, scratch);
  await pizzas.create('one');
  const path = pizzasOf({ ...target, group: GROUP }, filled).path;
  console.log(`\n${await concurrentLists(testbed, target, path, () => pizzas.get('one'))}`);
  await testbed.server.handle.restart();
}

/** Twenty full lists at once, five of whose clients never read. */
async function concurrentLists(testbed: Testbed, target: Measured, path: string, get: () => Promise<unknown>) {
  const { port, process: daemon } = testbed.server.handle;
  const reader = { client: await testbed.connect(port) };
  await measure(target, BUSY, get);
  const startMb = residentMb(daemon.pid);
  const options = {
    host: '127.0.0.1',
    port,
    path,
    ca: testbed.ca,
    headers: { authorization: `Bearer ${testbed.user.token}` },
    agent: false,
  };
  const stalled = Array.from({ length: 5 }, () =>
    request(options, (reply) => reply.on('error', () => undefined)).end(),
  );

  let [peakMb, isDone] = [startMb, false];
  const reading = Promise.all(Array.from({ length: 15 }, () => list(reader, path, 100_000))).finally(
    () => (isDone = true),
  );
  const latencies: number[] = [];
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
