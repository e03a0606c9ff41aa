import { expect } from 'chai';
import { removeByForce } from '../support/cluster.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { mergePatch, pizza, pizzasIn, useRestaurant } from '../support/restaurant.js';

describe('NamespaceLifecycle', () => {
  const here = useRestaurant();
  const postIn = (namespace, query = '') => plane.client.request(pizzasIn(namespace) + query, { body: pizza('p') });

  it('counts a namespace that was created a moment ago', async () => {
    const statuses = await Promise.all(
      Array.from({ length: 10 }, async () => (await postIn(await freshNamespace())).status),
    );
    expect(statuses).to.deep.equal(Array(10).fill(201));
  });

  it('refuses a namespace that does not exist', async () => {
    expect((await postIn('nowhere')).body).to.include({ code: 404, message: 'namespaces "nowhere" not found' });
  });

  it('refuses creates in a terminating namespace, and lets what is there be changed and deleted', async () => {
    await here.create(pizza('old', {}, { finalizers: ['example.com/hold'] }));
    await plane.client.requestOk(`/api/v1/namespaces/${here.namespace}`, { method: 'DELETE' });
    await eventually(async () => {
      const { body } = await postIn(here.namespace, '?dryRun=All');
      expect([body.code, body.details.causes[0].reason]).to.deep.equal([403, 'NamespaceTerminating']);
    });
    expect((await plane.client.request(`${here.pizzas}/old`, { method: 'DELETE' })).status).to.equal(200);
    expect((await mergePatch(`${here.pizzas}/old`, { metadata: { finalizers: null } })).status).to.equal(200);
    expect(await here.names()).to.deep.equal([]);
  });

  it('lets a finalizer be removed after the namespace was removed by force', async () => {
    await here.create(pizza('old', {}, { finalizers: ['example.com/hold'] }));
    await here.kubectl(['delete', 'pizza', 'old', '--wait=false']);
    await removeByForce(here.namespace);
    await eventually(async () => expect((await postIn(here.namespace, '?dryRun=All')).status).to.equal(404));
    expect((await mergePatch(`${here.pizzas}/old`, { metadata: { finalizers: null } })).status).to.equal(200);
    expect(await here.names()).to.deep.equal([]);
  });
});
