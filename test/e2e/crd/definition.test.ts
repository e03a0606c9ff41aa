import { expect } from 'chai';
import { inCheckout } from '../../../hack/checkout.js';
import { startCrdServer } from '../support/crd-server.js';
import { plane, useControlPlane } from '../support/index.js';

describe('a server with CRDs, behind the aggregator', () => {
  useControlPlane();
  let server;
  before(async () => (server = await startCrdServer('kites', inCheckout('test/fixtures/crds/kites.yaml'))));
  after(() => server?.remove());

  it('takes what kubectl applies', async () => {
    const kite = { apiVersion: 'sky.example.com/v1', kind: 'Kite', metadata: { name: 'a' }, spec: { colour: 'red' } };
    await plane.kubectlOk(['apply', '-f', '-'], { input: JSON.stringify(kite) });
    expect(await plane.kubectlOk(['get', 'kite', 'a', '-o', 'jsonpath={.spec.colour}'])).to.equal('red');
  });
});
