import assert from 'node:assert/strict';
import { MemoryBackend } from '../../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { markIfEmpty } from '../../../../src/apiserver/storage/backup/marked-target.js';
import { copyBackend } from '../../../../src/apiserver/storage/backup/copy-backend.js';
import {
  refuseUnfinishedCopy,
  RESTORE_MARK,
  whileFinished,
} from '../../../../src/apiserver/storage/backup/unfinished-copy.js';
import { commit } from '../../../../src/testing/backend-contract/subject.js';
import { usePlaces, using } from '../../commands/store/support.js';

describe('the target of a copy', () => {
  const { level } = usePlaces();

  it("fails a server's reader while it is marked, and only then", () =>
    using(openBackend(level()), async (backend) => {
      const { reader } = whileFinished(backend);
      const reads = [
        () => reader.summary(),
        () => reader.get(['g/k/a']),
        () => reader.scan(['a', 'z'], 1),
        () => reader.index([['a', 'z']], 1),
      ];
      for (const read of reads) assert.equal((await read()).at.revision, 1);
      await markIfEmpty({ name: 'the target', backend, mark: RESTORE_MARK });
      for (const read of reads) await assert.rejects(read(), /the store is an unfinished restore/);
    }));

  it("passes on a page's size and the free room", async () => {
    const asked = [];
    const read = async (...args) => (asked.push(args), { head: { revision: 1, commit: 'one' }, batches: [] });
    const backend = whileFinished({ read, freeBytes: () => 42 });
    await backend.read(1, 100);
    assert.deepEqual([asked, backend.freeBytes(), backend.reader], [[[1, 100]], 42, undefined]);
  });

  it('is refused, and keeps an identity of its own, until the copy is finished', async () => {
    const [source, target] = ['level:/a #1', 'b'].map((name) => ({ name, backend: new MemoryBackend() }));
    await commit(source.backend, [['k/a', 'one']]);
    const [original, own] = [await source.backend.identity(), await target.backend.identity()];
    const dying = (step, objects) => (step === 'copying' ? objects : assert.fail('killed'));
    await assert.rejects(copyBackend({ source, target, track: dying }), /killed/);
    await assert.rejects(refuseUnfinishedCopy(target.backend), {
      message: 'the store is an unfinished copy of level:/a #1; run the same "store copy" again to finish it',
    });
    assert.deepEqual(await target.backend.identity(), own);

    await copyBackend({ source, target, track: (_step, objects) => objects });
    await refuseUnfinishedCopy(target.backend);
    const { id, turn } = await target.backend.identity();
    assert.deepEqual({ id, turn }, { id: original.id, turn: 1 });
  });
});
