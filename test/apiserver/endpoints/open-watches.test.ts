import { expect } from 'chai';
import { endWatchesWhile } from '../../../src/apiserver/endpoints/open-watches.js';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

describe('a server that is cut off from a shared database', () => {
  const start = useApiServers();

  it('ends its watches and serves nothing from its cache, until it hears from the database again', async () => {
    const backend = new MemoryBackend(memoryDatabase(), { shared: true });
    const server = await start({ backend });
    const ending = endWatchesWhile(server.watches, () => server.store.isCutOff);
    try {
      const { resourceVersion } = (await server.post(SHELVES, shelf('a'))).body.metadata;
      const resume = () => server.watch(`${SHELVES}?resourceVersion=${resourceVersion}`);
      const watch = await resume();
      backend.read = () => Promise.reject(new Error('unreachable'));

      expect(await watch.rest()).to.deep.equal([]);
      expect((await server.get(`${SHELVES}?resourceVersion=0`)).code).to.equal(503);
      expect((await (await resume()).rest()).map(({ type, object }) => [type, object.code])).to.deep.equal([
        ['ERROR', 503],
      ]);

      delete backend.read;
      expect((await server.get(`${SHELVES}?resourceVersion=0`)).body.items).to.have.length(1);
    } finally {
      ending.close();
    }
  });
});
