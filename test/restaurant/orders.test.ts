import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../src/apiserver/storage/backends/memory.js';
import { restaurant } from '../../src/restaurant/index.js';
import { GROUP, order, ordersIn, pizza, pizzasIn, topping, TOPPINGS } from '../e2e/support/restaurant.js';
import { failureIn, fieldsIn } from '../fixtures/library-objects.js';
import { useApiServers } from '../support/api-server.js';

const api = { name: 'restaurant', version: '1', ...restaurant };
const ORDERS = ordersIn('east');
const DIAVOLA = `${pizzasIn('east')}/diavola`;

describe('orders', () => {
  const start = useApiServers();
  let database, server;
  beforeEach(async () => {
    database = memoryDatabase();
    server = await start({ api, backend: new MemoryBackend(database) });
    for (const args of [
      ['chili', 1, 6],
      ['salami', 1, 10],
      ['tomato', 1],
    ])
      await server.post(TOPPINGS, topping(...args));
    await server.post(pizzasIn('east'), pizza('diavola', { tomato: 1, salami: 3, chili: 2 }));
  });
  const place = (name, count, query = '') => server.post(ORDERS + query, order(name, 'diavola', count));
  /** Of chili, salami and tomato. */
  const reserved = async () => (await server.get(TOPPINGS)).body.items.map(({ status }) => status?.reserved ?? 0);

  it('reserve their toppings, record that, and give them back', async () => {
    const { status } = (await place('a', 2)).body;
    expect(status.phase).to.equal('Pending');
    expect(status.reserved.map((entry) => `${entry.portions} ${entry.topping}`)).to.deep.equal([
      '2 tomato',
      '6 salami',
      '4 chili',
    ]);
    await place('b');
    expect(await reserved()).to.deep.equal([6, 9, 3]);
    await server.delete(`${ORDERS}/a`);
    expect(await reserved()).to.deep.equal([2, 3, 1]);
  });

  it('name each topping that is short, and then reserve nothing', async () => {
    await place('a');
    expect(failureIn(await place('b', 3))).to.equal(
      `403 Forbidden: orders.${GROUP} "b" is forbidden: not enough salami: 9 needed, 7 left; not enough chili: 6 needed, 4 left`,
    );
    expect(await reserved()).to.deep.equal([2, 3, 1]);
  });

  it('need their pizza and its toppings to exist', async () => {
    expect(failureIn(await server.post(ORDERS, order('a', 'hawaii')))).to.match(/^403 .*: unknown pizza: hawaii$/);
    await server.delete(`${TOPPINGS}/chili`);
    expect(failureIn(await place('a'))).to.match(/^403 .*: unknown topping: chili$/);
  });

  it('reserve nothing for a name that is taken, and release nothing on a dry run', async () => {
    await place('a');
    expect((await place('a')).code).to.equal(409);
    expect((await server.delete(`${ORDERS}/a`, { dryRun: ['All'] })).code).to.equal(200);
    expect(await reserved()).to.deep.equal([2, 3, 1]);
  });

  for (const [fate, change] of [
    ['changed', () => server.patch(DIAVOLA, { spec: { toppings: [{ name: 'tomato', quantity: 9 }] } })],
    ['deleted', () => server.delete(DIAVOLA)],
  ]) {
    it(`release what they took after the pizza was ${fate}`, async () => {
      for (const name of 'ab') await place(name);
      expect((await change()).code).to.equal(200);
      await server.delete(`${ORDERS}/a`);
      expect(await reserved()).to.deep.equal([2, 3, 1]);
    });
  }

  it('give nothing to a topping that was created again', async () => {
    await place('a');
    await server.delete(`${TOPPINGS}/chili`);
    await server.post(TOPPINGS, topping('chili', 1, 6));
    await place('b');
    await server.delete(`${ORDERS}/a`);
    expect(await reserved()).to.deep.equal([2, 3, 1]);
  });

  it('hold their toppings until the last finalizer goes', async () => {
    await server.post(ORDERS, { ...order('a', 'diavola'), metadata: { name: 'a', finalizers: ['x.io/f'] } });
    await server.delete(`${ORDERS}/a`);
    expect(await reserved()).to.deep.equal([2, 3, 1]);
    await server.patch(`${ORDERS}/a`, { metadata: { finalizers: null } });
    expect(await reserved()).to.deep.equal([0, 0, 0]);
  });

  it('are fixed once created, and no client can change what is reserved', async () => {
    const { status } = (await place('a')).body;
    expect(fieldsIn(await server.patch(`${ORDERS}/a`, { spec: { pizza: 'other', count: 2 } }))).to.deep.equal([
      'spec.pizza',
      'spec.count',
    ]);
    const forged = await server.patch(`${ORDERS}/a/status`, { status: { phase: 'Ready', reserved: [] } });
    expect(forged.body.status).to.deep.equal({ ...status, phase: 'Ready' });
    await server.patch(`${TOPPINGS}/chili/status`, { status: { reserved: 0 } });
    expect(await reserved()).to.deep.equal([2, 3, 1]);
  });

  it('keep what they hold when the stock is lowered below it', async () => {
    await place('a');
    await server.patch(`${TOPPINGS}/chili`, { spec: { stock: 1 } });
    expect(failureIn(await place('b'))).to.match(/not enough chili: 2 needed, 0 left$/);
    expect(await reserved()).to.deep.equal([2, 3, 1]);
  });

  it('can be deleted when the storage quota is used up', async () => {
    await place('a');
    server = await start({ api, limits: { quotaBytes: 1 }, backend: new MemoryBackend(database) });
    expect((await server.delete(ORDERS)).code).to.equal(200);
    expect(await reserved()).to.deep.equal([0, 0, 0]);
  });
});
