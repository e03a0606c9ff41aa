import { once } from 'node:events';
import { connect } from 'node:http2';
import { expect } from 'chai';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { failureIn, namesIn, shelf, SHELVES } from '../../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../../support/api-server.js';
import { loopback } from '../../../support/certificates.js';
import { gatedApi } from '../../../support/gate.js';

describe('the time limit', () => {
  const start = useApiServers();
  const timedOut = '504 Timeout: Timeout: request did not complete within the allotted timeout of 0.3s';

  /** A later write goes through the same lane, so once it is stored, the earlier one would be too. */
  async function expectOnlyLaterWrite(server, gate) {
    gate.open();
    await eventually(async () => expect((await server.post(SHELVES, shelf('later'))).code).to.be.oneOf([201, 409]));
    await eventually(async () => expect(namesIn(await server.get(SHELVES))).to.deep.equal(['later']));
    expect(server.loggedErrors).to.deep.equal([]);
  }

  for (const protocol of PROTOCOLS) {
    it(`answers 504 after ?timeout= and stops the write, on ${protocol}`, async () => {
      const gate = gatedApi();
      const server = await start({ api: gate.api, protocol });
      expect(failureIn(await server.post(`${SHELVES}?timeout=300ms`, shelf('slow')))).to.equal(timedOut);
      await expectOnlyLaterWrite(server, gate);
    });

    it(`stops a write whose client has gone, on ${protocol}`, async () => {
      const gate = gatedApi();
      const server = await start({ api: gate.api, protocol });
      const { upload, reply } = server.open('POST', SHELVES, {});
      reply.catch(() => undefined);
      upload.end(JSON.stringify(shelf('abandoned')));
      await eventually(() => expect(gate.held).to.have.length(1));
      upload.destroy();
      await eventually(() => expect(gate.held[0].signal.aborted).to.equal(true));
      await expectOnlyLaterWrite(server, gate);
    });

    it(`answers 504 to a body that never ends, whatever ?timeout= asks for, on ${protocol}`, async () => {
      const server = await start({ protocol, flags: { requestTimeoutMs: 300 } });
      const { upload, reply } = server.open('POST', `${SHELVES}?timeout=1h`, {});
      upload.write('{');
      expect((await reply).code).to.equal(504);
      upload.destroy();
    });
  }

  it('lets a watch outlive it', async () => {
    const gate = gatedApi();
    const server = await start({ api: gate.api });
    const watch = await server.watch(`${SHELVES}?timeout=1ms`);
    expect(failureIn(await server.post(`${SHELVES}?timeout=300ms`, shelf('slow')))).to.equal(timedOut);
    await expectOnlyLaterWrite(server, gate);
    expect((await watch.take(1))[0].object.metadata.name).to.equal('later');
  });

  it('refuses a timeout that is no duration', async () => {
    const server = await start();
    expect(failureIn(await server.get(`${SHELVES}?timeout=30`))).to.match(/^400 BadRequest: invalid timeout .*"30"/);
  });

  for (const [reply, limited] of [
    ['its reply', () => ({})],
    ['its 504', () => ({ api: gatedApi().api })],
  ]) {
    it(`takes the seat back from a client that never reads ${reply}`, async () => {
      const server = await start({ ...limited(), flags: { requestTimeoutMs: 300 } });
      const session = connect(`https://127.0.0.1:${server.port}`, {
        ca: loopback.cert,
        settings: { initialWindowSize: 0 },
      });
      await once(session, 'localSettings');
      const stream = session.request({ ':method': 'POST', ':path': SHELVES }).end(JSON.stringify(shelf('slow')));
      const [error] = await once(stream, 'error');
      session.destroy();
      expect(error.code).to.equal('ERR_HTTP2_STREAM_ERROR');
      await eventually(() => expect(server.seats.writes.taken).to.equal(0));
    });
  }
});
