import { setTimeout as sleep } from 'node:timers/promises';
import { progress } from '../script.js';
import { list } from './listing.js';
import { alternate, forEachUpTo, measure, WARM } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { comparisons, figure } from './report.js';
import { SETTLE_MS } from './testbed.js';

export const SIZES = [5000, 50_000];
/** With 64 at once, the CRD's largest lists would outlast the 60 s that a request has. Four keep the cores busy. */
const BUSY = { inFlight: 4, seconds: 2 };
const SLOW = { rounds: 3, warmUps: 0 };
const TABLE = { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io' };

export async function lists(testbed) {
  const { server, crd, floor } = testbed;
  const pathOf = (target, size) => pizzasOf(target, `size-${size}`).path;
  for (const size of SIZES) {
    progress(`Creating ${size} pizzas in each`);
    const namespace = await testbed.namespace(`size-${size}`);
    for (const target of [server, crd]) {
      const pizzas = pizzasOf(target, namespace);
      await forEachUpTo(size, (index) => pizzas.create(`p-${index}`, index % 100));
    }
    await floor.can(pathOf(floor, size), (await server.handle.client.request(pathOf(server, size))).bytes);
  }
  await sleep(SETTLE_MS);

  const compare = comparisons('Lists, 4 in flight');
  const timing = (targets, size, query, expected = size, headers = {}) =>
    alternate(
      targets,
      (target) => measure(target, BUSY, () => list(target, `${pathOf(target, size)}?${query}`, expected, headers)),
      expected > SIZES[0] ? SLOW : WARM,
    );
  for (const size of SIZES)
    compare(`list of ${figure(size)}`, await timing([server, crd, floor], size, 'resourceVersion=0'), 7);
  for (const size of SIZES)
    compare(`Table of ${figure(size)}, in pages`, await timing([server, crd], size, 'limit=500', size, TABLE), 3);
}
