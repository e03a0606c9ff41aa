import { expect } from 'chai';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { GROUP, mergePatch, pizza, pizzasIn, useRestaurant } from '../support/restaurant.js';

describe('a ResourceQuota', () => {
  const here = useRestaurant();
  const counted = `count/pizzas.${GROUP}`;
  const quotas = () => `/api/v1/namespaces/${here.namespace}/resourcequotas`;
  const post = (name, query = '') => plane.client.request(here.pizzas + query, { body: pizza(name) });
  const dryRun = () => post('probe', '?dryRun=All');

  /** Sets a limit, and waits until the server knows it. A second quota of 0 shows when, as both come by one watch. */
  async function limitTo(limit, more = {}) {
    const create = (name, spec) => plane.client.requestOk(quotas(), { body: { metadata: { name }, spec } });
    await create('oven', { hard: { [counted]: limit }, ...more });
    await create('marker', { hard: { [counted]: '0' } });
    await eventually(async () => expect((await dryRun()).body.message).to.include('exceeded quota: marker'));
    await plane.client.requestOk(`${quotas()}/marker`, { method: 'DELETE' });
    await eventually(async () => expect((await dryRun()).status).to.equal(201));
  }

  it('admits exactly its count of racing creates', async () => {
    await limitTo('7');
    const replies = await Promise.all(Array.from({ length: 40 }, (_, index) => post(`p${index}`)));
    expect(replies.map(({ status }) => status).sort()).to.deep.equal([...Array(7).fill(201), ...Array(33).fill(403)]);
    expect(await here.names()).to.have.length(7);
  });

  it('refuses a create, a dry run and an apply, until a delete makes room', async () => {
    await limitTo('1');
    await here.create(pizza('first'));
    expect((await post('second')).body.message).to.equal(
      `pizzas.${GROUP} "second" is forbidden: exceeded quota: oven, requested: ${counted}=1, used: ${counted}=1, limited: ${counted}=1`,
    );
    expect((await dryRun()).status).to.equal(403);
    const applied = await here.tryKubectl(['apply', '--server-side', '-f-'], {
      input: JSON.stringify(pizza('second')),
    });
    expect(applied.stderr).to.include('exceeded quota: oven');

    expect((await mergePatch(`${here.pizzas}/first`, pizza('first', { tomato: 2 }))).status).to.equal(200);
    await plane.client.requestOk(pizzasIn(await freshNamespace()), { body: pizza('elsewhere') });
    await here.kubectl(['delete', 'pizza', 'first']);
    expect((await post('second')).status).to.equal(201);
  });

  it('follows a change of the limit', async () => {
    await limitTo('1');
    await here.create(pizza('first'));
    await mergePatch(`${quotas()}/oven`, { spec: { hard: { [counted]: '1k' } } });
    await eventually(async () => expect((await post('second')).status).to.equal(201));
  });

  it('counts no pizzas if it has a scope', async () => {
    await limitTo('0', { scopes: ['BestEffort'] });
    expect((await post('first')).status).to.equal(201);
  });
});
