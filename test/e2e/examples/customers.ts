import { expect } from 'chai';
import { postgres } from '../../support/postgres.js';
import { eventually, plane } from '../support/index.js';
import { cellsOf, mergePatch } from '../support/restaurant.js';

const API = '/apis/crm.example.com/v1';

/** A million rows: a thousand in each of the regions r000 to r999. */
export const createCustomers = (database) =>
  postgres.query(
    `CREATE TABLE customers (id bigserial, region text COLLATE "C", login text COLLATE "C", email text COLLATE "C",
       plan text, seats int, created timestamptz DEFAULT now());
     INSERT INTO customers (region, login, email, plan, seats)
       SELECT 'r' || lpad((n / 1000)::text, 3, '0'), 'u' || n, n || '@example.com',
         CASE WHEN n % 250 = 0 THEN 'Team' ELSE 'Free' END, 1 FROM generate_series(0, 999999) n;
     ALTER TABLE customers ADD PRIMARY KEY (region, login), OWNER TO apiserver;
     CREATE INDEX ON customers (email);
     ANALYZE customers`,
    database,
  );

export const customer = (name, spec) => ({
  apiVersion: 'crm.example.com/v1',
  kind: 'Customer',
  metadata: { name },
  spec,
});

export function describeCustomers(scene) {
  describe('a PostgreSQL table of a million rows', () => {
    const rows = () =>
      postgres.query(`SELECT login, plan, seats FROM customers WHERE region = '${scene.namespace}'`, scene.database);

    it('is listed in pages, and selected with or without the help of the database', async () => {
      expect((await scene.kubectl('get customers -n r777 -o name --chunk-size=300')).trim().split('\n')).to.have.length(
        1000,
      );
      expect(
        cellsOf(await scene.kubectl('get customers -A --field-selector=spec.email=999999@example.com')),
      ).to.deep.equal([
        ['NAMESPACE', 'NAME', 'EMAIL', 'PLAN', 'SEATS'],
        ['r999', 'u999999', '999999@example.com', 'Free', '1'],
      ]);
      const teams = await scene.kubectl(
        'get customers -n r500 --field-selector=spec.plan=Team -o jsonpath={.items[*].metadata.name}',
      );
      expect(teams).to.equal('u500000 u500250 u500500 u500750');
    });

    it('takes applies and patches, and no dry run', async () => {
      await scene.kubectl('apply --server-side -f -', customer('ann', { email: 'a@example.com' }));
      await scene.kubectl('patch customer ann -p {"spec":{"seats":5}}');
      await scene.kubectl('apply --server-side -f -', customer('ann', { email: 'a@example.com', plan: 'Team' }));
      await scene.kubectl('create --dry-run=server -f -', customer('bob', { email: "'; DROP TABLE customers; --" }));
      expect(await rows()).to.deep.equal([{ login: 'ann', plan: 'Team', seats: 5 }]);
    });

    it("refuses a write that would undo another program's", async () => {
      const customers = `${API}/namespaces/${scene.namespace}/customers`;
      const body = await plane.client.requestOk(customers, { body: customer('ann', { email: 'a@example.com' }) });
      await postgres.query(`UPDATE customers SET seats = 9 WHERE region = '${scene.namespace}'`, scene.database);
      expect((await plane.client.request(`${customers}/ann`, { method: 'PUT', body })).status).to.equal(409);
      const patched = (await mergePatch(`${customers}/ann`, { spec: { plan: 'Team' } })).body;
      expect([patched.metadata.uid, patched.spec.seats]).to.deep.equal([body.metadata.uid, 9]);
    });

    it('answers 503 while the database is down, and then recovers', async () => {
      const statusOf = async (name) => (await plane.client.request(`${API}/namespaces/r000/customers/${name}`)).status;
      await postgres.stop();
      try {
        expect([await statusOf('u1'), await statusOf('nobody')]).to.deep.equal([503, 503]);
      } finally {
        await postgres.start();
      }
      await eventually(async () => expect([await statusOf('u1'), await statusOf('nobody')]).to.deep.equal([200, 404]));
    });
  });
}
