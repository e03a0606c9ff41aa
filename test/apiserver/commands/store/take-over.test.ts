import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { listLosses, OWNER_REFERENCES_PER_PASS } from '../../../../src/apiserver/commands/store/take-over.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { NO_ENCRYPTION } from '../../../../src/apiserver/storage/encryption/encryption.js';
import { withSuccessor } from '../../../../src/apiserver/store-identity/take-over.js';
import { libraryApi } from '../../../fixtures/library-api.js';
import { usePostgres } from '../../../support/postgres.js';
import { failureOf } from '../../storage/support/stores.js';
import { largeShelf, openedAsServer, putShelves, serverOn, shelf, shelfKey, usePlaces, using } from './support.js';
import { damageRecord } from './tamper.js';

describe('the owners that store take-over looks for', () => {
  const { level } = usePlaces();
  const postgres = usePostgres();

  for (const [name, newStore] of Object.entries({ level, PostgreSQL: () => postgres().createDatabase() })) {
    it(`are found on ${name} again and again, past a damaged object, with a server or without`, async () => {
      const storage = await newStore();
      await using(serverOn(storage), (server) => putShelves(server, [shelf('a'), shelf('b'), largeShelf('c')]));
      await damageRecord(storage, shelfKey('b'));
      const source = { storage, encryption: NO_ENCRYPTION, openBackend: () => openBackend(storage) };
      const searchTwice = () =>
        withSuccessor(source, async ({ search }) => {
          expect(await search(new Set(['uid-a', 'uid-z']))).to.deep.equal({ found: new Set(['uid-a']), unreadable: 1 });
          expect((await search(new Set(['uid-b', 'uid-c']))).found).to.deep.equal(new Set(['uid-c']));
        });
      await searchTwice();
      await using(openedAsServer(storage), searchTwice);
    });
  }

  /** Has one Secret, with one more owner than a pass takes. */
  function listOwners(search) {
    const ownerReferences = Array.from({ length: OWNER_REFERENCES_PER_PASS + 1 }, (_, index) => ({
      apiVersion: 'library.example.com/v1',
      kind: 'Shelf',
      name: `s${index}`,
      uid: `${index}`,
    }));
    const answers = {
      '/apis': { groups: [] },
      '/api/v1': { resources: [{ name: 'secrets', verbs: ['list', 'delete'] }] },
      '/api/v1/secrets': { items: [{ metadata: { namespace: 'east', name: 'one', ownerReferences } }] },
    };
    const [client, stdout] = [{ send: async ({ path }) => answers[path] }, new PassThrough()];
    const kinds = libraryApi.resources.map(({ kind }) => kind);
    return Promise.all([text(stdout), listLosses(client, kinds, { search }, { stdout }).finally(() => stdout.end())]);
  }

  it('are asked for in passes of a bounded size', async () => {
    const [sizes, lost] = [[], ['0', '100000']];
    const [printed] = await listOwners(async (uids) => {
      sizes.push(uids.size);
      return { found: new Set([...uids].filter((uid) => !lost.includes(uid))), unreadable: 0 };
    });
    expect(sizes).to.deep.equal([100_000, 1]);
    expect(printed.split('\n')).to.deep.equal([
      '  secrets east/one would lose its owner, Shelf "s0"',
      '  secrets east/one would lose its owner, Shelf "s100000"',
      '1 object would lose an owner. The garbage collector deletes any with none left.',
      '',
    ]);
  });

  it('do not pass for a resource that cannot be read when the store fails', async () => {
    let passes = 0;
    const failingOnce = async () => (passes++ === 0 ? Promise.reject(new Error('IO error')) : { found: new Set() });
    expect((await failureOf(listOwners(failingOnce))).message).to.equal('IO error');
  });
});
