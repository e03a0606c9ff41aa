import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { controllerRbac } from '../../src/apiserver/index.js';
import { controllers } from '../../src/restaurant/controllers/index.js';
import { apply } from '../../src/testing/control-plane/apply.js';
import { eventually, freshNamespace, plane, server } from './support/index.js';
import { mergePatch, order, ordersIn, pizza, topping, TOPPINGS, useRestaurant } from './support/restaurant.js';

const LEASE = 'pizza-apiserver-controller';

describe('the controller', () => {
  const here = useRestaurant();
  const running = [];
  let started = 0;
  let home, user, orders, truffle;

  before('grant it what its definition asks for, and no more', async () => {
    home = await freshNamespace('controller');
    user = await plane.users.serviceAccount(home, 'controller');
    for (const manifest of controllerRbac({ name: home, controllers }, { namespace: home, lease: LEASE })) {
      await apply(plane.client, manifest);
    }
  });
  beforeEach(async () => {
    orders = ordersIn(here.namespace);
    truffle = `truffle-${here.namespace}`;
    await plane.client.requestOk(TOPPINGS, { body: topping(truffle, 9) });
    await here.create(pizza('tartufo', { [truffle]: 3 }));
  });
  afterEach(() => plane.client.request(`${TOPPINGS}/${truffle}`, { method: 'DELETE' }));

  /** The bake time is an hour, so an order is Ready only when a test has moved its start back. */
  async function start(...flags) {
    const lease = [`--leader-elect-resource-namespace=${home}`, '--leader-elect-retry-period=200ms'];
    const command = [process.execPath, inCheckout('dist/main.js'), 'controller', '--bake-time=1h', ...lease, ...flags];
    running.push(await plane.startController({ name: `controller-${++started}`, command, user }));
    return running.at(-1);
  }
  const stopAll = () => Promise.all(running.map((controller) => controller.stop()));

  const setCost = (cost) => mergePatch(`${TOPPINGS}/${truffle}`, { spec: { cost } });
  const costs = (cost) => eventually(async () => expect((await here.get('tartufo')).status.cost).to.equal(cost));
  const place = (name) => plane.client.requestOk(orders, { body: order(name, 'tartufo', 2) });
  const reaches = (name, phase) =>
    eventually(async () => {
      const found = await plane.client.requestOk(`${orders}/${name}`);
      expect(found.status).to.include({ phase, observedGeneration: found.metadata.generation });
      return found;
    });
  async function leaveBakingFor(name, seconds) {
    const { conditions } = (await reaches(name, 'Baking')).status;
    conditions[0].lastTransitionTime = new Date(Date.now() - (3600 - seconds) * 1000).toISOString().slice(0, 19) + 'Z';
    expect((await mergePatch(`${orders}/${name}/status`, { status: { conditions } })).status).to.equal(200);
  }
  const describes = (what, pattern) =>
    eventually(async () => expect(await here.kubectl(['describe', what])).to.match(pattern));

  describe('at work', () => {
    before(() => start());
    after(stopAll);

    it('re-prices a pizza when a Topping changes, goes or comes back, and says so', async () => {
      await setCost(0.1);
      await costs(0.3);
      await describes('pizza/tartufo', /Normal +Repriced .* pizza-apiserver-controller +Cost changed from 27 to 0\.3/);
      await plane.client.requestOk(`${TOPPINGS}/${truffle}`, { method: 'DELETE' });
      await costs(0);
      await plane.client.requestOk(TOPPINGS, { body: topping(truffle, 2) });
      await costs(6);
    });

    it('mends a wrong price, and counts the repeats in one Event', async () => {
      for (let round = 0; round < 2; round++) {
        const { body } = await mergePatch(`${here.pizzas}/tartufo/status`, { status: { cost: 1 } });
        expect(body.status.cost).to.equal(1);
        await costs(27);
      }
      await describes('pizza/tartufo', /Repriced .*\(x2 over .*Cost changed from 1 to 27/);
    });

    it('takes an order through Baking to Ready', async () => {
      const { reserved } = (await place('lunch')).status;
      const facts = ({ status }) =>
        status.conditions.map((each) => `${each.type} ${each.status} ${each.observedGeneration}`);
      expect(facts(await reaches('lunch', 'Baking'))).to.deep.equal(['Started True 1', 'Ready False 1']);
      await leaveBakingFor('lunch', 2);
      const ready = await reaches('lunch', 'Ready');
      expect(facts(ready)).to.deep.equal(['Started True 1', 'Ready True 1']);
      expect(ready.status.reserved).to.deep.equal(reserved);
      await describes('order/lunch', /Normal +Started .*Started baking 2 x tartufo/);
      await describes('order/lunch', /Normal +Ready .*Finished baking 2 x tartufo/);
    });

    it('lets a deleted order finish baking, and then removes it', async () => {
      await place('late');
      await reaches('late', 'Baking');
      await here.kubectl(['delete', 'order', 'late', '--grace-period=600', '--wait=false']);
      expect((await reaches('late', 'Baking')).status.observedGeneration).to.equal(2);
      await leaveBakingFor('late', 0);
      await eventually(async () => expect((await plane.client.request(`${orders}/late`)).status).to.equal(404));
      const events = `/api/v1/namespaces/${here.namespace}/events?fieldSelector=reason=Ready`;
      await eventually(async () => expect((await plane.client.requestOk(events)).items).to.have.length(1));
    });

    it('converges after the server is killed mid-work', async function () {
      this.timeout(90_000);
      const names = Array.from({ length: 20 }, (_, index) => `o${index}`);
      await place('first');
      await leaveBakingFor('first', 2);
      await Promise.all([...names.map(place), setCost(5)]);
      await server.process.kill();
      await server.restart();
      await costs(15);
      await reaches('first', 'Ready');
      for (const name of names) await reaches(name, 'Baking');
    });
  });

  describe('with others', () => {
    after(stopAll);
    const lease = async () =>
      (await plane.client.requestOk(`/apis/coordination.k8s.io/v1/namespaces/${home}/leases/${LEASE}`)).spec;
    const hasLed = (controller) => controller.log().includes('"leading"');

    it('leads alone, is succeeded after kill -9, and releases the Lease on SIGTERM', async function () {
      this.timeout(90_000);
      const brief = ['--leader-elect-lease-duration=4s', '--leader-elect-renew-deadline=3500ms'];
      const pair = await Promise.all([start(...brief), start(...brief)]);
      await place('lunch');
      const { conditions } = (await reaches('lunch', 'Baking')).status;
      const leaders = pair.filter(hasLed);
      expect(leaders).to.have.length(1);
      const first = await lease();

      await Promise.all([place('dinner'), setCost(4)]);
      await leaders[0].kill();
      await setCost(5);
      await costs(15);
      await reaches('dinner', 'Baking');
      expect((await reaches('lunch', 'Baking')).status.conditions).to.deep.equal(conditions);
      await leaveBakingFor('lunch', 0);
      await reaches('lunch', 'Ready');

      const successor = pair.find((each) => each !== leaders[0]);
      const second = await lease();
      expect(second.leaseTransitions).to.equal(first.leaseTransitions + 1);
      expect(successor.log()).to.contain(second.holderIdentity);
      expect(await successor.stop()).to.equal(0);
      expect((await lease()).holderIdentity).to.equal('');
    });
  });
});
