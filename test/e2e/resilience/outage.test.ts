import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { connect } from 'node:tls';
import { expect } from 'chai';
import { LOOPBACK } from '../../../src/testing/control-plane/ports.js';
import { eventually, freshNamespace, FRONT_PROXY_NAME, plane } from '../support/index.js';
import { GROUP, newShelf, shelvesIn } from './api.js';
import { startForwarder } from './forwarder.js';
import { http2Caller, servingPair, tally, useOwnServers } from './own-servers.js';

const DISCOVERY = `/apis/${GROUP}/v1`;

describe('a server whose surroundings fail', function () {
  this.timeout(120_000);
  const start = useOwnServers();
  let server, link, clusterPort, overloaded, frontProxy;

  before(async () => {
    clusterPort = Number(new URL(plane.client.url).port);
    link = await startForwarder(clusterPort);
    overloaded = createServer(await servingPair('overloaded'), (_, response) =>
      response.writeHead(429, { 'retry-after': '1' }).end(),
    );
    await once(overloaded.listen(0, LOOPBACK), 'listening');
    frontProxy = await plane.authorities.frontProxy.issue({ commonName: FRONT_PROXY_NAME });
    server = await start('server', {
      clusterUrl: `https://${LOOPBACK}:${link.port}`,
      args: ['--tls-min-version=VersionTLS13'],
    });
  });
  afterEach(() => repair());
  after(() => {
    link?.close();
    overloaded?.close();
  });

  function divert(port) {
    if (link.target !== port) link.cut();
    link.target = port;
  }
  function repair() {
    divert(clusterPort);
    return link.resume();
  }
  const statusOf = async (path, as, headers = {}) => (await server.client.request(path, { as, headers })).status;
  const proxied = (path, user, group) => statusOf(path, frontProxy, { 'x-remote-user': user, 'x-remote-group': group });

  /** Sends 200 distinct made-up tokens at once, on one connection. */
  async function flood(path) {
    const { send, close } = http2Caller(server.client.url);
    const guess = () => send({ ':path': path, authorization: `Bearer ${randomUUID()}` });
    return tally(await Promise.all(Array.from({ length: 200 }, guess)).finally(close));
  }

  for (const [state, inject, query, refusals] of [
    ['stopped', () => link.stop(), '', [401, 500]],
    ['answering 429', () => divert(overloaded.address().port), '', [429, 429]],
    ['too slow', () => link.freeze(), '?timeout=1s', [504, 504]],
  ]) {
    it(`with kube-apiserver ${state}, refuses whoever needs a review, answers the probes, and recovers`, async () => {
      const namespace = await freshNamespace();
      const robot = await plane.users.serviceAccount(namespace, 'robot');
      const reviewed = (path) => Promise.all([statusOf(path, robot), proxied(path, namespace, 'system:authenticated')]);
      const tryCreate = async () =>
        (await server.client.request(`${shelvesIn(namespace)}?dryRun=All`, { body: newShelf })).status;
      expect(await tryCreate()).to.equal(201);

      inject();
      await plane.client.requestOk(`/api/v1/namespaces/${namespace}`, { method: 'DELETE' });
      expect(await reviewed(DISCOVERY + query)).to.deep.equal(refusals);
      expect(await proxied(DISCOVERY, 'system:kube-aggregator', 'system:masters')).to.equal(200);
      expect([await statusOf('/livez', {}), await statusOf('/readyz', {})]).to.deep.equal([200, 200]);

      await repair();
      await eventually(async () => expect(await reviewed(DISCOVERY)).to.deep.equal([200, 200]));
      // The informer learns of the deletion. Whether that has finished depends on the namespace controller.
      await eventually(async () => expect(await tryCreate()).to.be.oneOf([403, 404]));
    });
  }

  it('serves a valid new token during a flood of made-up ones', async () => {
    const robot = await plane.users.serviceAccount(await freshNamespace(), 'robot');
    const [counts, status] = await Promise.all([flood(DISCOVERY), statusOf(DISCOVERY, robot)]);
    expect(status).to.equal(200);
    expect(['401', '429']).to.include.members(Object.keys(counts));
  });

  it("keeps only 32 of a flood's tokens waiting on a slow kube-apiserver, and has room for another caller's", async () => {
    const robot = await plane.users.serviceAccount(await freshNamespace(), 'robot');
    link.freeze();
    expect(await flood(`${DISCOVERY}?timeout=2s`)).to.deep.equal({ 429: 168, 504: 32 });
    expect(await statusOf(`${DISCOVERY}?timeout=1s`, robot)).to.equal(504);
    await repair();
    expect(await statusOf(DISCOVERY, robot)).to.equal(200);
  });

  it('serves a replaced certificate with no restart, and holds to --tls-min-version', async () => {
    function handshake(maxVersion) {
      const socket = connect({ host: LOOPBACK, port: server.port, ca: plane.authorities.serving.cert, maxVersion });
      return once(socket, 'secureConnect')
        .then(
          () => socket.getPeerCertificate().subject.CN,
          ({ code }) => code,
        )
        .finally(() => socket.destroy());
    }
    expect(await handshake('TLSv1.3')).to.equal('server');
    await server.writeCertificate('renewed');
    await eventually(async () => expect(await handshake('TLSv1.3')).to.equal('renewed'));
    expect(await handshake('TLSv1.2')).to.equal('ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION');
  });
});
