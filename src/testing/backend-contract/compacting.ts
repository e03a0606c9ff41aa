import assert from 'node:assert/strict';
import { batchOf, commit, compactThrough, contentOf, logOf, type TestCases } from './subject.js';

export const compacting: TestCases = {
  async 'drops the batches that end at or before a revision, and no objects'({ backend }) {
    await commit(backend, [['k/a', 'one']]);
    await commit(backend, [['k/b', 'two']]);
    const kept = await commit(backend, [['k/b', 'three']]);
    await compactThrough(backend, 3);
    assert.deepEqual(await logOf(backend), [kept]);
    assert.deepEqual(await contentOf(backend), ['k/a@2=one', 'k/b@4=three']);
  },

  async 'keeps a batch whole when the revision lies inside it'({ backend }) {
    const batch = await commit(backend, [
      ['k/a', 'one'],
      ['k/b', 'two'],
    ]);
    await compactThrough(backend, 2);
    assert.deepEqual(await logOf(backend), [batch]);
  },

  async 'keeps the head with every object deleted and the log empty'({ backend }) {
    await commit(backend, [['k/a', 'one']]);
    const { position } = await commit(backend, [['k/a', undefined]]);
    await compactThrough(backend, 3);
    assert.deepEqual(await backend.read(0), { head: position, batches: [] });
  },

  async 'does nothing for a revision that is compacted already'({ backend }) {
    await commit(backend, [['k/a', 'one']]);
    const kept = await commit(backend, [['k/a', 'two']]);
    await compactThrough(backend, 2);
    assert.deepEqual(await backend.compact(1), { more: false });
    assert.deepEqual(await logOf(backend), [kept]);
  },

  async 'leaves no gap after any step through a log of 1,100 batches'({ backend }) {
    for (let revision = 1; revision <= 1100; revision++) {
      await backend.append(revision, ({ head }) => batchOf(head, [[`k/${revision}`, 'x']]));
    }
    const log = await logOf(backend);
    for (let more = true; more;) {
      ({ more } = await backend.compact(1100));
      const rest = await logOf(backend);
      assert.deepEqual(rest, log.slice(-rest.length));
    }
    assert.deepEqual(await logOf(backend), log.slice(-1));
  },
};
