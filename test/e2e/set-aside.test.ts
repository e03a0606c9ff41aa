import { join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { Child } from '../../src/testing/programs/child.js';
import { removeByForce } from './support/cluster.js';
import { plane, server } from './support/index.js';
import { GROUP, order, ordersIn, pizza, topping, TOPPINGS, useRestaurant } from './support/restaurant.js';
import { useScratchDirs } from './support/scratch.js';

describe('a namespace that was deleted behind the server’s back', function () {
  this.timeout(180_000);
  const here = useRestaurant();
  const scratch = useScratchDirs();
  const run = (...args) =>
    new Child([process.execPath, inCheckout('dist/main.js'), ...args], { env: { KUBECONFIG: plane.admin.kubeconfig } })
      .ended;
  const reserved = async () => (await plane.client.requestOk(`${TOPPINGS}/${here.namespace}`)).status.reserved;
  const contents = `1 pizzas.${GROUP}, 1 orders.${GROUP}`;
  let secret;

  async function createAnew() {
    await removeByForce(here.namespace);
    await plane.client.requestOk('/api/v1/namespaces', { body: { metadata: { name: here.namespace } } });
  }

  beforeEach('order a pizza', async () => {
    await plane.client.requestOk(TOPPINGS, { body: topping(here.namespace, 1, 10) });
    secret = await here.create(pizza('secret', { [here.namespace]: 3 }));
    await plane.client.requestOk(ordersIn(here.namespace), { body: order('lunch', 'secret', 1) });
  });
  afterEach(() => plane.client.request(`${TOPPINGS}/${here.namespace}`, { method: 'DELETE' }));

  it('shows the next team nothing, shows doctor all, and gives its stock back when dropped', async () => {
    await server.remove();
    await createAnew();
    await server.restart();
    expect(await here.kubectl(['get', 'pizzas,orders', '-o', 'name'])).to.equal('');
    expect((await run('doctor')).stdout).to.contain(
      `FAULT   namespaces: a deleted namespace ${here.namespace} left ${contents}, which are set aside`,
    );
    expect((await run('set-aside', 'list')).stdout).to.match(new RegExp(`^${here.namespace} .*: ${contents}$`, 'm'));

    const unasked = await run('set-aside', 'drop', here.namespace);
    expect(unasked.code).to.equal(1);
    expect(unasked.stdout).to.match(/\n {2}such as pizzas\/secret, orders\/lunch\n {2}last written \d{4}-[\d:T-]+Z\n$/);
    expect((await run('set-aside', 'list')).stdout).to.include(unasked.stdout);
    expect(await reserved()).to.equal(3);
    expect(await run('set-aside', 'drop', here.namespace, '--yes')).to.include({ stdout: 'Dropped 2 objects.\n' });
    expect(await reserved()).to.equal(0);
    expect((await run('set-aside', 'list')).stdout).not.to.contain(here.namespace);
  });

  it('is noticed in a restored backup, and adopted by one command', async () => {
    const [file, restored] = [join(scratch(), 'backup'), `level:${scratch()}`];
    expect(await run('store', 'backup', file, '--storage', server.storage)).to.include({ code: 0 });
    for (const resource of ['orders', 'pizzas']) await here.kubectl(['delete', resource, '--all']);
    await createAnew();
    expect(await run('store', 'restore', file, '--storage', restored, '--yes')).to.include({ code: 0 });
    await server.restart(['--storage', restored]);
    try {
      expect(await here.names()).to.deep.equal([]);
      expect(await run('set-aside', 'adopt', here.namespace)).to.include({ code: 0, stdout: 'Adopted 2 objects.\n' });
      expect((await here.get('secret')).metadata.uid).to.equal(secret.metadata.uid);
      expect(await reserved()).to.equal(3);
    } finally {
      await server.restart();
    }
  });
});
