import assert from 'node:assert/strict';
import { newPosition, type LogPage } from '../../apiserver/storage/backends/backend.js';
import { batchOf, commit, contentOf, headOf, logOf, stateOf, type TestCases } from './subject.js';

export const appending: TestCases = {
  async 'starts empty, at revision 1'({ backend }) {
    assert.equal((await headOf(backend)).revision, 1);
    assert.deepEqual(await contentOf(backend), []);
    assert.deepEqual(await logOf(backend), []);
  },

  async 'creates, replaces and deletes objects, and moves the head'({ backend }) {
    await commit(backend, [
      ['k/a', 'one'],
      ['k/b', 'two'],
    ]);
    const { position } = await commit(backend, [
      ['k/a', 'three'],
      ['k/b', undefined],
    ]);
    assert.deepEqual(await contentOf(backend), ['k/a@4=three']);
    assert.deepEqual(await headOf(backend), position);
  },

  async 'applies the changes of a batch in order when a key repeats'({ backend }) {
    const batch = await commit(backend, [
      ['k/a', 'one'],
      ['k/b', 'two'],
      ['k/a', undefined],
      ['k/b', undefined],
      ['k/a', 'three'],
    ]);
    assert.deepEqual(await contentOf(backend), ['k/a@6=three']);
    assert.deepEqual(await logOf(backend), [batch]);
  },

  async 'shows the builder the head and the batches that it missed'({ backend }) {
    await commit(backend, [['k/a', 'one']]);
    const missed = await commit(backend, [['k/a', 'two']]);
    const seen: LogPage[] = [];
    await backend.append(2, (page) => void seen.push(page));
    assert.deepEqual(seen, [{ head: missed.position, batches: [missed] }]);
  },

  async 'changes nothing when the builder gives no batch'({ backend }) {
    const head = await headOf(backend);
    await backend.append(1, () => undefined);
    assert.deepEqual(await backend.read(0), { head, batches: [] });
  },

  async 'rejects when the builder throws, and takes the next append'({ backend }) {
    const build = (): never => {
      throw new Error('cannot build');
    };
    await assert.rejects(backend.append(1, build), /cannot build/);
    await commit(backend, [['k/a', 'one']]);
    assert.deepEqual(await contentOf(backend), ['k/a@2=one']);
  },

  async 'lets concurrent appends see the head one at a time'({ backend }) {
    const append = (): Promise<void> => backend.append(1, ({ head }) => batchOf(head, [[`k/${head.revision}`, 'x']]));
    await Promise.all([append(), append(), append()]);
    assert.deepEqual(await contentOf(backend), ['k/1@2=x', 'k/2@3=x', 'k/3@4=x']);
  },

  async 'takes an empty batch that jumps to a revision past 2^52'({ backend }) {
    const first = await commit(backend, [['k/a', 'one']]);
    const epoch = { parent: first.position, position: newPosition(9_000_000_000_000_001), changes: [] };
    await backend.append(2, () => epoch);
    const next = await commit(backend, [['k/b', 'two']]);
    assert.deepEqual(await logOf(backend), [first, epoch, next]);
    assert.deepEqual(await contentOf(backend), ['k/a@2=one', 'k/b@9000000000000002=two']);
  },

  async 'keeps any bytes, under keys that differ only slightly or look like code'({ backend }) {
    const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    const batch = await commit(backend, [
      ["'; DROP TABLE objects; --%_\\", everyByte],
      ['head', Buffer.alloc(0)],
      ['k/A', Buffer.alloc(3 * 1024 * 1024, everyByte)],
      ['k/a', 'lower'],
      ['k/a ', 'space'],
      ['k/zoë/\u{1F600}', 'unicode'],
    ]);
    const expected = batch.changes.map(({ key, revision, after }) => ({ key, revision, bytes: after }));
    assert.deepEqual((await stateOf(backend)).objects, expected);
    assert.deepEqual(await logOf(backend), [batch]);
  },
};
