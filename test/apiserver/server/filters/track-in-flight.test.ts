import { expect } from 'chai';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { shelf, SHELVES } from '../../../fixtures/library-objects.js';
import { useApiServers } from '../../../support/api-server.js';
import { gatedApi } from '../../../support/gate.js';

describe('a server that is stopping', () => {
  const start = useApiServers();

  it('waits for the requests in flight, and tells new ones to retry', async () => {
    const gate = gatedApi();
    const server = await start({ api: gate.api });
    const write = server.post(SHELVES, shelf('last'));
    await eventually(() => expect(gate.held).to.have.length(1));
    let isIdle = false;
    const idle = server.requests.close().then(() => (isIdle = true));

    const { code, headers } = await server.get(SHELVES);
    expect([code, headers['retry-after'], isIdle]).to.deep.equal([503, '1', false]);
    gate.open();
    expect((await write).code).to.equal(201);
    await idle;
  });
});
