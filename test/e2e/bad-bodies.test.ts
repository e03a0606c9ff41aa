import { expect } from 'chai';
import { plane, server } from './support/index.js';
import { pizza, useRestaurant } from './support/restaurant.js';

describe('a bad body', () => {
  const here = useRestaurant();
  const cases = {
    'broken JSON': ['{"metadata": {"name": "broken"', 400, 'BadRequest', 'invalid JSON'],
    'no content': ['', 400, 'BadRequest', 'invalid JSON'],
    'a wrong type': [
      pizza('typo', { tomato: 'two' }),
      400,
      'BadRequest',
      'spec.toppings[0].quantity must be integer, and is "two"',
    ],
    'too many bytes': [
      pizza('huge', {}, { annotations: { a: 'x'.repeat(5 << 20) } }),
      413,
      'RequestEntityTooLarge',
      'limit is 3145728',
    ],
  };
  const routes = { 'through the aggregator': () => plane.client, directly: () => server.client };

  for (const [name, [body, code, reason, cause]] of Object.entries(cases)) {
    for (const [route, client] of Object.entries(routes)) {
      it(`with ${name}, sent ${route}, gets ${code} and stores nothing`, async () => {
        const reply = await client().request(here.pizzas, { body });
        expect(reply.status).to.equal(code);
        expect(reply.body).to.include({ kind: 'Status', code, reason });
        expect(reply.body.message).to.include(cause);
        expect(await here.names()).to.deep.equal([]);
      });
    }
  }
});
