import { expect } from 'chai';
import { restaurant } from '../../src/restaurant/index.js';
import { useApiServers } from '../support/api-server.js';

const API = '/apis/restaurant.programming-kubernetes.info';
const [TOPPINGS, HERE] = [`${API}/v1alpha1/toppings`, `${API}/v1beta1/namespaces/n`];

describe('a PizzaQuote', () => {
  const start = useApiServers();
  let api;
  beforeEach(async () => {
    api = await start({ api: { name: 'restaurant', version: '1.0.0', ...restaurant } });
    await api.post(TOPPINGS, { metadata: { name: 'olive' }, spec: { cost: 0.1, stock: 6 } });
    await api.post(`${HERE}/pizzas`, { metadata: { name: 'p' }, spec: { toppings: [{ name: 'olive', quantity: 3 }] } });
  });
  const quote = async (spec) => (await api.post(`${HERE}/pizzaquotes`, { spec })).body;

  it('gives the price, and keeps nothing', async () => {
    const { revision } = api.store;
    expect((await quote({ pizza: 'p' })).status).to.deep.equal({ cost: 0.3, available: true });
    expect(api.store.revision).to.equal(revision);
  });

  it('says what an order would be told', async () => {
    await api.post(`${HERE}/orders`, { metadata: { name: 'o' }, spec: { pizza: 'p' } });
    const refusal = (...reasons) => ({ available: false, reasons });
    expect((await quote({ pizza: 'p', count: 2 })).status).to.deep.equal({
      cost: 0.6,
      ...refusal('not enough olive: 6 needed, 3 left'),
    });
    expect((await quote({ pizza: 'q' })).status).to.deep.equal(refusal('unknown pizza: q'));
    await api.delete(`${TOPPINGS}/olive`);
    expect((await quote({ pizza: 'p' })).status).to.deep.equal(refusal('unknown topping: olive'));
  });

  it('is validated like any object, and has no other verb', async () => {
    expect((await quote({ pizza: 'p', count: 0 })).code).to.equal(422);
    const codes = [
      api.get(`${HERE}/pizzaquotes`),
      api.get(`${HERE}/pizzaquotes/a`),
      api.get(`${HERE}/pizzaquotes/a/status`),
    ];
    expect((await Promise.all(codes)).map(({ code }) => code)).to.deep.equal([405, 405, 404]);
  });
});
