import { expect } from 'chai';
import { clientFor } from '../../../src/client/index.js';
import { operator, operatorScenario } from '../../client/controller/operator-scenario.js';
import { PROTOBUF } from '../../support/protobuf.js';
import { accountFor, connectAs, runHere } from '../support/controllers.js';
import { eventually, plane, programs, server, usePrograms } from '../support/index.js';
import { gone, HOLD, ownedBy } from '../support/owners.js';
import { mergePatch, pizza, topping, TOPPINGS, useRestaurant } from '../support/restaurant.js';

const remove = (path) => plane.client.requestOk(path, { method: 'DELETE' });

describe('kube-controller-manager', () => {
  usePrograms(programs.kubeControllerManager);
  const here = useRestaurant();
  const configMaps = () => `/api/v1/namespaces/${here.namespace}/configmaps`;
  const createConfigMap = (name, metadata = {}) =>
    plane.client.requestOk(configMaps(), { body: { metadata: { name, ...metadata } } });
  const release = (name) => mergePatch(`${here.pizzas}/${name}`, { metadata: { finalizers: null } });
  const terminating = (name) =>
    eventually(async () => expect((await here.get(name)).metadata).to.have.property('deletionTimestamp'));

  let controllers;
  // After the server: the garbage collector looks for new resources only every 30 s.
  before('start the controllers', async function () {
    this.timeout(0);
    await server.restart(['--v=3']);
    controllers = await plane.startControllerManager();
  });
  // Other suites expect finalizers and orphans to stay as they leave them.
  after('stop the controllers', async () => {
    await controllers?.stop();
    await server.restart();
  });

  describe('with an operator', () => {
    let client, stop;
    before(async () => {
      client = await connectAs(plane.admin);
      stop = await runHere([operator], await accountFor([operator]));
    });
    after(async () => {
      await stop?.();
      client?.close();
    });
    operatorScenario(() => ({ client, clientFor: (type) => clientFor(client, type) }));
  });

  describe('garbage collector', () => {
    it('collects a pizza when the last of its owners, both ConfigMaps, is gone', async () => {
      const owners = [await createConfigMap('first'), await createConfigMap('second')];
      await here.create(pizza('a', {}, ownedBy(...owners)));
      await remove(`${configMaps()}/first`);
      await eventually(async () => expect((await here.get('a')).metadata).to.deep.include(ownedBy(owners[1])));
      await remove(`${configMaps()}/second`);
      await gone(`${here.pizzas}/a`);
    });

    it('collects the pizzas of a Topping that is gone, and no others', async () => {
      const owner = await plane.client.requestOk(TOPPINGS, { body: topping(here.namespace, 1) });
      await here.create(pizza('owned', {}, ownedBy(owner)));
      await here.create(pizza('other', {}, ownedBy(await plane.client.requestOk(`${TOPPINGS}/tomato`))));
      await remove(`${TOPPINGS}/${here.namespace}`);
      await gone(`${here.pizzas}/owned`);
      expect(await here.names()).to.deep.equal(['other']);
    });
  });

  describe('after kubectl delete of a pizza that owns a pizza and a ConfigMap', () => {
    beforeEach(async () => {
      const owner = await here.create(pizza('owner'));
      await createConfigMap('recipe', ownedBy(owner));
      await here.create(pizza('slice', {}, { ...ownedBy(owner), finalizers: HOLD }));
      // The collector orphans, and waits for, only the dependents that it has seen. It sees each resource's events
      // in order, so it knows of these two once it has collected a later stray of each kind.
      const stray = ownedBy({ ...owner, metadata: { name: 'nobody', uid: 'no-such-uid' } });
      await createConfigMap('stray', stray);
      await here.create(pizza('stray', {}, stray));
      await gone(`${configMaps()}/stray`);
      await gone(`${here.pizzas}/stray`);
    });

    it('collects both once the owner is gone, with --cascade=background', async () => {
      await here.kubectl(['delete', 'pizza', 'owner', '--cascade=background']);
      expect(await here.names()).to.deep.equal(['slice']);
      await gone(`${configMaps()}/recipe`);
      await terminating('slice');
      await release('slice');
      expect(await here.names()).to.deep.equal([]);
    });

    it('keeps the owner until both are gone, with --cascade=foreground', async () => {
      const deleting = here.tryKubectl(['delete', 'pizza', 'owner', '--cascade=foreground']);
      await gone(`${configMaps()}/recipe`);
      await terminating('slice');
      expect((await here.get('owner')).metadata.finalizers).to.deep.equal(['foregroundDeletion']);
      await release('slice');
      expect(await deleting).to.include({ code: 0, stderr: '' });
      expect(await here.names()).to.deep.equal([]);
    });

    it('keeps both and clears their references, with --cascade=orphan', async () => {
      await here.kubectl(['delete', 'pizza', 'owner', '--cascade=orphan']);
      expect(await here.names()).to.deep.equal(['slice']);
      for (const path of [`${here.pizzas}/slice`, `${configMaps()}/recipe`]) {
        const { metadata } = await plane.client.requestOk(path);
        expect(metadata, path).not.to.have.any.keys('ownerReferences', 'deletionTimestamp');
      }
    });
  });

  it("deletes a namespace's pizzas, and the namespace once the last finalizer lets go", async function () {
    // The controller pauses for 5 s before each look at a namespace.
    this.timeout(60_000);
    const namespace = `/api/v1/namespaces/${here.namespace}`;
    await here.create(pizza('plain'));
    await here.create(pizza('held', {}, { finalizers: HOLD }));
    await remove(namespace);

    await eventually(async () => {
      const { conditions = [] } = (await plane.client.requestOk(namespace)).status;
      expect(conditions.filter(({ status }) => status === 'True').map(({ message }) => message)).to.have.members([
        'Some resources are remaining: pizzas.restaurant.programming-kubernetes.info has 1 resource instances',
        'Some content in the namespace has finalizers remaining: example.com/hold in 1 resource instances',
      ]);
    });
    expect(await here.names()).to.deep.equal(['held']);
    const late = await plane.client.request(here.pizzas, { body: pizza('late') });
    expect(late.status).to.equal(403);
    expect(late.body.details.causes[0].reason).to.equal('NamespaceTerminating');

    await release('held');
    await gone(namespace);
    expect(await here.names()).to.deep.equal([]);
  });

  describe('in the end', () => {
    it('has read all this as protobuf, and has left the quotes alone', async () => {
      await controllers.stop();
      await eventually(() => {
        const requests = server.process
          .log()
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line))
          .filter(({ userAgent = '' }) => userAgent.startsWith('kube-controller-manager'));
        const reads = requests.filter(
          ({ method, path, code }) => method === 'GET' && /\/pizzas\b/.test(path) && code === 200,
        );
        expect(new Set(reads.map(({ contentType }) => contentType))).to.deep.equal(
          new Set([PROTOBUF, `${PROTOBUF};stream=watch`]),
        );
        expect(requests.filter(({ path }) => path.includes('pizzaquotes'))).to.deep.equal([]);
      });
    });
  });
});
