import { setTimeout as sleep } from 'node:timers/promises';
import { progress } from '../script.js';
import { alternate, counterOf, forEachUpTo, measure } from './measure.js';
import { ITEM_MARK, pizzasOf } from './pizzas.js';
import { comparisons, figure } from './report.js';
import { SETTLE_MS } from './testbed.js';

export const SIZES = [5000, 50_000];
/** With 64 at once, the CRD's largest lists would outlast the 60 s that a request has. Four keep the cores busy. */
const BUSY = { inFlight: 4, seconds: 2 };
const SLOW = { rounds: 3, warmUps: 0 };
const TABLE = { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io' };
const CONTINUE = /"continue":"([^"]+)"/;

/** Follows the pages, and throws unless they hold exactly `expected` objects. */
export async function list({ client }, path, expected, headers = {}) {
  const items = counterOf(ITEM_MARK);
  for (let token = ''; token !== undefined;) {
    let [first, last] = ['', Buffer.alloc(0)];
    await client.stream({ path: token ? `${path}&continue=${token}` : path, headers }, (chunk) => {
      items.add(chunk);
      if (first.length < 1000) first += chunk.toString('latin1', 0, 1000);
      if (chunk.length > 0) last = chunk;
    });
    token = (CONTINUE.exec(first) ?? CONTINUE.exec(last.toString('latin1')))?.[1];
    if (token === undefined && items.count !== expected) {
      throw new Error(`${path} gave ${items.count} of ${expected} objects: ${first.slice(0, 300)}`);
    }
  }
}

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
      expected > SIZES[0] ? SLOW : {},
    );
  for (const size of SIZES)
    compare(`list of ${figure(size)}`, await timing([server, crd, floor], size, 'resourceVersion=0'), 7);
  for (const size of SIZES)
    compare(`Table of ${figure(size)}, in pages`, await timing([server, crd], size, 'limit=500', size, TABLE), 3);
  compare(
    '1% of 50,000 by label',
    await timing([server, crd], 50_000, 'resourceVersion=0&labelSelector=shelf%3D7', 500),
    3,
  );
}
