import { expect } from 'chai';
import { restaurant } from '../../src/restaurant/index.js';
import { useApiServers } from '../support/api-server.js';

const GROUP = 'restaurant.programming-kubernetes.info';

describe('applying a pizza', () => {
  const start = useApiServers();

  it('refuses a billion portions before it spells them out for a v1alpha1 manager', async () => {
    const server = await start({ api: { name: 'restaurant', version: '1', ...restaurant } });
    const apply = (version, toppings) =>
      server.patch(
        `/apis/${GROUP}/${version}/namespaces/east/pizzas/p?fieldManager=${version}&force=true`,
        { apiVersion: `${GROUP}/${version}`, kind: 'Pizza', metadata: { name: 'p' }, spec: { toppings } },
        { 'content-type': 'application/apply-patch+yaml' },
      );
    await server.post(`/apis/${GROUP}/v1alpha1/toppings`, { metadata: { name: 'tomato' }, spec: { cost: 1 } });
    await apply('v1alpha1', ['tomato']);
    const { code, body } = await apply('v1beta1', [{ name: 'tomato', quantity: 1e9 }]);
    expect(code).to.equal(422);
    expect(body.message).to.match(/spec.toppings: Too many: 1000000000: must have at most 10000 items$/);
  });
});
