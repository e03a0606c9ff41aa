import { expect } from 'chai';
import { eventually, plane, server } from './support/index.js';
import { mergePatch, order, ordersIn, pizza, topping, TOPPINGS, useRestaurant } from './support/restaurant.js';

describe('orders through the aggregator', () => {
  const here = useRestaurant();
  let orders, truffle;
  beforeEach(async () => {
    orders = ordersIn(here.namespace);
    truffle = `truffle-${here.namespace}`;
    await plane.client.requestOk(TOPPINGS, { body: topping(truffle, 9, 5) });
    await here.create(pizza('tartufo', { [truffle]: 1 }));
  });
  afterEach(() => plane.client.requestOk(`${TOPPINGS}/${truffle}`, { method: 'DELETE' }));

  const place = (name, count, query = '') =>
    plane.client.request(orders + query, { body: order(name, 'tartufo', count) });
  const reserved = async () => (await plane.client.requestOk(`${TOPPINGS}/${truffle}`)).status?.reserved ?? 0;
  async function bake(name) {
    await place(name);
    await mergePatch(`${orders}/${name}/status`, { status: { phase: 'Baking' } });
  }
  const graceOf = async (name) =>
    (await plane.client.requestOk(`${orders}/${name}`)).metadata.deletionGracePeriodSeconds;

  it('take no more than the stock, and nothing on a dry run', async () => {
    expect((await place('dry', 5, '?dryRun=All')).body.status.reserved[0]).to.include({
      topping: truffle,
      portions: 5,
    });
    const replies = await Promise.all(Array.from({ length: 20 }, (_, index) => place(`o${index}`)));
    const refusals = replies.filter(({ status }) => status !== 201).map(({ body }) => body.message.split(': ')[1]);
    expect(refusals).to.deep.equal(Array(15).fill(`not enough ${truffle}`));
    expect(await reserved()).to.equal(5);
    await here.kubectl(['delete', 'orders', '--all']);
    expect(await reserved()).to.equal(0);
  });

  it("honour kubectl's --grace-period and --force while they bake", async () => {
    await bake('a');
    await here.kubectl(['delete', 'order', 'a', '--wait=false', '--grace-period=600']);
    expect([await graceOf('a'), await reserved()]).to.deep.equal([600, 1]);
    expect((await here.tryKubectl(['delete', 'order', 'a', '--force'])).stdout).to.include('force deleted');
    expect(await reserved()).to.equal(0);

    await bake('b');
    await here.kubectl(['delete', 'order', 'b', '--wait=false']);
    expect(await graceOf('b')).to.equal(30);
    await here.kubectl(['delete', 'order', 'b', '--now']);
    expect(await reserved()).to.equal(0);
  });

  it('are finished off by a server that was killed during their grace period', async function () {
    this.timeout(90_000);
    await bake('a');
    const marked = await plane.client.requestOk(`${orders}/a`, { method: 'DELETE', body: { gracePeriodSeconds: 3 } });
    await server.process.kill();
    expect(marked.metadata.deletionGracePeriodSeconds).to.equal(3);
    await server.restart();
    await eventually(async () => expect((await plane.client.request(`${orders}/a`)).status).to.equal(404));
    expect(await reserved()).to.equal(0);
  });
});
