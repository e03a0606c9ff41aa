import { expect } from 'chai';
import { MemoryBackend } from '../../../../src/apiserver/storage/backends/memory.js';
import { logBatches } from '../../../../src/apiserver/storage/backup/check-log.js';
import { commit } from '../../../../src/testing/backend-contract/subject.js';

describe('walking the log', () => {
  it('goes on from what is left when a server compacts it between two pages', async () => {
    const backend = new MemoryBackend();
    for (const key of ['k/a', 'k/b', 'k/c', 'k/d']) await commit(backend, [[key, 'x']]);
    const inSmallPages = {
      read: (after) => backend.read(after).then(({ head, batches }) => ({ head, batches: batches.slice(0, 1) })),
    };
    const seen = [];
    for await (const { position } of logBatches(inSmallPages)) {
      seen.push(position.revision);
      await backend.compact(3);
    }
    expect(seen).to.deep.equal([2, 4, 5]);
  });
});
