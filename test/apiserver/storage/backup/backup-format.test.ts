import { Readable } from 'node:stream';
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
});
