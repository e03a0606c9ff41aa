import assert from 'node:assert/strict';
import { newPosition } from '../../apiserver/storage/backends/backend.js';
import type { Bounds } from '../../apiserver/storage/backends/reader.js';
import { jumpFrom } from '../../apiserver/storage/backends/revision-jump.js';
import { countsOf, described, EVERYTHING, indexOf, readerOf, recordOf, write, type States } from './records.js';
import { batchOf, commit, headOf, logOf, type TestCases } from './subject.js';

const MIB = 1024 * 1024;
const named = (keys: readonly string[]): States => keys.map((key) => [key, {}]);

export const finding: TestCases = {
  async 'gets the objects that exist, with the head'({ backend }) {
    await write(backend, named(['k/a', 'k/b', 'k/c']));
    const { position } = await write(backend, [
      ['k/a', { payload: 'new' }],
      ['k/b', undefined],
    ]);
    const { at, found } = await readerOf(backend).get(['k/c', 'k/b', 'k/a', 'k/d', 'k/e']);
    assert.deepEqual(described(found).sort(), ['k/a@5=new', 'k/c@4=x']);
    assert.deepEqual(at, position);
    assert.deepEqual(await readerOf(backend).get([]), { at: position, found: [] });
  },

  async 'gets keys of any length and any characters'({ backend }) {
    const keys = Array.from({ length: 100 }, (_, length) => `k/\0${'\u{1F600}'.repeat(length)}`);
    await write(backend, named(keys));
    for (const key of keys) assert.equal((await readerOf(backend).get([key])).found[0]?.key, key);
  },

  async 'scans in the order of UTF-8, from the low bound up to the high one'({ backend }) {
    const keys = ['j/z', 'k/a', 'k/a\0', 'k/a\0b', 'k/b', 'k/\uFFFD', 'k/\u{1F600}', 'k0'];
    await write(backend, named(keys.toReversed()));
    const scan = async (bounds: Bounds, limit = 100) =>
      (await readerOf(backend).scan(bounds, limit)).found.map(({ key }) => key);
    assert.deepEqual(await scan(['k/', 'k0']), keys.slice(1, -1));
    assert.deepEqual(await scan(['k/a', 'k/a\0']), ['k/a']);
    assert.deepEqual(await scan(['k/a\0', 'k0'], 2), ['k/a\0', 'k/a\0b']);
    assert.deepEqual(await scan(['l/', 'l0']), []);
  },

  async 'scans up to a limit of 2,400, or to the record that takes it to 4 MiB'({ backend }) {
    await write(backend, named(Array.from({ length: 2500 }, (_, index) => `k/${index}`)));
    const large = { payload: Buffer.alloc(1.5 * MIB) };
    for (const name of 'abcd') await write(backend, [[`l/${name}`, large]]);
    assert.equal((await readerOf(backend).scan(['k/', 'k0'], 2400)).found.length, 2400);
    const { found } = await readerOf(backend).scan(['l/', 'l0'], 100);
    assert.deepEqual(
      found.map(({ key }) => key),
      ['l/a', 'l/b', 'l/c'],
    );
  },

  async 'lists the first entries of each stretch of the index'({ backend }) {
    const { position } = await write(backend, [
      ['k/c', { terms: ['red'] }],
      ['k/a', { terms: ['red', 'big'] }],
      ['k/b\0', { terms: ['red'] }],
    ]);
    const stretches = ['red', 'none', 'big'].map((term): Bounds => [`${term} `, `${term}!`]);
    assert.deepEqual(await readerOf(backend).index([...stretches, ['red k/b\0\0', 'red!']], 2), {
      at: position,
      found: [['red k/a', 'red k/b\0'], [], ['big k/a'], ['red k/c']],
    });
    assert.deepEqual((await readerOf(backend).index([], 2)).found, []);
  },

  async 'keeps the index and the counters in step with the objects, also when reopened'({ backend, open }) {
    await write(backend, [
      ['k/a', { terms: ['red', 'big'] }],
      ['k/b', { terms: ['red'] }],
      ['l/n/a', { terms: ['old'] }],
    ]);
    await write(backend, [
      ['k/a', { terms: ['tan'] }],
      ['k/a', { terms: ['big', 'hot'], payload: 'four' }],
      ['l/n/a', undefined],
    ]);
    await commit(backend, [['k/bare', 'no header']]);
    const counts = ['0 0 k/: 1 9 0', '2 3 k/: 2 63 0'];
    assert.deepEqual(await countsOf(backend), counts);
    await backend.close();
    const reopened = await open();
    assert.deepEqual(await countsOf(reopened), counts);
    assert.deepEqual(await indexOf(reopened), ['big k/a', 'hot k/a', 'red k/b']);
  },

  async 'takes a record that is rewritten at its own revision, with other terms'({ backend }) {
    const { position: parent } = await write(backend, [['k/a', { terms: ['old'], body: Buffer.from('body') }]]);
    const [old] = (await readerOf(backend).get(['k/a'])).found;
    assert.ok(old);
    const { bytes } = recordOf('k/a', 2, { terms: ['new'], body: 'same' }, old.bytes);
    const changes = [{ key: 'k/a', revision: 2, before: { revision: 2, bytes: old.bytes }, after: bytes }];
    const batch = { parent, position: newPosition(3), changes };
    await backend.append(2, () => batch);
    assert.deepEqual(await logOf(backend, 2), [batch]);
    await backend.compact(3);
    assert.deepEqual((await readerOf(backend).scan(EVERYTHING, 10)).found, [{ key: 'k/a', revision: 2, bytes }]);
    assert.deepEqual(await indexOf(backend), ['new k/a']);
    assert.equal((await readerOf(backend).body(2))?.toString(), 'body');
  },

  async 'does not believe the header of a damaged record that is replaced'({ backend }) {
    const { position: parent } = await write(backend, [
      ['k/a', { terms: ['red'], body: Buffer.from('one') }],
      ['k/b', { terms: ['red'], body: Buffer.from('two') }],
    ]);
    // Under this key its checksum fails, and it names another object's body.
    const [other] = (await readerOf(backend).get(['k/b'])).found;
    const changes = [{ key: 'k/a', revision: 4, before: other, after: recordOf('k/a', 4, { terms: ['red'] }).bytes }];
    await backend.append(3, () => ({ parent, position: newPosition(4), changes }));
    await backend.compact(4);
    assert.deepEqual(await countsOf(backend), ['0 1 k/: -1 -80 0', '2 3 k/: 3 194 6']);
    assert.deepEqual(await indexOf(backend), ['red k/a', 'red k/b']);
    assert.equal((await readerOf(backend).body(3))?.toString(), 'two');
  },

  async 'names the latest epoch, which neither a write nor a jump starts'({ backend, open }) {
    await backend.append(1, ({ head }) => ({ parent: head, position: newPosition(100), changes: [] }));
    await write(backend, named(['k/a']));
    await backend.append(101, ({ head }) => jumpFrom(head));
    await backend.compact(101);
    await backend.close();
    const reopened = await open();
    const { at, found } = await readerOf(reopened).summary();
    assert.deepEqual({ at, epoch: found.epoch }, { at: await headOf(reopened), epoch: 100 });
  },

  async 'never shows a write with a head from before it'({ backend }) {
    const progress = { isWriting: true };
    const writing = (async () => {
      for (let count = 0; count < 100; count++) {
        await backend.append(Number.MAX_SAFE_INTEGER, ({ head }) => batchOf(head, [[`k/${head.revision}`, 'x']]));
      }
    })().finally(() => (progress.isWriting = false));
    const reader = readerOf(backend);
    while (progress.isWriting) {
      const [scanned, summary] = await Promise.all([reader.scan(EVERYTHING, 1000), reader.summary()]);
      assert.ok(scanned.found.every(({ revision }) => revision <= scanned.at.revision));
      assert.equal(summary.found.counters[0]?.objects ?? 0, summary.at.revision - 1);
    }
    await writing;
  },

  async 'ends a page of the log after the batch that takes it to the size asked for'({ backend }) {
    for (const name of 'abc') await write(backend, [[`k/${name}`, { payload: Buffer.alloc(10_000) }]]);
    assert.equal((await backend.read(0, 1)).batches.length, 1);
    assert.equal((await backend.read(0, 15_000)).batches.length, 2);
  },

  async 'answers 200 reads at once, and takes an append among them'({ backend }) {
    await write(backend, named(['k/a']));
    const reads = Array.from({ length: 200 }, () => readerOf(backend).get(['k/a']));
    const [answers] = await Promise.all([Promise.all(reads), write(backend, named(['k/b']))]);
    assert.deepEqual(new Set(answers.flatMap(({ found }) => described(found))), new Set(['k/a@2=x']));
  },

  async 'refuses every read once closed'({ backend }) {
    const reader = readerOf(backend);
    await backend.close();
    await assert.rejects(reader.summary());
    await assert.rejects(reader.get(['k/a']));
    await assert.rejects(reader.scan(EVERYTHING, 1));
    await assert.rejects(reader.index([EVERYTHING], 1));
    await assert.rejects(reader.body(2));
  },
};
