import { mock } from 'node:test';
import { expect } from 'chai';
import { defineResource } from '../../src/apiserver/index.js';
import { kinds } from '../../src/restaurant/apis/generated/index.js';
import { startInProcessServer } from '../../src/testing/index.js';

describe('an in-process server', () => {
  afterEach(() => mock.restoreAll());

  it('shows what a strategy throws', async () => {
    const bug = new TypeError('a bug');
    const validate = () => {
      throw bug;
    };
    const shown = mock.method(console, 'error', () => undefined);
    const resources = [defineResource(kinds.Topping, { validate })];
    const server = await startInProcessServer({ name: 'faulty', version: '1.0.0', resources });
    const body = { metadata: { name: 'basil' }, spec: { cost: 1 } };
    const { status } = await server.client
      .request(`/apis/${kinds.Topping.group}/v1alpha1/toppings`, { body })
      .finally(() => server.stop());
    expect(status).to.equal(500);
    expect(shown.mock.calls.map((call) => call.arguments[1].err)).to.deep.equal([bug]);
  });
});
