import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { newPosition, type ObjectRecord } from '../../apiserver/storage/backends/backend.js';
import type { MaintainedBackend } from '../../apiserver/storage/backends/maintained-backend.js';
import { countsOf, described, EVERYTHING, indexOf, readerOf, recordOf, write } from './records.js';
import { headOf, stateOf, type TestCases } from './subject.js';

const RECORDS = [
  recordOf('k/a', 2, { terms: ['red'], body: Buffer.from('filled') }),
  recordOf('k/b', 7, { terms: ['red', 'big'] }),
];

/** A fill and a recount, on a backend that has a reader. */
export const rebuilding: TestCases<MaintainedBackend> = {
  async 'indexes and counts what it is filled with, keeps none of its old bodies, and starts an epoch'({ backend }) {
    await write(backend, [
      ['k/old', { terms: ['old'], body: Buffer.from('has the same id') }],
      ['k/old', { terms: ['old'], body: Buffer.from('has another') }],
      ['k/old', undefined],
    ]);
    await backend.fill(Readable.from(RECORDS.map((record) => [record])), () => newPosition(50));
    assert.equal(await readerOf(backend).body(3), undefined);
    await backend.compact(50);
    assert.deepEqual((await stateOf(backend)).objects, RECORDS);
    assert.deepEqual(await indexOf(backend), ['big k/b', 'red k/a', 'red k/b']);
    assert.deepEqual(await countsOf(backend), ['2 3 k/: 2 118 6']);
    assert.equal((await readerOf(backend).summary()).found.epoch, 50);
  },

  async 'answers reads during a fill, and shows nothing of one that is under way or has failed'({ backend }) {
    async function assertEmpty(): Promise<void> {
      const reader = readerOf(backend);
      assert.deepEqual((await reader.get(['k/a'])).found, []);
      assert.deepEqual((await reader.scan(EVERYTHING, 10)).found, []);
      assert.deepEqual([await indexOf(backend), await countsOf(backend), await reader.body(2)], [[], [], undefined]);
      assert.equal((await headOf(backend)).revision, 1);
    }
    async function* failing(): AsyncIterable<readonly ObjectRecord[]> {
      yield RECORDS;
      await assertEmpty();
      throw new Error('the backup is cut short');
    }
    await assert.rejects(
      backend.fill(failing(), () => newPosition(50)),
      /the backup is cut short/,
    );
    await assertEmpty();
  },

  async 'mends the counters and the index in a recount, and drops only the bodies that nothing names'({ backend }) {
    if (!backend.recount) return;
    const { position: parent } = await write(backend, [
      ['k/a', { terms: ['red'], body: Buffer.from('orphaned') }],
      ['k/b', { terms: ['red'], body: Buffer.from('history') }],
      ['k/b', { terms: ['red'], body: Buffer.from('current') }],
    ]);
    // As the delete of a record that was lost, which leaves all that it named behind.
    const changes = [{ key: 'k/a', revision: 5, before: { revision: 2, bytes: Buffer.alloc(0) }, after: undefined }];
    const position = newPosition(5);
    await backend.append(4, () => ({ parent, position, changes }));
    await backend.recount();
    const reader = readerOf(backend);
    const held = await Promise.all([2, 3, 4].map(async (id) => (await reader.body(id))?.toString()));
    assert.deepEqual(held, [undefined, 'history', 'current']);
    assert.deepEqual([await indexOf(backend), await countsOf(backend)], [['red k/b'], ['2 3 k/: 1 87 7']]);
    assert.deepEqual(described((await reader.scan(EVERYTHING, 10)).found), ['k/b@4=x']);
    assert.deepEqual(await headOf(backend), position);
  },
};
