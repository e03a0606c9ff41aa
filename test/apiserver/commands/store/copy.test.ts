import { mock } from 'node:test';
import { expect } from 'chai';
import { LevelBackend } from '../../../../src/apiserver/storage/backends/level/level.js';
import { openBackend } from '../../../../src/apiserver/storage/backends/open-backend.js';
import { usePostgres } from '../../../support/postgres.js';
import { failureOf } from '../../storage/support/stores.js';
import {
  directoryOf,
  manyNames,
  putShelves,
  serverOn,
  shelf,
  shelfKey,
  signal,
  stateAt,
  stock,
  store,
  storeOk,
  usePlaces,
  using,
} from './support.js';

describe('store copy', () => {
  const { path, level, keys } = usePlaces();
  afterEach(() => mock.restoreAll());

  const copy = (from, to) => store(['copy', '--from', from, '--to', to]);
  const objectsAt = async (url) => (await stateAt(url)).objects;
  const dieAt = (method) =>
    mock.method(LevelBackend.prototype, method, () => Promise.reject(new Error('died')), { times: 1 });

  async function stocked(names = ['a', 'b', 'c'], options = {}) {
    const url = level();
    await stock(url, names, options);
    return url;
  }

  it('keeps the bytes and revisions of all objects, encrypted ones too, and retires the source', async () => {
    const [from, to] = [await stocked(manyNames(2500), { config: await keys('one') }), level()];
    const before = await objectsAt(from);
    expect((await copy(from, to)).stdout).to.equal(`Copied 2500 objects to ${to}, and retired ${from}.\n`);
    expect(await objectsAt(to)).to.deep.equal(before);
    const retired = `cannot open the store in ${directoryOf(from)}: it is retired: its objects were copied to ${to}`;
    expect((await failureOf(serverOn(from))).message).to.equal(retired);
    expect((await copy(from, level())).error).to.equal(retired);
    expect((await copy(from, to)).error).to.equal(retired);
  });

  it('leaves the data of a retired store to a backup with --even-if-retired', async () => {
    const [from, file, restored] = [await stocked(), path(), level()];
    await copy(from, level());
    expect((await store(['backup', file, '--storage', from])).error).to.include('it is retired');
    await storeOk(['backup', file, '--storage', from, '--even-if-retired']);
    await storeOk(['restore', file, '--storage', restored, '--yes']);
    expect(await objectsAt(restored))
      .to.have.length(3)
      .and.deep.equal(await objectsAt(from));
  });

  it('refuses a target that holds an object, and changes neither store', async () => {
    const [from, to] = [await stocked(), await stocked(['kept'])];
    const before = await stateAt(to);
    expect((await copy(from, to)).error).to.equal(`${to} is not empty`);
    expect(await stateAt(to)).to.deep.equal(before);
    await storeOk(['verify', '--storage', from]);
  });

  it('does not retire the source if the copy comes out wrong', async () => {
    const [from, to] = [await stocked(), level()];
    const { fill } = LevelBackend.prototype;
    async function* lessOne(chunks) {
      for await (const chunk of chunks) yield chunk.slice(1);
    }
    mock.method(LevelBackend.prototype, 'fill', function (chunks, positionAfter) {
      return fill.call(this, lessOne(chunks), positionAfter);
    });
    expect((await copy(from, to)).error).to.include(`the copy differs from ${from}, which is not retired`);
    await storeOk(['verify', '--storage', from]);
  });

  it('finishes after dying before the retirement, with what the source took in between', async () => {
    const [from, to] = [await stocked(), level()];
    dieAt('retire');
    expect((await copy(from, to)).error).to.equal('died');
    await using(serverOn(from), async (server) => {
      await putShelves(server, [shelf('a', { title: 'Plays' }), shelf('d')]);
      await server.transact((tx) => tx.delete(shelfKey('b')), { signal });
    });
    expect((await copy(from, to)).stdout).to.equal(`Copied 3 objects to ${to}, and retired ${from}.\n`);
    expect(await objectsAt(to)).to.deep.equal(await objectsAt(from));
    expect((await objectsAt(to)).map(({ revision }) => revision)).to.deep.equal([5, 4, 6]);
    await storeOk(['verify', '--storage', to]);
  });

  it('finishes after dying just after the retirement', async () => {
    const [from, to] = [await stocked(), level()];
    dieAt('setIdentity');
    expect((await copy(from, to)).error).to.equal('died');
    expect((await copy(from, to)).stdout).to.equal(`Copied 3 objects to ${to}, and retired ${from}.\n`);
  });

  it('does not call an unfinished copy sound', async () => {
    const [from, to] = [await stocked(), level()];
    dieAt('retire');
    await copy(from, to);
    expect((await store(['verify', '--storage', to])).error).to.equal(
      `the store is an unfinished copy of ${from}; run the same "store copy" again to finish it`,
    );
  });

  it("leaves an unfinished copy alone if it is another source's, or a server has written to it", async () => {
    const [from, to] = [await stocked(), level()];
    dieAt('retire');
    await copy(from, to);
    expect((await copy(await stocked(['other']), to)).error).to.equal(`${to} is not empty`);
    await stock(to, ['acknowledged']);
    expect((await copy(from, to)).error).to.equal(`${to} is not empty`);
    expect(await objectsAt(to)).to.have.length(4);
  });

  describe('on PostgreSQL', () => {
    const postgres = usePostgres();

    it('keeps a write that lands just before the retirement, and stops the servers of the source', async () => {
      const [from, to] = [await postgres().createDatabase(), await postgres().createDatabase()];
      await using(serverOn(from), async (server) => {
        await putShelves(server, [shelf('a')]);
        const prototype = await using(openBackend(from), Object.getPrototypeOf);
        const { retire } = prototype;
        async function writeFirst(...args) {
          await putShelves(server, [shelf('late')]);
          return retire.apply(this, args);
        }
        mock.method(prototype, 'retire', writeFirst, { times: 1 });
        expect((await copy(from, to)).error).to.include('which is not retired; stop the servers that write to it');

        await storeOk(['copy', '--from', from, '--to', to]);
        expect((await objectsAt(to)).map(({ key }) => key)).to.deep.equal([shelfKey('a'), shelfKey('late')]);
        const refusal = await failureOf(putShelves(server, [shelf('too-late')]));
        expect(refusal).to.include({ code: 503 });
        expect((await store(['verify', '--storage', from])).error)
          .to.match(/^it is retired/)
          .and.not.include(postgres().password);
      });
    });

    it('refuses to copy a database onto itself', async () => {
      const url = await postgres().createDatabase();
      await stock(url, []);
      expect((await copy(url, url)).error).to.match(/are the same store$/);
    });
  });
});
