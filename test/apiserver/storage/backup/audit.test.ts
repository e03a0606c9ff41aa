import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { audited } from '../../../../src/apiserver/storage/backup/audit.js';
import { dropLogThrough, MAX_RECENT_KEYS, recentKeys } from '../../../../src/apiserver/storage/backup/check-log.js';
import { commit, headOf } from '../../../../src/testing/backend-contract/subject.js';
import { usePostgres } from '../../../support/postgres.js';
import { usePlaces, using } from '../../commands/store/support.js';

const creating = (count) => Array.from({ length: count }, (_, index) => [`g/k/${index}`, 'x'] as const);
const forgetLog = async (backend) => dropLogThrough(backend, (await headOf(backend)).revision);

/** Audits a snapshot that starts after `before` has run, and that leaves out the key `hidden`. */
const auditOf = (backend, { before = async () => undefined, during = async () => undefined, hidden = '' }) =>
  audited({
    reader: backend.reader,
    read: (...args) => backend.read(...args),
    async snapshot(visit) {
      await before();
      return backend.snapshot((objects) => visit(objects.filter(({ key }) => key !== hidden)));
    },
  }).snapshot(during);

describe('the audit of a snapshot', () => {
  const { level } = usePlaces();
  const postgres = usePostgres();

  for (const [name, newStore] of Object.entries({ level, PostgreSQL: () => postgres().createDatabase() })) {
    describe(`by the counters of ${name}`, () => {
      const withObjects = async (work) =>
        using(openBackend(await newStore()), async (backend) => {
          await commit(backend, creating(3));
          await work(backend, async () => void (await commit(backend, [['g/k/0', undefined]])));
        });

      it('allows for writes before it starts and while it runs, though the log moves on', () =>
        withObjects(async (backend, before) => {
          const during = () => commit(backend, [['g/k/late', 'y']]).then(() => forgetLog(backend));
          expect(await auditOf(backend, { before, during }))
            .to.have.keys('revision', 'commit', 'counters')
            .and.include({ counters: 'right' });
        }));

      it('counts an object that is left out, among such writes', () =>
        withObjects(async (backend, before) => {
          const { counters, lost } = await auditOf(backend, { before, hidden: 'g/k/1' });
          expect([counters, lost.count]).to.deep.equal(['wrong', 1]);
        }));

      it('claims nothing if the log no longer shows those writes', () =>
        withObjects(async (backend, write) => {
          const { counters, lost } = await auditOf(backend, { before: () => write().then(() => forgetLog(backend)) });
          expect([counters, lost]).to.deep.equal(['unchecked', undefined]);
        }));
    });
  }

  describe('by the log', () => {
    it('keeps only the latest keys, and names a lost one among those', async () => {
      const database = memoryDatabase();
      const backend = new MemoryBackend(database);
      await commit(backend, creating(2.25 * MAX_RECENT_KEYS));
      const { keys } = await recentKeys(backend);
      expect(keys.size).to.equal(15_000);
      database.objects.delete('g/k/44999');
      expect((await auditOf(backend, {})).lost).to.deep.equal({ count: 1, keys: ['g/k/44999'] });
    });

    for (const isCompacted of [false, true]) {
      it(`takes no deletion for a loss when the log ${isCompacted ? 'no longer' : 'still'} shows it`, async () => {
        const backend = new MemoryBackend();
        await commit(backend, creating(3));
        async function before() {
          await commit(backend, [['g/k/0', undefined]]);
          if (isCompacted) await forgetLog(backend);
        }
        expect(await auditOf(backend, { before })).to.have.keys('revision', 'commit', 'counters');
      });
    }
  });
});
