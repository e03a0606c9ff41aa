import { join } from 'node:path';
import { expect } from 'chai';
import { customers } from '../../src/examples/customers/customers.js';
import { database } from '../../src/examples/customers/database.js';
import { examples } from '../../src/examples/index.js';
import { silentLogger } from '../../src/machinery/logger.js';
import { eventually, startInProcessServer } from '../../src/testing/index.js';
import { storeOk } from '../apiserver/commands/store/support.js';
import { useScratchDirs } from '../e2e/support/scratch.js';
import { postgres, usePostgres } from '../support/postgres.js';

const CUSTOMERS = '/apis/crm.example.com/v1/namespaces/east/customers';
const TABLE = `CREATE TABLE customers (id bigserial, region text, login text, email text, plan text, seats int,
  created timestamptz DEFAULT now(), PRIMARY KEY (region, login)); ALTER TABLE customers OWNER TO apiserver`;
const api = { name: 'crm', version: '0', resources: [customers], dependencies: [database] };

describe('the customers example, in process', () => {
  usePostgres();

  it('turns ready once its table is there, serves it, and leaves no connection behind', async () => {
    const url = await postgres.createDatabase();
    const { client, stop } = await startInProcessServer(api, { flags: { '--database-url': url }, log: silentLogger });
    const connections = async () =>
      (
        await postgres.query(
          "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND usename = 'apiserver' AND pid <> pg_backend_pid()",
          url,
        )
      ).length;
    try {
      expect((await client.request('/readyz/database')).status).to.equal(500);
      await postgres.query(TABLE, url);
      await eventually(() => client.requestOk('/readyz'));
      await client.requestOk(CUSTOMERS, { body: { metadata: { name: 'ann' }, spec: { email: 'ann@example.com' } } });
      expect(await postgres.query('SELECT region, login FROM customers', url)).to.deep.equal([
        { region: 'east', login: 'ann' },
      ]);
      expect(await connections()).to.be.above(0);
    } finally {
      await stop();
    }
    await eventually(async () => expect(await connections()).to.equal(0));
  });
});

describe("the examples' store commands", () => {
  const scratch = useScratchDirs();

  it('need neither the database nor its flag', async () => {
    const dir = scratch();
    const [storage, file] = [`level:${join(dir, 'store')}`, join(dir, 'backup')];
    await (await startInProcessServer({ ...api, resources: [], dependencies: [] }, { storage })).stop();
    await storeOk(['backup', file, `--storage=${storage}`], { api: examples });
    expect(await storeOk(['verify', file], { api: examples })).to.contain('sound');
  });
});
