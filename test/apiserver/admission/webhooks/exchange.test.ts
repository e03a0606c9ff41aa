import { once } from 'node:events';
import { Agent, createServer } from 'node:https';
import { buffer } from 'node:stream/consumers';
import { expect } from 'chai';
import { readReply, send } from '../../../../src/apiserver/admission/webhooks/exchange.js';
import { Authority } from '../../../../src/testing/control-plane/authority.js';

describe('a call to a webhook that has just closed its idle connection', () => {
  let server, agent;
  before(async () => {
    const authority = await Authority.create('hooks');
    const keyPair = await authority.issue({ commonName: 'hook', hosts: ['127.0.0.1'] });
    server = createServer(keyPair, async (request, response) => response.end(String((await buffer(request)).length)));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    agent = new Agent({ keepAlive: true, ca: authority.cert });
  });
  after(() => {
    agent.destroy();
    server.close();
  });

  async function call(bytes) {
    const url = new URL(`https://127.0.0.1:${server.address().port}`);
    const { body } = await readReply(await send(url, { method: 'POST', agent }, Buffer.alloc(bytes)), 100);
    return Number(body);
  }

  for (const bytes of [10, 8_000_000]) {
    it(`is made again, with a body of ${bytes} bytes`, async () => {
      await call(1);
      await new Promise(setImmediate);
      server.closeAllConnections();
      expect(await call(bytes)).to.equal(bytes);
    });
  }
});
