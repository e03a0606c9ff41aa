import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { TABLES } from '../../src/apiserver/storage/backends/postgres/tables.js';
import { restaurant } from '../../src/restaurant/index.js';
import { startInProcessServer } from '../../src/testing/index.js';
import { runOrThrow } from '../../src/testing/programs/child.js';
import { postgres, takeSnapshot, usePostgres } from '../support/postgres.js';
import { topping, TOPPINGS } from './support/restaurant.js';
import { useScratchDirs } from './support/scratch.js';

describe('a standalone server whose data was put back while it was down', function () {
  this.timeout(240_000);
  usePostgres();
  const scratch = useScratchDirs();

  async function serving(storage, work) {
    const server = await startInProcessServer(
      { name: 'pizza-apiserver', version: '1.0.0', ...restaurant },
      { storage },
    );
    return work(server.client).finally(() => server.stop());
  }
  const update = (client, object, cost) =>
    client.request(`${TOPPINGS}/${object.metadata.name}`, { method: 'PUT', body: { ...object, spec: { cost } } });
  async function firstEvent(client, { metadata }) {
    const watch = await client.stream(`${TOPPINGS}?watch=true&resourceVersion=${metadata.resourceVersion}`);
    return watch.next().finally(() => watch.close());
  }

  const stores = {
    'a level directory'() {
      const dir = join(scratch(), 'data');
      async function save() {
        await runOrThrow(['cp', '-Rp', dir, 'copy'], { cwd: dirname(dir) });
        return () => runOrThrow(['sh', '-c', 'rm -r data && mv copy data'], { cwd: dirname(dir) });
      }
      return { storage: `level:${dir}`, save };
    },
    'a disk snapshot of PostgreSQL': async () => ({
      storage: await postgres.createDatabase(),
      save: () => takeSnapshot(postgres),
    }),
    async "a dump of PostgreSQL's rows, loaded into the same tables"() {
      const storage = await postgres.createDatabase();
      const forEachTable = (statement) => postgres.query(TABLES.map(statement).join(';'), storage);
      async function save() {
        await forEachTable((table) => `CREATE TABLE ${table}_dump AS TABLE ${table}`);
        return () => forEachTable((table) => `DELETE FROM ${table}; INSERT INTO ${table} TABLE ${table}_dump`);
      }
      return { storage, save };
    },
  };

  for (const [what, create] of Object.entries(stores)) {
    it(`answers the lost resourceVersions with 409 and 410, and keeps the rest: ${what}`, async () => {
      const { storage, save } = await create();
      const kept = await serving(storage, async (client) => {
        await client.requestOk(TOPPINGS, { body: topping('olive', 1) });
        return client.requestOk(TOPPINGS, { body: topping('basil', 1) });
      });
      const putBack = await save();
      const [lost, page] = await serving(storage, async (client) => [
        (await update(client, kept, 2)).body,
        await client.requestOk(`${TOPPINGS}?limit=1`),
      ]);
      await putBack();

      await serving(storage, async (client) => {
        const { body: newer } = await update(client, kept, 3);
        expect((await update(client, lost, 4)).status).to.equal(409);
        expect(await firstEvent(client, lost)).to.nested.include({ type: 'ERROR', 'object.code': 410 });
        expect((await client.request(`${TOPPINGS}?limit=1&continue=${page.metadata.continue}`)).status).to.equal(410);
        expect(await firstEvent(client, kept)).to.deep.equal({ type: 'MODIFIED', object: newer });
      });
    });
  }

  it('answers the resourceVersions of an earlier store in memory with 410', async () => {
    const create = (client) => client.requestOk(TOPPINGS, { body: topping('basil', 1) });
    const lost = await serving('memory:', create);
    await serving('memory:', async (client) => {
      await create(client);
      expect((await update(client, lost, 2)).status).to.equal(409);
      expect(await firstEvent(client, lost)).to.nested.include({ type: 'ERROR', 'object.code': 410 });
    });
  });
});
