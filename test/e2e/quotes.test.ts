import { expect } from 'chai';
import { GROUP, pizza, useRestaurant } from './support/restaurant.js';

describe('PizzaQuote, with kubectl', () => {
  const here = useRestaurant();

  it('answers kubectl create, with no name', async () => {
    await here.create(pizza('house', { tomato: 3 }));
    const input = JSON.stringify({
      apiVersion: `${GROUP}/v1beta1`,
      kind: 'PizzaQuote',
      spec: { pizza: 'house', count: 2 },
    });
    const status = await here.kubectl(['create', '-f', '-', '-o', 'jsonpath={.status}'], { input });
    expect(JSON.parse(status)).to.deep.equal({ available: true, cost: 0.6 });
  });

  it('is discovered with one verb, is explained, and is left out of the category', async () => {
    expect(await here.kubectl(['api-resources', `--api-group=${GROUP}`, '-o', 'wide'])).to.match(
      /PizzaQuote +create *\n/,
    );
    expect(await here.kubectl(['explain', 'pizzaquote.status'])).to.contain('Whether the order would be taken.');
    expect(await here.kubectl(['get', 'restaurant', '-o', 'name'])).to.contain(`topping.${GROUP}/tomato`);
  });
});
