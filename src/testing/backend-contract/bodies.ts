import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { withoutBodies } from '../../apiserver/storage/backends/writes.js';
import { RecordView } from '../../apiserver/storage/records/record.js';
import { countsOf, EVERYTHING, readerOf, write } from './records.js';
import { compactThrough, logOf, stateOf, type TestCases } from './subject.js';

const MIB = 1024 * 1024;

export const bodies: TestCases = {
  async 'keeps a body out of reads and the log, and gives it by its id and in a snapshot'({ backend }) {
    const batch = await write(backend, [['k/a', { body: Buffer.from('the body') }]]);
    const [reader, kept] = [readerOf(backend), withoutBodies(batch)];
    const record = { key: 'k/a', revision: 2, bytes: kept.changes[0]?.after };
    assert.equal(record.bytes?.length, 77);
    assert.deepEqual((await reader.get(['k/a'])).found, [record]);
    assert.deepEqual((await reader.scan(EVERYTHING, 10)).found, [record]);
    assert.deepEqual(await logOf(backend), [kept]);
    assert.equal((await reader.body(2))?.toString(), 'the body');
    assert.equal(await reader.body(3), undefined);
    assert.deepEqual((await stateOf(backend)).objects, [{ ...record, bytes: batch.changes[0]?.after }]);
    assert.deepEqual(await countsOf(backend), ['2 3 k/: 1 85 8']);
  },

  async 'keeps a body that was replaced or deleted until that batch is compacted'({ backend }) {
    const held = async (): Promise<(string | undefined)[]> =>
      Promise.all([2, 4, 6].map(async (id) => (await readerOf(backend).body(id))?.toString()));
    await write(backend, [['k/a', { body: Buffer.from('one') }]]);
    await write(backend, [['k/a', { body: 'same', payload: 'relabelled' }]]);
    await write(backend, [['k/a', { body: Buffer.from('two') }]]);
    await write(backend, [
      ['k/a', undefined],
      ['k/b', { body: Buffer.from('three') }],
      ['k/b', undefined],
    ]);
    await compactThrough(backend, 3);
    assert.deepEqual(await held(), ['one', 'two', 'three']);
    await compactThrough(backend, 6);
    assert.deepEqual(await held(), [undefined, 'two', 'three']);
    await compactThrough(backend, 7);
    assert.deepEqual(await held(), [undefined, undefined, undefined]);
  },

  async 'keeps bodies of up to 64 MiB'({ backend }) {
    for (const length of [MIB - 1, MIB, 64 * MIB]) {
      const body = randomBytes(length);
      const { position } = await write(backend, [['k/a', { body }]]);
      assert.ok((await readerOf(backend).body(position.revision))?.equals(body), `a body of ${length} bytes differs`);
    }
  },

  async 'gives a snapshot in chunks of about 4 MiB, with bodies that are dropped meanwhile'({ backend }) {
    const keys = ['k/a', 'k/b', 'k/c', 'k/d', 'k/e'];
    for (const key of keys) await write(backend, [[key, { body: Buffer.alloc(3 * MIB) }]]);
    const chunks: (number | undefined)[][] = [];
    await backend.snapshot(async (objects) => {
      if (chunks.push(objects.map(({ bytes }) => RecordView.of(bytes)?.body?.length)) > 1) return;
      const deletions = keys.map((key) => [key, undefined] as const);
      await compactThrough(backend, (await write(backend, deletions)).position.revision);
    });
    assert.deepEqual(chunks.flat(), Array<number>(5).fill(3 * MIB));
    assert.ok(chunks.every((chunk) => chunk.length <= 2));
  },
};
