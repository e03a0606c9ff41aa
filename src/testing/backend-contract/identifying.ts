import assert from 'node:assert/strict';
import { Readable } from 'node:stream';
import { newPosition } from '../../apiserver/storage/backends/backend.js';
import type { MaintainedBackend } from '../../apiserver/storage/backends/maintained-backend.js';
import { commit, headOf, type TestCases } from './subject.js';

const OTHER = { id: 'another', turn: 2 ** 40, run: "it's a run" };

export const identifying: TestCases<MaintainedBackend> = {
  async 'keeps the identity that it was made with through a fill, a write and a reopening'({ backend, open }) {
    const identity = await backend.identity();
    assert.match(identity.id, /^[0-9a-f-]{36}$/);
    await backend.fill(Readable.from([]), () => newPosition(10));
    await commit(backend, [['k/a', 'one']]);
    await backend.close();
    assert.deepEqual(await (await open()).identity(), identity);
  },

  async 'keeps an identity that was set, and leaves the head alone'({ backend, open }) {
    const head = await headOf(backend);
    await backend.setIdentity(OTHER);
    await backend.close();
    const reopened = await open();
    assert.deepEqual(await reopened.identity(), OTHER);
    assert.deepEqual(await headOf(reopened), head);
  },

  async 'shows the identity of a retired store only on request, and never changes it'({ backend, open }) {
    const identity = await backend.identity();
    await backend.retire(await headOf(backend), 'it has moved');
    await assert.rejects(backend.identity(), /it has moved/);
    await backend.close();
    const retired = await open({ evenIfRetired: true });
    await assert.rejects(retired.setIdentity(OTHER), /it has moved/);
    assert.deepEqual(await retired.identity(), identity);
  },
};
