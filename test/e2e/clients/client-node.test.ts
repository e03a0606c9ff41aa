import {
  CustomObjectsApi,
  KubeConfig,
  KubernetesObjectApi,
  makeInformer,
  PatchStrategy,
} from '@kubernetes/client-node';
import { expect } from 'chai';
import { eventually, plane, server } from '../support/index.js';
import { GROUP, mergePatch, pizza, useRestaurant } from '../support/restaurant.js';
import { managersOf, toppingsOf } from './support.js';

describe('@kubernetes/client-node', () => {
  const here = useRestaurant();
  const config = new KubeConfig();
  before(() => config.loadFromFile(plane.admin.kubeconfig));

  describe('informer', () => {
    let informer;
    afterEach(() => informer?.stop());

    for (const [how, end] of [
      ['a graceful restart', () => server.process.stop()],
      ['kill -9', () => server.process.kill()],
    ]) {
      it(`hears each change once and in order across ${how}, with no second list`, async function () {
        this.timeout(90_000);
        for (const name of ['changed', 'removed', 'untouched']) await here.create(pizza(name, { tomato: 1 }));
        const heard = [];
        let lists = 0;
        informer = makeInformer(config, here.pizzas, () => {
          lists++;
          const pizzas = { group: GROUP, version: 'v1beta1', namespace: here.namespace, plural: 'pizzas' };
          return config.makeApiClient(CustomObjectsApi).listNamespacedCustomObject(pizzas);
        });
        for (const verb of ['add', 'update', 'delete']) {
          informer.on(verb, ({ metadata }) => heard.push(`${verb} ${metadata.name}`));
        }
        const stopped = new Promise((resolve) => informer.on('error', resolve));
        await informer.start();
        await here.create(pizza('before'));
        await eventually(() =>
          expect(heard).to.deep.equal(['add changed', 'add removed', 'add untouched', 'add before']),
        );
        heard.length = 0;

        await end();
        // Any failure stops this informer until its user starts it again. Here it misses three writes meanwhile.
        await stopped;
        await server.restart();
        await mergePatch(`${here.pizzas}/changed`, pizza('changed', { salami: 2 }));
        await plane.client.requestOk(`${here.pizzas}/removed`, { method: 'DELETE' });
        await here.create(pizza('missed'));
        await informer.start();
        await here.create(pizza('after'));

        await eventually(() =>
          expect(heard).to.deep.equal(['update changed', 'delete removed', 'add missed', 'add after']),
        );
        expect(informer.list()).to.have.deep.members((await plane.client.requestOk(here.pizzas)).items);
        expect(lists).to.equal(1);
      });
    }
  });

  describe('KubernetesObjectApi', () => {
    const manifest = (toppings) => pizza('a', toppings, { namespace: here.namespace });

    it('creates, patches by key, reads, replaces, lists and deletes', async () => {
      const api = KubernetesObjectApi.makeApiClient(config);
      expect((await api.create(manifest({ tomato: 1 }))).metadata.creationTimestamp).to.be.a('date');
      expect(toppingsOf(await api.patch(manifest({ salami: 2 })))).to.deep.equal({ tomato: 1, salami: 2 });

      const read = await api.read(manifest());
      const replaced = await api.replace({ ...read, spec: manifest({ mozzarella: 3 }).spec });
      expect(replaced.status).to.deep.equal({ cost: 3 });
      const { items } = await api.list(`${GROUP}/v1beta1`, 'Pizza', here.namespace);
      expect(items.map(toppingsOf)).to.deep.equal([{ mozzarella: 3 }]);

      await api.delete(manifest(), undefined, 'All');
      expect(await here.names()).to.deep.equal(['a']);
      expect(await api.delete(manifest())).to.include({ status: 'Success' });
      const failure = await api.read(manifest()).catch((error) => error);
      expect(failure.code).to.equal(404);
    });

    it('applies on the server', async () => {
      const api = KubernetesObjectApi.makeApiClient(config);
      await api.patch(manifest({ tomato: 2 }), undefined, undefined, 'script', false, PatchStrategy.ServerSideApply);
      const stored = await here.get('a');
      expect(toppingsOf(stored)).to.deep.equal({ tomato: 2 });
      expect(managersOf(stored)).to.deep.equal(['script Apply']);
    });
  });
});
