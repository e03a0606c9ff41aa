import { expect } from 'chai';
import { GROUP, shelf, SHELVES } from '../../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../../support/api-server.js';

const AGGREGATED = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };

describe('Cache-Control', () => {
  const start = useApiServers();

  for (const protocol of PROTOCOLS) {
    it(`keeps objects, watches, refusals and probes out of shared caches, on ${protocol}`, async () => {
      const api = await start({ protocol });
      const replies = [
        await api.post(SHELVES, shelf('a')),
        await api.watch(SHELVES),
        ...(await Promise.all([SHELVES, `${SHELVES}/none`, '/%zz', '/readyz', '/apis'].map((path) => api.get(path)))),
      ];
      expect(replies.map(({ headers }) => headers['cache-control'])).to.eql(Array(7).fill('no-cache, private'));
    });
  }

  it('lets anyone keep aggregated discovery, and a schema that was asked for by its hash', async () => {
    const api = await start();
    const of = async (path, headers = {}) => (await api.get(path, headers)).headers['cache-control'];
    const url = (await api.get('/openapi/v3')).body.paths[`apis/${GROUP}/v1`].serverRelativeURL;
    expect([await of('/apis', AGGREGATED), await of(url), await of(`${url}0`)]).to.eql([
      'public',
      'public, immutable',
      'no-cache, private',
    ]);
  });
});
