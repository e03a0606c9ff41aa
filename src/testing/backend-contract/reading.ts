import assert from 'node:assert/strict';
import type { Batch } from '../../apiserver/storage/backends/backend.js';
import { commit, logOf, type TestCases } from './subject.js';

export const reading: TestCases = {
  async 'gives the batches after a revision, in order and with previous values'({ backend }) {
    await commit(backend, [['k/a', 'one']]);
    const update = await commit(backend, [['k/a', 'two']]);
    const deletion = await commit(backend, [['k/a', undefined]]);
    const page = await backend.read(2);
    assert.deepEqual(page, { head: deletion.position, batches: [update, deletion] });
    assert.deepEqual(page.batches[1]?.changes, [
      { key: 'k/a', revision: 4, before: { revision: 3, bytes: Buffer.from('two') }, after: undefined },
    ]);
  },

  async 'gives a batch whole when the revision lies inside it'({ backend }) {
    const batch = await commit(backend, [
      ['k/a', 'one'],
      ['k/b', 'two'],
    ]);
    assert.deepEqual((await backend.read(2)).batches, [batch]);
  },

  async 'gives only the head to a reader at it or past it'({ backend }) {
    const { position } = await commit(backend, [['k/a', 'one']]);
    assert.deepEqual(await backend.read(2), { head: position, batches: [] });
    assert.deepEqual(await backend.read(99), { head: position, batches: [] });
  },

  async 'orders revisions as numbers, not as text'({ backend }) {
    for (let count = 0; count < 10; count++) await commit(backend, [['k/a', 'x']]);
    const revisions = (await logOf(backend, 7)).map(({ position }) => position.revision);
    assert.deepEqual(revisions, [8, 9, 10, 11]);
  },

  async 'splits a log of 40 MiB into pages that join up'({ backend }) {
    const batches: Batch[] = [];
    for (let count = 0; count < 7; count++) {
      batches.push(await commit(backend, [['k/a', Buffer.alloc(3 * 1024 * 1024, count)]]));
    }
    const firstPage = await backend.read(0);
    assert.equal(firstPage.head.revision, 8);
    assert.ok(firstPage.batches.length < 7, 'one page holds the whole log');
    assert.deepEqual(await logOf(backend), batches);
  },
};
