import assert from 'node:assert/strict';
import { commit, compactThrough, contentOf, headOf, logOf, type TestCases } from './subject.js';

export const reopening: TestCases = {
  async 'finds the objects, the log and the head as they were, and goes on from there'({ backend, open }) {
    const first = await commit(backend, [
      ['k/a', 'one'],
      ['k/b', 'two'],
    ]);
    const second = await commit(backend, [['k/a', undefined]]);
    await backend.close();

    const reopened = await open();
    assert.deepEqual(await reopened.read(0), { head: second.position, batches: [first, second] });
    await commit(reopened, [['k/c', 'three']]);
    assert.deepEqual(await contentOf(reopened), ['k/b@3=two', 'k/c@5=three']);
  },

  async 'finds an empty store at the same commit'({ backend, open }) {
    const head = await headOf(backend);
    await backend.close();
    assert.deepEqual(await headOf(await open()), head);
  },

  async 'finds the same head when everything was deleted and compacted'({ backend, open }) {
    await commit(backend, [['k/a', 'one']]);
    const { position } = await commit(backend, [['k/a', undefined]]);
    await compactThrough(backend, 3);
    await backend.close();

    const reopened = await open();
    assert.deepEqual(await headOf(reopened), position);
    assert.deepEqual(await logOf(reopened), []);
  },

  async 'refuses all work once closed, but may be closed again'({ backend }) {
    await backend.close();
    await assert.rejects(backend.read(0));
    await assert.rejects(backend.append(1, () => undefined));
    await assert.rejects(backend.snapshot(() => undefined));
    await assert.rejects(backend.compact(1));
    await backend.close();
  },
};
