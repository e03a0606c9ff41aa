import { setTimeout as sleep } from 'node:timers/promises';
import { progress } from '../script.js';
import type { H2Client } from './h2-client.js';
import { list } from './listing.js';
import { alternate, forEachUpTo, measure, WARM } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { comparisons } from './report.js';
import { onEachBackend } from './stores.js';
import { SETTLE_MS, stock, type Testbed } from './testbed.js';

const [PIZZAS, SHELVES] = [50_000, 100];
const BUSY = { inFlight: 4, seconds: 2 };

export async function labels(testbed: Testbed): Promise<void> {
  const namespace = await testbed.namespace();
  async function fill(target: { client: H2Client; group: string }): Promise<void> {
    progress(`Creating ${PIZZAS} pizzas in ${target.group}`);
    const pizzas = pizzasOf(target, namespace);
    await forEachUpTo(PIZZAS, (index) => pizzas.create(`p-${index}`, index % SHELVES));
  }
  await fill(testbed.crd);

  const compare = comparisons('Lists by label, 4 in flight');
  await onEachBackend(async (backend, create) => {
    const { group, handle } = await testbed.startRegrouped(`labels-${backend.toLowerCase()}`);
    await handle.restart([`--storage=${await create()}`]);
    await stock(testbed.plane.client, group);
    const ours = { ...testbed.server, group, pids: () => [handle.process.pid] };
    await fill(ours);
    await sleep(SETTLE_MS);
    const { server, crd } = await alternate(
      [ours, testbed.crd],
      (target) => {
        const path = `${pizzasOf(target, namespace).path}?resourceVersion=0&labelSelector=shelf%3D7`;
        return measure(target, BUSY, () => list(target, path, PIZZAS / SHELVES));
      },
      WARM,
    );
    if (server && crd) compare(`1% of 50,000 by label, on ${backend}`, { server, crd }, 10);
    await handle.remove();
  });
}
