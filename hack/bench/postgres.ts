import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AggregatedServer } from '../../src/testing/index.js';
import { startPostgres } from '../../src/testing/postgres/postgres.js';
import { alternate, BUSY, measure, resultOf, WARM, type Measured } from './measure.js';
import { pizzasOf } from './pizzas.js';
import { comparisons } from './report.js';
import { SETTLE_MS, stock, type Testbed } from './testbed.js';

export async function postgres(testbed: Testbed): Promise<void> {
  const dir = await mkdtemp(join(tmpdir(), 'bench-postgres-'));
  testbed.teardown.add(() => rm(dir, { recursive: true, force: true }));
  const database = await startPostgres({ dir });
  testbed.teardown.add(() => database.close());
  const storage = `--storage=${await database.createDatabase()}`;
  const namespace = await testbed.namespace();
  const crdPizzas = [pizzasOf(testbed.crd, namespace)];

  const compare = comparisons('PostgreSQL, 64 in flight');
  const servers: { handle: AggregatedServer; pizzas: ReturnType<typeof pizzasOf> }[] = [];
  for (const count of [1, 3]) {
    while (servers.length < count) {
      const { group, handle } = await testbed.startRegrouped(`pg${servers.length}`);
      await handle.restart([storage]);
      if (servers.push({ handle, pizzas: pizzasOf({ ...testbed.server, group }, namespace) }) === 1)
        await stock(testbed.plane.client, group);
    }
    await sleep(SETTLE_MS);
    const server = { name: 'server', pids: () => servers.map(({ handle }) => handle.process.pid) };
    const round = (target: Measured) => {
      const all = target === server ? servers.map(({ pizzas }) => pizzas) : crdPizzas;
      return measure(target, BUSY, async (worker) => all[worker % all.length]?.create());
    };
    // Each process compiles its own code, and gets only its share of the requests.
    for (let warmUp = 0; warmUp < 5 * count; warmUp++) await round(server);
    const results = await alternate([server, testbed.crd], round, WARM);
    compare(
      `create on PostgreSQL, ${count} ${count === 1 ? 'server' : 'servers'}`,
      { server: resultOf(results, 'server'), crd: resultOf(results, 'crd') },
      1.3,
    );
  }
  for (const { handle } of servers) await handle.remove();
  await database.stop();
}
