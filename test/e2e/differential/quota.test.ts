import { expect } from 'chai';
import { eventually, plane } from '../support/index.js';
import { GROUP, mergePatch, pizza, useRestaurant } from '../support/restaurant.js';
import { twinGroups, useTwins } from '../support/twin.js';

describe('a quota of 3, beside the twin', () => {
  useTwins();
  const here = useRestaurant();

  async function outcomeIn(group, name) {
    const key = `count/pizzas.${group}`;
    const quotas = `/api/v1/namespaces/${here.namespace}/resourcequotas`;
    const post = (pizzaName, query = '') =>
      plane.client.request(`/apis/${group}/v1beta1/namespaces/${here.namespace}/pizzas${query}`, {
        body: { ...pizza(pizzaName, { tomato: 1 }), apiVersion: `${group}/v1beta1` },
      });
    const refusal = async () => (await post('more', '?dryRun=All')).body.message;
    /** With the status that kube-controller-manager gives a new quota. It does nothing more until a deletion. */
    async function limit(quota, count) {
      await plane.client.requestOk(quotas, { body: { metadata: { name: quota }, spec: { hard: { [key]: count } } } });
      await mergePatch(`${quotas}/${quota}/status`, { status: { hard: { [key]: count }, used: { [key]: '0' } } });
    }
    await limit(name, '3');
    // Both come by one watch, so a server that knows the second quota knows the first.
    await limit(`${name}-marker`, '0');
    await eventually(async () => expect(await refusal()).to.include(`exceeded quota: ${name}-marker`));
    await plane.client.requestOk(`${quotas}/${name}-marker`, { method: 'DELETE' });
    await eventually(async () => expect(await refusal()).to.equal(undefined));

    for (const each of ['a', 'b', 'c']) expect((await post(each)).status).to.equal(201);
    await eventually(async () => {
      const { status } = await plane.client.requestOk(`${quotas}/${name}`);
      expect(status).to.eql({ hard: { [key]: '3' }, used: { [key]: '3' } });
    });
    return (await refusal()).replaceAll(group, 'GROUP').replace(name, 'QUOTA');
  }

  it('shows 3 used after three creates, and refuses a fourth in the same words', async () => {
    const [ours, twins] = await Promise.all([outcomeIn(GROUP, 'ours'), outcomeIn(twinGroups.get(GROUP), 'theirs')]);
    expect(ours).to.include('exceeded quota: QUOTA').and.equal(twins);
  });
});
