import { deepStrictEqual } from 'node:assert/strict';
import { Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { newPosition } from '../../../../src/apiserver/storage/backends/backend.js';
import { MemoryBackend } from '../../../../src/apiserver/storage/backends/memory.js';
import { readBackup, writeBackup } from '../../../../src/apiserver/storage/backup/backup-format.js';
import { fillFrom } from '../../../../src/apiserver/storage/backup/object-source.js';
import { commit, contentOf, stateOf } from '../../../../src/testing/backend-contract/subject.js';
import { failureOf } from '../support/stores.js';

async function backupOf(writes) {
  const [backend, parts] = [new MemoryBackend(), []];
  await commit(backend, writes);
  await writeBackup(backend, async (part) => void parts.push(part));
  return { backend, bytes: Buffer.concat(parts) };
}

const sourceOf = (...chunks) => readBackup('the file', () => Readable.from(chunks));

describe('the backup format', () => {
  const writes = [
    ['k/é', 'one'],
    ['k/empty', ''],
  ];

  it('is read the same when it arrives a byte at a time', async () => {
    const { backend, bytes } = await backupOf(writes);
    expect(await stateOf(sourceOf(...[...bytes].map((byte) => Buffer.of(byte))))).to.deep.equal(await stateOf(backend));
  });

  it('is refused with any one byte changed, and when cut at any byte', async () => {
    const { bytes } = await backupOf(writes);
    for (let at = 0; at < bytes.length; at++) {
      for (const damaged of [Buffer.from(bytes).fill(bytes[at] ^ 0x81, at, at + 1), bytes.subarray(0, at)]) {
        const { message } = await failureOf(stateOf(sourceOf(damaged)));
        expect(message).to.match(/^the file (is damaged: |is not a backup|has format version )/);
      }
    }
  });

  it('is handed over in chunks that end once they hold 4 MiB', async () => {
    const { backend, bytes } = await backupOf(
      [1, 1, 9, 1, 3, 1].map((mib, index) => [`k/${index}`, Buffer.alloc(mib << 20, index)]),
    );
    const chunks = [];
    await sourceOf(bytes).snapshot((chunk) => void chunks.push(chunk));
    expect(chunks.map(({ length }) => length)).to.deep.equal([3, 2, 1]);
    deepStrictEqual(chunks.flat(), (await stateOf(backend)).objects);
  });

  it('holds a record of more than 64 MiB', async () => {
    const { backend, bytes } = await backupOf([['k/a', Buffer.alloc(65 << 20, 'abc')]]);
    deepStrictEqual(await stateOf(sourceOf(bytes.subarray(0, 100), bytes.subarray(100))), await stateOf(backend));
  });

  it('says what the store had lost', async () => {
    const [taken, parts] = [{ ...newPosition(7), lost: { count: 3, keys: ['k/a', 'k/b'] } }, []];
    await writeBackup({ snapshot: async () => taken }, async (part) => void parts.push(part));
    expect(await sourceOf(...parts).snapshot(() => undefined)).to.deep.equal(taken);
  });

  it('is read no further ahead than the store that it fills', async () => {
    const events = [];
    const source = {
      async snapshot(visit) {
        for (const key of ['a', 'b']) await visit([{ key, revision: events.push(`read ${key}`), bytes: Buffer.of() }]);
        return newPosition(9);
      },
    };
    async function fill(chunks, positionAfter) {
      for await (const [{ key }] of chunks) await setImmediate().then(() => events.push(`wrote ${key}`));
      positionAfter(newPosition(1));
    }
    await fillFrom({ fill }, source, newPosition);
    expect(events).to.deep.equal(['read a', 'wrote a', 'read b', 'wrote b']);
  });

  it('fills a store with nothing when damage shows after thousands of objects', async () => {
    const { bytes } = await backupOf(Array.from({ length: 3500 }, (_, index) => [`k/${index}`, 'x']));
    const target = new MemoryBackend();
    const { message } = await failureOf(fillFrom(target, sourceOf(bytes.subarray(0, -1)), newPosition));
    expect(message).to.equal('the file is damaged: it is cut short');
    expect(await contentOf(target)).to.deep.equal([]);
  });

  it('stops being read when the store that it fills fails', async () => {
    const { bytes } = await backupOf(Array.from({ length: 9000 }, (_, index) => [`k/${index}`, 'x']));
    const file = Readable.from([bytes]);
    const full = {
      async fill(chunks) {
        for await (const chunk of chunks) throw new Error(`no room for ${chunk.length} objects`);
      },
    };
    const { message } = await failureOf(
      fillFrom(
        full,
        readBackup('the file', () => file),
        newPosition,
      ),
    );
    expect(message).to.equal('no room for 1000 objects');
    expect(file.destroyed).to.equal(true);
  });

  it('is refused if its position is out of range, though its checksum is right', async () => {
    const parts = [];
    await writeBackup({ snapshot: async () => newPosition(2 ** 63) }, async (part) => void parts.push(part));
    const { message } = await failureOf(stateOf(sourceOf(...parts)));
    expect(message).to.equal('the file is damaged: a number in it is out of range');
  });

  it('gives an object whose revision is out of range the revision 0', async () => {
    const [object, parts] = [{ key: 'k/a', revision: 2 ** 63, bytes: Buffer.from('one') }, []];
    const snapshot = async (visit) => (await visit([object]), newPosition(7));
    await writeBackup({ snapshot }, async (part) => void parts.push(part));
    expect((await stateOf(sourceOf(...parts))).objects).to.deep.equal([{ ...object, revision: 0 }]);
  });
});
