import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ObjectRecord, Position } from '../../apiserver/storage/backends/backend.js';
import type { MaintainedBackend } from '../../apiserver/storage/backends/maintained-backend.js';
import { commit, contentOf, headOf, type TestCases } from './subject.js';

const FILLED: Position = { revision: 1_800_000_000_000_000, commit: 'any text: filled' };

async function* twoChunks(atEnd?: () => void): AsyncIterable<readonly ObjectRecord[]> {
  yield [
    { key: 'k/b', revision: 9, bytes: Buffer.from('two') },
    { key: 'k/a', revision: 7, bytes: Buffer.from('one') },
  ];
  await nextTurn();
  yield [{ key: 'k/c', revision: 8, bytes: Buffer.from('three') }];
  atEnd?.();
}

export const filling: TestCases<MaintainedBackend> = {
  async 'keeps each object with its revision, at the given position, and goes on from there'({ backend, open }) {
    await backend.fill(twoChunks(), () => FILLED);
    assert.deepEqual(await headOf(backend), FILLED);
    await backend.close();

    const reopened = await open();
    assert.deepEqual(await contentOf(reopened), ['k/a@7=one', 'k/b@9=two', 'k/c@8=three']);
    const next = await commit(reopened, [['k/a', undefined]]);
    assert.deepEqual(next.parent, FILLED);
    assert.deepEqual(await reopened.read(0), { head: next.position, batches: [next] });
  },

  async 'asks for the position after the last chunk, and drops the log of an emptied store'({ backend }) {
    await commit(backend, [['k/old', 'gone']]);
    const { position } = await commit(backend, [['k/old', undefined]]);
    const events: unknown[] = [];
    await backend.fill(
      twoChunks(() => events.push('last chunk')),
      (head) => {
        events.push(head);
        return FILLED;
      },
    );
    assert.deepEqual(events, ['last chunk', position]);
    assert.deepEqual(await backend.read(0), { head: FILLED, batches: [] });
  },

  async 'keeps nothing if the chunks end in an error, and can be filled afterwards'({ backend }) {
    const head = await headOf(backend);
    const failing = twoChunks(() => assert.fail('the backup is cut short'));
    await assert.rejects(
      backend.fill(failing, () => FILLED),
      /the backup is cut short/,
    );
    assert.deepEqual(await contentOf(backend), []);
    assert.deepEqual(await headOf(backend), head);
    await backend.fill(twoChunks(), () => FILLED);
    assert.equal((await contentOf(backend)).length, 3);
  },

  async 'refuses a store that holds an object, and changes nothing'({ backend }) {
    const batch = await commit(backend, [['k/z', 'kept']]);
    await assert.rejects(backend.fill(twoChunks(), () => FILLED));
    assert.deepEqual(await contentOf(backend), ['k/z@2=kept']);
    assert.deepEqual(await backend.read(0), { head: batch.position, batches: [batch] });
  },
};
