import assert from 'node:assert/strict';
import type { MaintainedBackend } from '../../apiserver/storage/backends/maintained-backend.js';
import { batchOf, commit, contentOf, headOf, type TestCases } from './subject.js';

const NOTE = 'it has moved elsewhere';

async function assertRefusesAll(backend: MaintainedBackend): Promise<void> {
  const note = new RegExp(NOTE);
  await assert.rejects(backend.read(0), note);
  await assert.rejects(
    backend.snapshot(() => undefined),
    note,
  );
  await assert.rejects(
    backend.append(1, ({ head }) => batchOf(head, [['k/late', 'lost']])),
    note,
  );
}

export const retiring: TestCases<MaintainedBackend> = {
  async 'fails with the note from then on, also after a restart'({ backend, open }) {
    await backend.retire(await headOf(backend), NOTE);
    await assertRefusesAll(backend);
    await backend.close();
    await assert.rejects(open().then(headOf), new RegExp(NOTE));
  },

  async 'refuses if the head has moved, and goes on working'({ backend }) {
    const head = await headOf(backend);
    await commit(backend, [['k/a', 'one']]);
    await assert.rejects(backend.retire(head, NOTE));
    await assert.rejects(backend.retire({ revision: 2, commit: 'of another history' }, NOTE));
    await commit(backend, [['k/b', 'two']]);
    assert.deepEqual(await contentOf(backend), ['k/a@2=one', 'k/b@3=two']);
  },

  async 'still shows its data to whoever asks for a retired store'({ backend, open }) {
    const batch = await commit(backend, [['k/a', 'one']]);
    await backend.retire(batch.position, NOTE);
    await backend.close();
    const reopened = await open({ evenIfRetired: true });
    assert.deepEqual(await contentOf(reopened), ['k/a@2=one']);
    assert.deepEqual(await reopened.read(0), { head: batch.position, batches: [batch] });
  },
};

export const retiringShared: TestCases<MaintainedBackend> = {
  async 'stops a backend that was already open'({ backend, open }) {
    const other = await open();
    await backend.retire(await headOf(other), NOTE);
    await assertRefusesAll(other);
  },
};
