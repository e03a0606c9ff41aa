import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { serveAlone } from './alone.js';
import { list } from './listing.js';
import { forEachUpTo, measure } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { residentMb } from './processes.js';
import { figure, table } from './report.js';
import type { Testbed } from './testbed.js';

const MINUTES = 10;
const [PIZZAS, WORKERS, WATCHERS] = [5000, 16, 10];

const diskMb = (dir: string) =>
  readdirSync(dir).reduce((sum, file) => sum + (statSync(join(dir, file), { throwIfNoEntry: false })?.size ?? 0), 0) /
  1e6;

/** Every verb, over a fixed number of pizzas, with lists in both versions and watches that come and go. */
export async function soak(testbed: Testbed): Promise<void> {
  const dir = join(testbed.dir, 'soak');
  const target = await serveAlone(testbed, dir);
  const [menu, busy] = [pizzasOf(target, await testbed.namespace()), pizzasOf(target, await testbed.namespace())];
  await forEachUpTo(PIZZAS, (index) => menu.update(`p-${index}`));

  let turn = 0;
  async function step(worker: number) {
    const own = `p-${(turn++ * WORKERS + worker) % (PIZZAS - (PIZZAS % WORKERS))}`;
    if (turn % 500 === 0)
      await list(target, menu.path.replace('v1beta1', turn % 1000 ? 'v1beta1' : 'v1alpha1'), PIZZAS);
    await menu.update(own);
    await menu.get(own);
    await busy.apply(`applied-${worker}`);
    await busy.create(`brief-${worker}`);
    await busy.delete(`brief-${worker}`);
  }

  const row = table('Ten minutes of mixed load', ['Minute', 'Requests a second', 'Peak resident MB', 'Peak disk MB']);
  for (let minute = 1; minute <= MINUTES; minute++) {
    const watch = () => target.client.stream({ path: `${busy.path}?watch=true&timeoutSeconds=58` }, () => undefined);
    const peak = { memory: 0, disk: 0 };
    const sampler = setInterval(() => {
      peak.memory = Math.max(peak.memory, residentMb(target.pids()[0]));
      peak.disk = Math.max(peak.disk, diskMb(dir));
    }, 500);
    const [{ rate }] = await Promise.all([
      measure(target, { inFlight: WORKERS, seconds: 60 }, step),
      ...Array.from({ length: WATCHERS }, watch),
    ]).finally(() => clearInterval(sampler));
    row(minute, figure(rate * 5), figure(peak.memory), figure(peak.disk));
  }
  await testbed.server.handle.restart();
}
