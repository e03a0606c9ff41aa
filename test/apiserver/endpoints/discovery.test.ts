import { expect } from 'chai';
import { GROUP, SHELVES, V1 } from '../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../support/api-server.js';

const VERBS = ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'];
const aggregated = (version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`;

describe('discovery', () => {
  const start = useApiServers();

  it('lists the group with its preferred version first', async () => {
    const server = await start();
    const versions = ['v1', 'v1beta1'].map((version) => ({ groupVersion: `${GROUP}/${version}`, version }));
    const group = { name: GROUP, versions, preferredVersion: versions[0] };
    expect((await server.get('/apis')).body).to.deep.equal({ kind: 'APIGroupList', apiVersion: 'v1', groups: [group] });
    expect((await server.get(`/apis/${GROUP}/`)).body).to.deep.equal({ kind: 'APIGroup', apiVersion: 'v1', ...group });
  });

  it("lists a version's resources, even when the store is closed", async () => {
    const server = await start();
    await server.store.close();
    expect((await server.get(SHELVES)).code).to.equal(503);
    expect((await server.get(V1)).body.resources.map(({ storageVersionHash, ...rest }) => rest)).to.deep.equal([
      {
        name: 'shelves',
        singularName: 'shelf',
        namespaced: true,
        kind: 'Shelf',
        verbs: VERBS,
        shortNames: ['sh'],
        categories: ['library'],
      },
      { name: 'shelves/status', singularName: '', namespaced: true, kind: 'Shelf', verbs: ['get', 'patch', 'update'] },
      {
        name: 'authors',
        singularName: 'author',
        namespaced: false,
        kind: 'Author',
        verbs: VERBS,
        categories: ['library'],
      },
    ]);
  });

  for (const version of ['v2', 'v2beta1']) {
    it(`serves the aggregated ${version} document under the type that was asked for`, async () => {
      const { headers, body } = await (
        await start()
      ).get('/apis', { accept: `${aggregated(version)},application/json` });
      expect([headers['content-type'], body.apiVersion]).to.deep.equal([
        aggregated(version),
        `apidiscovery.k8s.io/${version}`,
      ]);
      const responseKind = { group: GROUP, version: 'v1', kind: 'Shelf' };
      expect(body.items[0].versions[0].resources[0]).to.deep.equal({
        resource: 'shelves',
        singularResource: 'shelf',
        scope: 'Namespaced',
        responseKind,
        verbs: VERBS,
        shortNames: ['sh'],
        categories: ['library'],
        subresources: [{ subresource: 'status', responseKind, verbs: ['get', 'patch', 'update'] }],
      });
    });
  }

  for (const protocol of PROTOCOLS) {
    it(`answers 304 over ${protocol} to a document's own ETag only`, async () => {
      const server = await start({ protocol });
      const accept = aggregated('v2');
      const known = { 'if-none-match': (await server.get('/apis', { accept })).headers.etag };
      expect(await server.get('/apis', { ...known, accept })).to.include({ code: 304, text: '' });
      expect((await server.get('/apis', known)).code).to.equal(200);
    });
  }
});
