import { randomInt } from 'node:crypto';
import { encodeToken } from '../../src/apiserver/registry/continue-token.js';
import { list } from './listing.js';
import { alternate, BUSY, counterOf, measure, WARM } from './measure.js';
import { GROUP, ITEM_MARK, pizzasOf } from './pizzas.js';
import { peakMib } from './processes.js';
import { atMost, figure, shareOf, table } from './report.js';
import { fillWithPizzas, onEachBackend, PIZZAS_PER_SHELF, restartOn, samplePizza } from './stores.js';
import { stock, type Testbed } from './testbed.js';

const [FEW, MANY] = [5000, Number(process.env.BENCH_PIZZAS ?? 3_000_000)];
const ALONE = { inFlight: 1, seconds: 5 };
const MIXED = { inFlight: 64, seconds: 60 };
const WATCHERS = 10;

/** Millions of pizzas, beside a store of a few thousand. The two servers are measured in turn. */
export async function many(testbed: Testbed): Promise<void> {
  const namespace = await testbed.namespace();
  const sample = await samplePizza(testbed.server, namespace);
  const small = await testbed.startRegrouped('small');
  const row = table(`${figure(MANY)} pizzas`, [
    'Store',
    'Ready in s',
    'After kill -9',
    'Gets a second',
    'Creates a second',
    'Page of 500, ms',
    '100 by label, ms',
    'Peak MiB',
  ]);

  await onEachBackend(async (backend, create) => {
    async function serve(name: string, { handle, group }: typeof small, count: number) {
      const storage = await create();
      await fillWithPizzas(storage, sample, count);
      const target = await restartOn(testbed, handle, storage);
      await stock(handle.client, group);
      return { ...target, name, count, storage, pizzas: pizzasOf({ ...target, group }, namespace) };
    }
    const big = await serve('many', { handle: testbed.server.handle, group: GROUP }, MANY);
    // Second, since a connection does not stay open through the long filling.
    const few = await serve('few', small, FEW);
    const { pizzas } = big;
    const anyName = (count: number) => `p-${randomInt(count)}`;
    const newName = () => `${anyName(MANY)}-${randomInt(2 ** 32)}`;

    async function compared(step: (target: typeof big) => Promise<unknown>): Promise<string> {
      const found = await alternate([few, big], (target) => measure(target, BUSY, () => step(target)), WARM);
      const [rate = NaN, smallRate = NaN] = [found.many?.rate, found.few?.rate];
      return `${figure(rate)}: ${shareOf(rate, smallRate, 0.7)}`;
    }
    async function pageAtAnyDepth(): Promise<void> {
      const token = encodeToken({ after: anyName(MANY * 0.3) });
      const items = counterOf(ITEM_MARK);
      await big.client.stream({ path: `${pizzas.path}?limit=500&continue=${token}` }, (chunk) => items.add(chunk));
      if (items.count !== 500) throw new Error(`a page had ${items.count} pizzas`);
    }
    // New pizzas are on the first shelf, and no other changes.
    const byLabel = () =>
      list(big, `${pizzas.path}?labelSelector=shelf%3D${randomInt(1, MANY / PIZZAS_PER_SHELF)}`, PIZZAS_PER_SHELF);
    const latencyOf = async (step: () => Promise<unknown>) => atMost((await measure(big, ALONE, step)).p50, 50);

    async function mixedStep(worker: number): Promise<unknown> {
      if (worker === 0) return pageAtAnyDepth();
      if (worker === 1) return byLabel();
      if (worker % 4 === 2) return pizzas.create(newName());
      return worker % 4 === 3 ? pizzas.annotate(anyName(MANY)) : pizzas.get(anyName(MANY));
    }
    async function mixedLoad(): Promise<unknown> {
      const query = `watch=true&sendInitialEvents=false&resourceVersionMatch=NotOlderThan&timeoutSeconds=${MIXED.seconds}`;
      const watch = () => big.client.stream({ path: `${pizzas.path}?${query}` }, () => undefined);
      return Promise.all([measure(big, MIXED, mixedStep), ...Array.from({ length: WATCHERS }, watch)]);
    }

    const cells: string[] = [];
    const mib = await peakMib(big.pids()[0], async () => {
      cells.push(await compared((target) => target.pizzas.get(anyName(target.count))));
      cells.push(await compared((target) => target.pizzas.create(newName())));
      cells.push(await latencyOf(pageAtAnyDepth), await latencyOf(byLabel));
      await mixedLoad();
    });
    const killed = await restartOn(testbed, testbed.server.handle, big.storage, { kill: true });
    row(backend, atMost(big.readySeconds, 3), atMost(killed.readySeconds, 3), ...cells, atMost(mib, 512));
    await Promise.all([small.handle.restart(), testbed.server.handle.restart()]);
  });
  await small.handle.remove();
}
