import assert from 'node:assert/strict';
import { batchOf, commit, compactThrough, logOf, type TestCases } from './subject.js';

export const sharing: TestCases = {
  async 'shows an append to the next read through another backend'({ backend, open }) {
    const other = await open();
    await other.read(0);
    const batch = await commit(backend, [['k/a', 'one']]);
    assert.deepEqual(await other.read(1), { head: batch.position, batches: [batch] });
  },

  async 'chains the appends of three racing backends into one log'({ backend, open }) {
    const racing = [backend, await open(), await open()].map(async (writer) => {
      for (let count = 0; count < 10; count++) {
        await writer.append(1, ({ head }) => batchOf(head, [[`k/${head.revision}`, 'x']]));
      }
    });
    await Promise.all(racing);
    const log = await logOf(backend);
    assert.equal(log.length, 30);
    assert.deepEqual(
      log.slice(1).map(({ parent }) => parent),
      log.slice(0, -1).map(({ position }) => position),
    );
  },

  async 'shows a reader that was compacted past where the log starts now'({ backend, open }) {
    const other = await open();
    await commit(backend, [['k/a', 'one']]);
    const kept = await commit(backend, [['k/a', undefined]]);
    await compactThrough(backend, 2);
    assert.deepEqual((await other.read(1)).batches, [kept]);
  },

  async 'hints at an append by another backend, if it gives hints'({ backend, open }) {
    const other = await open();
    const hinted = new Promise<void>((resolve) => (other.onAdvance ? other.onAdvance(resolve) : resolve()));
    const batch = await commit(backend, [['k/a', 'one']]);
    await hinted;
    assert.deepEqual(await logOf(other), [batch]);
  },
};
