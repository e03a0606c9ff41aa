import { expect } from 'chai';
import { startDelegation } from '../../../src/apiserver/auth/delegation.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { recordingLogger, startFakeCluster } from '../../client/fake-cluster.js';
import { certifyCa, certifyClient } from '../../support/certificates.js';
import { callers } from '../server/listener/callers.js';
import { authenticationConfigMap, serveWhoAmI, whoAmI } from './who-am-i.js';

const ca = await certifyCa('clients');
const ada = await certifyClient('ada', ca);
const trusting = authenticationConfigMap({ 'client-ca-file': ca.cert });
const listOf = (...items) => ({ metadata: { resourceVersion: '1' }, items });

describe("loading the cluster's client CAs", () => {
  let fake, log, delegation, server, caller;
  beforeEach(async () => {
    [fake, log] = [await startFakeCluster(), recordingLogger()];
    delegation = startDelegation({ authenticationCluster: fake.client, authorizationCluster: fake.client, log });
    server = await serveWhoAmI(delegation);
    caller = callers['HTTP/2'](server.port, ada);
  });
  afterEach(() => {
    for (const part of [caller, delegation, fake]) part.close();
    return server.close();
  });

  it('lets nobody in by certificate until they are there, and names the missing role', async () => {
    (await fake.next()).answer(403, {});
    const retry = await fake.next();
    expect(log.lines[0]).to.match(/^error: .*--role=extension-apiserver-authentication-reader/);
    expect([delegation.trust.isLoaded, await whoAmI(caller)]).to.deep.equal([false, 401]);

    retry.answer(200, listOf(trusting));
    await eventually(() => expect(delegation.trust.isLoaded).to.equal(true));
    expect((await whoAmI(caller)).username).to.equal('ada');
  });

  it('waits for a ConfigMap that does not exist yet', async () => {
    (await fake.next()).answer(200, listOf());
    const watch = await fake.next();
    expect(log.lines).to.deep.equal(['warn: waiting for kube-apiserver to publish its client CAs']);
    expect(delegation.trust.isLoaded).to.equal(false);
    watch.emit('ADDED', trusting);
    await eventually(() => expect(delegation.trust.isLoaded).to.equal(true));
  });

  for (const [what, type, data] of [
    ['is deleted', 'DELETED', {}],
    ['gets a CA that is not PEM', 'MODIFIED', { 'client-ca-file': 'nonsense' }],
    ['gets names that are not a list', 'MODIFIED', { 'requestheader-allowed-names': '"front-proxy-client"' }],
  ]) {
    it(`keeps them when the ConfigMap ${what}`, async () => {
      (await fake.next()).answer(200, listOf(trusting));
      const watch = await fake.next();
      watch.emit(type, authenticationConfigMap(data, '2'));
      watch.response.end();
      expect((await fake.next()).query.resourceVersion).to.equal('2');
      expect((await whoAmI(caller)).username).to.equal('ada');
    });
  }

  it('takes the holder for anonymous once the cluster has no CA at all', async () => {
    (await fake.next()).answer(200, listOf(trusting));
    (await fake.next()).emit('MODIFIED', authenticationConfigMap({}, '2'));
    await eventually(async () => expect((await whoAmI(caller)).username).to.equal('system:anonymous'));
  });
});
