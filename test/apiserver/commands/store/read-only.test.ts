import { expect } from 'chai';
import { postgres, usePostgres } from '../../../support/postgres.js';
import { stock, storeOk, usePlaces } from './support.js';

describe('store backup and store verify, on a fresh clone of a PostgreSQL database', () => {
  usePostgres();
  const { path } = usePlaces();
  let clone, name;

  beforeEach(async () => {
    const original = await postgres.createDatabase();
    await stock(original, ['a']);
    [clone, name] = [`${original}_clone`, new URL(original).pathname.slice(1)];
    await postgres.query(`CREATE DATABASE ${name}_clone TEMPLATE ${name}`);
  });

  async function expectReadable(url) {
    expect(await storeOk(['verify', '--storage', url])).to.include('is sound: 1 object at revision 2.');
    expect(await storeOk(['backup', path(), '--storage', url])).to.equal('Backed up 1 object at revision 2.\n');
  }

  it('write nothing, and take no lock on the head', async () => {
    const head = () => postgres.query('SELECT xmin, xmax, * FROM apiserver_head', clone);
    const before = await head();
    await expectReadable(clone);
    expect(await head()).to.deep.equal(before);
  });

  it('work with a role that may only select', async () => {
    const username = `${name}_reader`;
    await postgres.query(`CREATE ROLE ${username} LOGIN PASSWORD '${postgres.password}'`);
    await postgres.query(`GRANT SELECT ON ALL TABLES IN SCHEMA public TO ${username}`, clone);
    await expectReadable(Object.assign(new URL(clone), { username }).href);
  });
});
