import assert from 'node:assert/strict';
import { batchOf, commit, contentOf, stateOf, type TestCases, type Writes } from './subject.js';

const manyObjects = (content: string): Writes => Array.from({ length: 2500 }, (_, index) => [`k/${index}`, content]);

export const snapshots: TestCases = {
  async 'hands over each of 2,500 objects once, and gives their position'({ backend }) {
    const batch = await commit(backend, manyObjects('x'));
    const { position, objects } = await stateOf(backend);
    assert.deepEqual(position, batch.position);
    assert.deepEqual(objects.map(({ key }) => key).sort(), batch.changes.map(({ key }) => key).sort());
  },

  async 'does not show an append made while it is being read'({ backend }) {
    await commit(backend, manyObjects('old'));
    const before = await stateOf(backend);
    const update = batchOf(before.position, manyObjects('new'), before.objects);
    const seen: string[] = [];
    const position = await backend.snapshot(async (objects) => {
      if (seen.length === 0) await backend.append(before.position.revision, () => update);
      seen.push(...objects.map(({ bytes }) => bytes.toString()));
    });
    assert.deepEqual(position, before.position);
    assert.deepEqual(seen, Array<string>(2500).fill('old'));
  },

  async 'rejects when the visitor fails, and goes on working'({ backend }) {
    await commit(backend, [['k/a', 'one']]);
    await assert.rejects(
      backend.snapshot(() => Promise.reject(new Error('cannot visit'))),
      /cannot visit/,
    );
    assert.deepEqual(await contentOf(backend), ['k/a@2=one']);
  },
};
