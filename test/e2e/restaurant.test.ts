import { expect } from 'chai';
import { plane } from './support/index.js';
import { mergePatch, pizza, pizzasIn, topping, TOPPINGS, useRestaurant } from './support/restaurant.js';

describe('the restaurant', () => {
  const here = useRestaurant();
  const post = (body, version) => plane.client.request(pizzasIn(here.namespace, version), { body });
  const inV1alpha1 = (toppings) => ({ metadata: { name: 'p' }, spec: { toppings } });
  const causesOf = ({ body }) => [body.code, ...body.details.causes.map(({ reason, field }) => `${field} ${reason}`)];
  /** Toppings belong to the whole cluster, so each test names its own after its namespace. */
  const stock = async (cost) =>
    (await plane.client.requestOk(TOPPINGS, { body: topping(here.namespace, cost) })).metadata.name;

  describe('defaults', () => {
    for (const version of ['v1alpha1', 'v1beta1']) {
      for (const spec of [undefined, null, {}, { toppings: null }, { toppings: [] }]) {
        it(`give the house toppings to the ${version} spec ${JSON.stringify(spec)}`, async () => {
          await post({ metadata: { name: 'p' }, spec }, version);
          expect((await here.get('p', 'v1alpha1')).spec.toppings).to.deep.equal(['salami', 'mozzarella', 'tomato']);
        });
      }
    }

    it('read a quantity of 0 as 1', async () => {
      expect((await here.create(pizza('p', { tomato: 0 }))).spec.toppings).to.deep.equal([
        { name: 'tomato', quantity: 1 },
      ]);
    });
  });

  it('groups repeats in the order in which they first appear', async () => {
    const { body } = await post(inV1alpha1(['tomato', 'salami', 'tomato']), 'v1alpha1');
    expect(body.spec.toppings).to.deep.equal(['tomato', 'tomato', 'salami']);
  });

  describe('validation', () => {
    const many = (count) => Array.from({ length: count }, (_, index) => `t${index}`);
    const cases = {
      'an empty name': [pizza('p', { '': 1 }), 'v1beta1', 'spec.toppings[0].name FieldValueInvalid'],
      'a missing name': [inV1alpha1([{ quantity: 1 }]), 'v1beta1', 'spec.toppings[0].name FieldValueRequired'],
      'a name of 254 characters': [
        pizza('p', { ['x'.repeat(254)]: 1 }),
        'v1beta1',
        'spec.toppings[0].name FieldValueTooLong',
      ],
      'a quantity of 101': [pizza('p', { tomato: 101 }), 'v1beta1', 'spec.toppings[0].quantity FieldValueInvalid'],
      'a quantity of a billion': [
        pizza('p', { tomato: 1e9 }),
        'v1beta1',
        'spec.toppings[0].quantity FieldValueInvalid',
      ],
      'an empty name in v1alpha1': [inV1alpha1(['tomato', '']), 'v1alpha1', 'spec.toppings[1] FieldValueInvalid'],
      '101 repeats': [inV1alpha1(Array(101).fill('tomato')), 'v1alpha1', 'spec.toppings[0].quantity FieldValueInvalid'],
      '101 toppings': [inV1alpha1(many(101)), 'v1alpha1', 'spec.toppings FieldValueTooMany'],
    };
    for (const [name, [body, version, cause]] of Object.entries(cases)) {
      it(`refuses ${name}`, async () => expect(causesOf(await post(body, version))).to.deep.equal([422, cause]));
    }

    it('holds on an update too', async () => {
      await here.create(pizza('p'));
      const reply = await mergePatch(`${here.pizzas}/p`, pizza('p', { tomato: 101 }));
      expect(causesOf(reply)).to.deep.equal([422, 'spec.toppings[0].quantity FieldValueInvalid']);
    });

    it('refuses a negative cost, and a missing one', async () => {
      const refused = async (cost) => causesOf(await plane.client.request(TOPPINGS, { body: topping('t', cost) }));
      expect(await refused(-1)).to.deep.equal([422, 'spec.cost FieldValueInvalid']);
      expect(await refused(undefined)).to.deep.equal([422, 'spec.cost FieldValueRequired']);
    });

    it('refuses a pizza whose cost no number can hold', async () => {
      const gold = await stock(1e308);
      expect(causesOf(await post(pizza('p', { [gold]: 2 })))).to.deep.equal([422, 'status.cost FieldValueInvalid']);
    });
  });

  describe('the cost', () => {
    it('has no float noise, whatever status was sent', async () => {
      const created = await here.create({ ...pizza('p', { tomato: 1, salami: 1 }), status: { cost: 99 } });
      expect(created.status).to.deep.equal({ cost: 0.3 });
    });

    it('changes in the write that changes the toppings', async () => {
      await here.create(pizza('p', { tomato: 1 }));
      expect((await mergePatch(`${here.pizzas}/p`, pizza('p', { tomato: 3 }))).body.status).to.deep.equal({
        cost: 0.3,
      });
    });

    it('can be set through the status, and outlasts a change of labels', async () => {
      await here.create(pizza('p', { tomato: 1 }));
      await here.kubectl(['patch', 'pizza/p', '--subresource=status', '--type=merge', '-p', '{"status":{"cost":7}}']);
      await here.kubectl(['label', 'pizza/p', 'a=b']);
      expect((await here.get('p')).status).to.deep.equal({ cost: 7 });
    });
  });

  describe('PizzaToppings', () => {
    it('counts a Topping that was created a moment ago', async () => {
      expect((await here.create(pizza('p', { [await stock(2)]: 2 }))).status).to.deep.equal({ cost: 4 });
    });

    it('checks only the toppings that an update adds', async () => {
      const gone = await stock(2);
      await here.create(pizza('p', { [gone]: 1 }, { finalizers: ['example.com/hold'] }));
      await plane.client.requestOk(`${TOPPINGS}/${gone}`, { method: 'DELETE' });
      const patch = async (body) => (await mergePatch(`${here.pizzas}/p`, body)).body;

      expect((await patch({ metadata: { labels: { a: 'b' }, finalizers: null } })).status).to.deep.equal({ cost: 2 });
      expect((await patch(pizza('p', { [gone]: 1, tomato: 1 }))).status).to.deep.equal({ cost: 0.1 });
      expect((await patch(pizza('p', { [gone]: 1, kiwi: 1 }))).message).to.match(/forbidden: unknown topping: kiwi$/);
    });
  });
});
