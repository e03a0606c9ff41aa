import assert from 'node:assert/strict';
import { MemoryBackend } from '../../../../src/apiserver/storage/backends/memory.js';
import { copyBackend } from '../../../../src/apiserver/storage/backup/copy-backend.js';
import { refuseUnfinishedCopy } from '../../../../src/apiserver/storage/backup/unfinished-copy.js';
import { commit } from '../../../../src/testing/backend-contract/subject.js';

describe('the target of a copy', () => {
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
