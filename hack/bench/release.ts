import { setTimeout as sleep } from 'node:timers/promises';
import { progress } from '../script.js';
import { list } from './listing.js';
import { alternate, BUSY, forEachUpTo, measure, WARM } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { figure, rateOf, shareOf, table } from './report.js';
import { onEachBackend } from './stores.js';
import { SETTLE_MS, stock, type Testbed } from './testbed.js';

const LISTED = 1000;

/** Small stores through the aggregator, beside another release. `BENCH_RELEASE` is a built checkout of that. */
export async function release(testbed: Testbed): Promise<void> {
  const checkout = process.env.BENCH_RELEASE;
  if (checkout === undefined) return progress('Set BENCH_RELEASE to a built checkout to compare with another release');
  const servers = {
    now: await testbed.startRegrouped('now'),
    then: await testbed.startRegrouped('then', { checkout }),
  };
  const row = table('Beside another release', [
    'Per second',
    'This',
    'The other',
    'Share',
    'Server CPU ms, this / the other',
  ]);

  await onEachBackend(async (backend, create) => {
    const [namespace, listed] = [await testbed.namespace(), await testbed.namespace()];
    async function serve(name: keyof typeof servers) {
      const { handle, group } = servers[name];
      await handle.restart([`--storage=${await create()}`]);
      await stock(testbed.plane.client, group);
      const { client } = testbed.server;
      const menu = pizzasOf({ client, group }, listed);
      await forEachUpTo(LISTED, (index) => menu.create(`p-${index}`));
      return { name, client, pids: () => [handle.process.pid], menu, pizzas: pizzasOf({ client, group }, namespace) };
    }
    const targets = [await serve('now'), await serve('then')];
    await sleep(SETTLE_MS);
    type Step = (target: (typeof targets)[number], worker: number) => Promise<unknown>;
    const steps: Record<string, Step> = {
      get: ({ menu }, worker) => menu.get(`p-${worker}`),
      'list of 1,000': (target) => list(target, target.menu.path, LISTED),
      update: ({ pizzas }, worker) => pizzas.update(`updated-${worker}`),
      apply: ({ pizzas }, worker) => pizzas.apply(`applied-${worker}`),
      create: ({ pizzas }) => pizzas.create(),
    };
    for (const [verb, step] of Object.entries(steps)) {
      const { now, then } = await alternate(
        targets,
        (target) => measure(target, BUSY, (worker) => step(target, worker)),
        WARM,
      );
      const share = shareOf(now?.rate ?? NaN, then?.rate ?? NaN, 0.9);
      row(
        `${verb}, ${backend}`,
        rateOf(now),
        rateOf(then),
        share,
        `${figure(now?.serverCpu)} / ${figure(then?.serverCpu)}`,
      );
    }
    for (const { handle } of Object.values(servers)) await handle.restart();
  });
  for (const { handle } of Object.values(servers)) await handle.remove();
}
