import { expect } from 'chai';
import { useMountNamespaces } from '../deployment/installed/container.js';
import { prepareRelease } from '../deployment/installed/release.js';
import { followPage } from '../package/tutorial.js';
import { plane, programs, useControlPlane, usePrograms } from '../support/index.js';

const GROUP = 'scans.example.com';
const API_SERVICES = '/apis/apiregistration.k8s.io/v1/apiservices';

describe('the guide "When your CRD outgrows etcd"', function () {
  this.timeout(600_000);
  const paths = usePrograms(programs.helm);
  useMountNamespaces();
  useControlPlane();
  let release;
  before(async () => (release = await prepareRelease(plane, paths.helm, 'crd-apiserver')));
  after(async () => {
    if (!release) return;
    await release.close();
    for (const path of [
      `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/reports.${GROUP}`,
      `${API_SERVICES}/v1.${GROUP}`,
    ]) {
      await plane.client.request(path, { method: 'DELETE' });
    }
  });

  it('leads from a live CRD to a moved one, and back to a cluster with no APIService of the server', async () => {
    await followPage('docs/outgrowing-etcd.md', release);
    const { items } = await plane.client.requestOk(API_SERVICES);
    const left = items.filter(({ metadata }) => metadata.name.endsWith(GROUP));
    expect(left.map(({ metadata, spec }) => [metadata.name, spec.service])).to.deep.equal([[`v1.${GROUP}`, undefined]]);
  });
});
