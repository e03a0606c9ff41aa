import { expect } from 'chai';
import { programs, usePrograms } from '../support/index.js';
import { useMountNamespaces } from './installed/container.js';
import { Installation } from './installed/installation.js';
import { startCluster } from './installed/own-cluster.js';
import { applyAndGetExamples, complaintsOf } from './installed/smoke.js';

/** The first release in which ValidatingAdmissionPolicy is v1. */
const kubeApiserver = {
  ...programs.kubeApiserver,
  versions: { from: '1.30', through: '1.30' },
  condaPackage: 'kubernetes-server=1.30.3',
  archive: undefined,
};

describe('the default install on the oldest supported Kubernetes', function () {
  this.timeout(300_000);
  useMountNamespaces();
  usePrograms(programs.etcd, programs.kubectl, kubeApiserver);
  let cluster, installation;

  before('start Kubernetes 1.30', async () => {
    cluster = await startCluster({ kubeApiserver });
  });
  after(async () => {
    await installation?.close();
    await cluster?.stop();
  });

  it('turns ready and serves the examples', async () => {
    expect(await cluster.client.requestOk('/version')).to.include({ major: '1', minor: '30' });
    installation = await Installation.apply(cluster, 'artifacts/deployment');
    const pod = await installation.startPod();
    await applyAndGetExamples(cluster);
    expect(complaintsOf(pod)).to.deep.equal([]);
  });
});
