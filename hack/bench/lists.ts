import { setTimeout as sleep } from 'node:timers/promises';
import { progress } from '../script.js';
import type { Bar } from './chart.js';
import { contendersOf, floorName, type Floor } from './contenders.js';
import { headlineTable } from './headline.js';
import { list } from './listing.js';
import { alternate, forEachUpTo, measure, resultOf, roundsOr, WARM } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { comparisons, figure } from './report.js';
import { SETTLE_MS, type Target, type Testbed } from './testbed.js';

export const SIZES = [5000, 50_000] as const;
const ALONE = { inFlight: 1, seconds: 2 };
/** With 64 at once, the CRD's largest lists would outlast the 60 s that a request has. Four keep the cores busy. */
const BUSY = { inFlight: 4, seconds: 2 };
const SLOW = { rounds: 3, warmUps: 0 };
const TABLE = { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io' };
/** kube-apiserver serves a consistent list from its cache only on etcd 3.4.31, 3.5.13 or later. This one it always does. */
const FROM_CACHE = 'resourceVersion=0';

/** Gives each target a namespace of so many pizzas, and the function that lists them. */
async function fill(testbed: Testbed, size: number, storing: readonly Target[], floors: readonly Floor[]) {
  progress(`Creating ${size} pizzas in each`);
  const namespace = await testbed.namespace();
  const pathOf = (target: Target) => pizzasOf(target, namespace).path;
  for (const target of storing) {
    const pizzas = pizzasOf(target, namespace);
    await forEachUpTo(size, (index) => pizzas.create(`p-${index}`, index % 100));
  }
  const { bytes } = await testbed.server.handle.client.request(pathOf(testbed.server));
  for (const floor of floors) await floor.can(pathOf(floor), bytes);
  await sleep(SETTLE_MS);
  return (target: Target, query: string, headers = {}) => list(target, `${pathOf(target)}?${query}`, size, headers);
}

/** One at a time, as a controller lists when it starts. */
export async function listAlone(testbed: Testbed): Promise<Bar[]> {
  const [size] = SIZES;
  const { servers, floors } = await contendersOf(testbed);
  const [storing, floor] = [[...servers, testbed.crd], floors.slice(0, 1)];
  const listOf = await fill(testbed, size, storing, floor);
  const results = await alternate(
    [...storing, ...floor],
    (target) => measure(target, ALONE, () => listOf(target, FROM_CACHE)),
    { rounds: roundsOr(5) },
  );
  return headlineTable(testbed, 'Lists, one at a time')(`list of ${figure(size)}`, results, 7);
}

export async function lists(testbed: Testbed): Promise<void> {
  const storing = [testbed.server, testbed.crd];
  const floor = (await contendersOf(testbed)).floors.slice(0, 1);
  const filled = [];
  for (const size of SIZES) filled.push({ size, listOf: await fill(testbed, size, storing, floor) });

  const compare = comparisons('Lists, 4 in flight');
  for (const { size, listOf } of filled) {
    async function timing(targets: readonly Target[], query: string, headers = {}) {
      const round = (target: Target) => measure(target, BUSY, () => listOf(target, query, headers));
      const results = await alternate(targets, round, size > SIZES[0] ? SLOW : WARM);
      const [server, crd] = [resultOf(results, 'server'), resultOf(results, 'crd')];
      return { server, crd, floor: results[floorName(testbed.nodes[0])] };
    }
    compare(`list of ${figure(size)}`, await timing([...storing, ...floor], FROM_CACHE), 7);
    compare(`Table of ${figure(size)}, in pages`, await timing(storing, 'limit=500', TABLE), 3);
  }
}
