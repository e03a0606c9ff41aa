import assert from 'node:assert/strict';
import type { Backend, Batch } from '../../apiserver/storage/backends/backend.js';
import { batchOf, commit, contentOf, headOf, logOf, type TestCases } from './subject.js';

/** Makes a backend's writes fail, and gives the function that ends the trouble. */
export type Fault<B extends Backend = Backend> = (backend: B) => Repair | Promise<Repair>;
type Repair = () => void | Promise<void>;

const KEPT = ['k/a@2=one'];
const UNCERTAIN = ['k/b@3=two', 'k/c@4=three'];

/** After a failure a backend may go on, or refuse all work until it is reopened. */
export function failing<B extends Backend>(fault: Fault<B>): TestCases<B> {
  async function failOnce(backend: B): Promise<{ kept: Batch; uncertain: Batch }> {
    const kept = await commit(backend, [['k/a', 'one']]);
    const uncertain = batchOf(kept.position, [
      ['k/b', 'two'],
      ['k/c', 'three'],
    ]);
    const repair = await fault(backend);
    try {
      await assert.rejects(backend.append(kept.position.revision, () => uncertain));
    } finally {
      await repair();
    }
    return { kept, uncertain };
  }

  return {
    async 'rejects the append, and holds all of its batch or none'({ backend, open }) {
      const { kept, uncertain } = await failOnce(backend);
      await backend.close();
      const reopened = await open();
      const isCommitted = (await headOf(reopened)).revision !== kept.position.revision;
      assert.deepEqual(await logOf(reopened), isCommitted ? [kept, uncertain] : [kept]);
      assert.deepEqual(await contentOf(reopened), isCommitted ? [...KEPT, ...UNCERTAIN] : KEPT);
    },

    async 'keeps what it acknowledges afterwards, before or after a reopening'({ backend, open }) {
      await failOnce(backend);
      const direct = await commit(backend, [['k/d', 'four']]).catch(() => undefined);
      await backend.close();
      const second = await open();
      const later = await commit(second, [['k/e', 'five']]);
      await second.close();
      const acknowledged = direct ? [direct, later] : [later];
      assert.deepEqual((await logOf(await open())).slice(-acknowledged.length), acknowledged);
    },
  };
}
