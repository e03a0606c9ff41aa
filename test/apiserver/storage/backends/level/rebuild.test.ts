import { cp } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { inCheckout } from '../../../../../hack/checkout.js';
import { LevelBackend } from '../../../../../src/apiserver/storage/backends/level/level.js';
import { countsOf, indexOf, write } from '../../../../../src/testing/backend-contract/records.js';
import { commit, headOf, logOf, stateOf } from '../../../../../src/testing/backend-contract/subject.js';
import { Child } from '../../../../../src/testing/programs/child.js';
import { failureOf, useStores } from '../../support/stores.js';
import { using, withLevel } from './support.js';

const GROUP = 'restaurant.programming-kubernetes.info';
const AS_IT_IS = { upgrade: false };

const entriesIn = (path) => withLevel(path, (db) => db.iterator().all());
const objectCounts = async (backend) => (await countsOf(backend)).map((count) => count.replace(/ \d+ 0$/, ''));

describe('work on a whole level store', function () {
  this.timeout(240_000);
  const { directory } = useStores();

  async function copyOf(source) {
    const path = await directory();
    await cp(source, path, { recursive: true });
    return path;
  }
  const ofVersion1 = () => copyOf(inCheckout('test/fixtures/formats/v1/level'));

  /** Gives a copy of the store for each write of a task, as a kill just after that write leaves it. */
  async function* killedDuring(task, source) {
    const script = fileURLToPath(new URL('dying-writer.ts', import.meta.url));
    for (let writes = 1; ; writes++) {
      const path = await copyOf(source);
      const { code, stderr } = await new Child([process.execPath, '--import=tsx', script, task, path, String(writes)])
        .ended;
      expect(stderr).to.equal('');
      if (code !== 'SIGKILL') return;
      yield path;
    }
  }

  describe('an upgrade', () => {
    const COUNTS = [`0 0 ${GROUP}/pizzas/default/: 1`, `0 0 ${GROUP}/toppings/: 2`];

    it('keeps the objects, the log and the head, counts them, and starts the epoch there', async () => {
      const path = await ofVersion1();
      const contents = async (backend) => [await stateOf(backend), await logOf(backend), await backend.identity()];
      const before = await using(LevelBackend.open(path, AS_IT_IS), contents);
      await using(LevelBackend.open(path), async (backend) => {
        expect(await contents(backend)).to.deep.equal(before);
        expect(await objectCounts(backend)).to.deep.equal(COUNTS);
        const { counters, epoch } = (await backend.reader.summary()).found;
        const bytes = before[0].objects.reduce((sum, object) => sum + object.bytes.length, 0);
        expect([counters[0].bytes + counters[1].bytes, epoch]).to.deep.equal([bytes, 7]);
      });
      expect(await withLevel(path, (db) => db.get('format', { valueEncoding: 'utf8' }))).to.equal('2');
    });

    it('gives each object a witness', async () => {
      const path = await ofVersion1();
      await using(LevelBackend.open(path), headOf);
      const key = `${GROUP}/toppings/basil`;
      await withLevel(path, (db) => db.del(`object/${key}`));
      const { found } = await using(LevelBackend.open(path), ({ reader }) => reader.get([key]));
      expect(found).to.deep.equal([{ key, revision: 3, bytes: Buffer.alloc(0) }]);
    });

    it('is not made for whoever only reads, whose writes are refused', async () => {
      const path = await ofVersion1();
      const before = await entriesIn(path);
      await using(LevelBackend.open(path, AS_IT_IS), async (backend) => {
        expect([backend.reader, (await stateOf(backend)).objects.length]).to.deep.equal([undefined, 3]);
        expect((await failureOf(commit(backend, [['k/a', 'one']]))).message).to.include('has format version 1');
      });
      expect(await entriesIn(path)).to.deep.equal(before);
    });

    it('is not made of a retired store', async () => {
      const path = await ofVersion1();
      await using(LevelBackend.open(path, AS_IT_IS), async (backend) =>
        backend.retire(await headOf(backend), 'it has moved'),
      );
      const before = await entriesIn(path);
      expect((await failureOf(LevelBackend.open(path))).message).to.include('it has moved');
      expect((await using(LevelBackend.open(path, { evenIfRetired: true }), stateOf)).objects).to.have.length(3);
      expect(await entriesIn(path)).to.deep.equal(before);
    });

    it('leaves either version whole when it is killed, and counts what an older release writes before the next try', async () => {
      const source = await ofVersion1();
      const before = await entriesIn(source);
      const versions = [];
      for await (const path of killedDuring('upgrade', source)) {
        const isUpgraded = await using(LevelBackend.open(path, AS_IT_IS), ({ reader }) => reader !== undefined);
        versions.push(isUpgraded ? 2 : 1);
        if (!isUpgraded) {
          expect(await entriesIn(path)).to.include.deep.members(before);
          await withLevel(path, (db) => db.del(`object/${GROUP}/pizzas/default/margherita`));
        }
        await using(LevelBackend.open(path), async (backend) => {
          expect(await objectCounts(backend)).to.deep.equal(isUpgraded ? COUNTS : COUNTS.slice(1));
          expect((await stateOf(backend)).objects).to.have.length(isUpgraded ? 3 : 2);
        });
      }
      expect(versions).to.deep.equal([1, 1, 2]);
    });
  });

  it('leaves nothing of a fill that is killed before its last write', async () => {
    const source = await directory();
    await using(LevelBackend.open(source), headOf);
    const outcomes = [];
    for await (const path of killedDuring('fill', source)) {
      const { revision } = await using(LevelBackend.open(path), headOf);
      outcomes.push(`${(await entriesIn(path)).length} keys at ${revision}`);
    }
    expect(outcomes).to.deep.equal([...Array(4).fill('4 keys at 1'), '15 keys at 9']);
  });

  it('finishes a recount that was killed, at the next start', async () => {
    const source = await directory();
    await using(LevelBackend.open(source), (backend) => write(backend, [['k/a', { terms: ['red'] }]]));
    const outcomes = [];
    for await (const path of killedDuring('recount', source)) {
      outcomes.push(
        await using(LevelBackend.open(path), async (backend) => [await indexOf(backend), await countsOf(backend)]),
      );
    }
    expect(outcomes).to.deep.equal(Array(7).fill([['red k/a'], ['2 3 k/: 1 28 0']]));
  });
});
