import { expect } from 'chai';
import { eventually, freshNamespace, plane } from './support/index.js';
import { cellsOf, GROUP, kubectl, mergePatch, pizza, pizzasIn, useRestaurant } from './support/restaurant.js';

describe('kubectl get', () => {
  const here = useRestaurant();
  beforeEach(async () => {
    await here.create(pizza('diavola', { tomato: 1, salami: 3 }, { labels: { spicy: 'yes' } }));
    await here.create(pizza('bianca', { mozzarella: 1 }));
  });

  for (const name of ['pizzas', 'pizza', 'pz', `pizzas.v1alpha1.${GROUP}`]) {
    it(`prints toppings and cost for ${name}`, async () => {
      const table = await here.kubectl(['get', name]);
      expect(cellsOf(table)).to.deep.equal([
        ['NAME', 'TOPPINGS', 'COST'],
        ['bianca', 'mozzarella', '1'],
        ['diavola', 'tomato, salami x3', '0.7'],
      ]);
      expect(table).to.match(/AGE\n.* \d+s\n/);
    });
  }

  it('finds both kinds under the category', async () => {
    const names = (await here.kubectl(['get', 'restaurant', '-o', 'name'])).split('\n');
    expect(names).to.include.members([`pizza.${GROUP}/bianca`, `topping.${GROUP}/salami`]);
  });

  it('prefers v1beta1', async () => {
    expect(await here.kubectl(['get', 'pizza/bianca', '-o', 'jsonpath={.apiVersion}'])).to.equal(`${GROUP}/v1beta1`);
  });

  it('selects by label and by field', async () => {
    expect(await here.kubectl(['get', 'pz', '-o', 'name', '-l', 'spicy in (yes,very)'])).to.equal(
      `pizza.${GROUP}/diavola\n`,
    );
    expect(await here.kubectl(['get', 'pz', '-o', 'name', '--field-selector', 'metadata.name!=diavola'])).to.equal(
      `pizza.${GROUP}/bianca\n`,
    );
  });

  it('lists across namespaces, a page at a time', async () => {
    const labels = { run: here.namespace };
    const other = await freshNamespace('zz');
    await here.create(pizza('near', { tomato: 1 }, { labels }));
    await plane.client.requestOk(pizzasIn(other), { body: pizza('far', { tomato: 2 }, { labels }) });
    const table = await kubectl(['get', 'pizzas', '-A', '--chunk-size=1', '-l', `run=${here.namespace}`]);
    expect(cellsOf(table).slice(1)).to.deep.equal([
      [here.namespace, 'near', 'tomato', '0.1'],
      [other, 'far', 'tomato x2', '0.2'],
    ]);
  });

  it('sees a create, an update and a delete with --watch', async () => {
    const watch = plane.spawnKubectl(['-n', here.namespace, 'get', 'pizzas', '--watch', '--output-watch-events']);
    try {
      await eventually(() => expect(watch.stdout).to.include('diavola'));
      await here.create(pizza('marinara', { tomato: 1 }));
      await mergePatch(`${here.pizzas}/marinara`, { spec: { toppings: [{ name: 'tomato', quantity: 2 }] } });
      await here.kubectl(['delete', 'pizza', 'marinara']);
      await eventually(() =>
        expect(cellsOf(watch.stdout).slice(3)).to.deep.equal([
          ['ADDED', 'marinara', 'tomato', '0.1'],
          ['MODIFIED', 'marinara', 'tomato x2', '0.2'],
          ['DELETED', 'marinara', 'tomato x2', '0.2'],
        ]),
      );
    } finally {
      await watch.stop();
    }
  });
});
