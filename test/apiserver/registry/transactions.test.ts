import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { AUTHORS, failureIn, namesIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { NOW, useApiServers } from '../../support/api-server.js';

const author = (name, spec = {}, metadata = {}) => ({ metadata: { name, ...metadata }, spec });

describe("a kind's commit", () => {
  const start = useApiServers();
  const serve = (commit, authorStrategy = {}) =>
    start({
      api: {
        ...libraryApi,
        resources: [defineResource(kinds.Shelf, { commit }), defineResource(kinds.Author, authorStrategy)],
      },
    });
  const stored = async (server) => [...namesIn(await server.get(SHELVES)), ...namesIn(await server.get(AUTHORS))];

  it('sees each transition, and has its changes to the object stored', async () => {
    const seen = [];
    const server = await serve((tx, { before, after }) => {
      seen.push([before?.spec.title, after?.spec.title]);
      if (after) after.status = { pages: seen.length };
    });
    expect((await server.post(SHELVES, shelf('a', { title: 'One' }))).body.status).to.deep.equal({ pages: 1 });
    await server.patch(`${SHELVES}/a`, { spec: { title: 'Two' } });
    expect((await server.get(`${SHELVES}/a`)).body.status).to.deep.equal({ pages: 2 });
    await server.delete(`${SHELVES}/a`);
    expect(seen).to.deep.equal([
      [undefined, 'One'],
      ['One', 'Two'],
      ['Two', undefined],
    ]);
  });

  it('creates, updates and deletes other objects, which watchers see', async () => {
    const server = await serve((tx, { before, after }) => {
      if (!before) tx.create(kinds.Author, author('ann'));
      else if (after) tx.update(kinds.Author, { ...tx.get(kinds.Author, 'ann'), spec: { penName: after.spec.title } });
      else tx.delete(kinds.Author, 'ann');
    });
    const watch = await server.watch(AUTHORS);
    await server.post(SHELVES, shelf('a'));
    await server.patch(`${SHELVES}/a`, { spec: { title: 'Anon' } });
    await server.delete(`${SHELVES}/a`);
    const events = await watch.take(3);
    expect(events.map(({ type, object }) => [type, object.spec.penName, object.metadata.generation])).to.deep.equal([
      ['ADDED', undefined, 1],
      ['MODIFIED', 'Anon', 2],
      ['DELETED', 'Anon', 2],
    ]);
    expect(events[0].object.metadata).to.include({ creationTimestamp: NOW, uid: events[2].object.metadata.uid });
  });

  it('stores nothing on a dry run, and shows what it would have done', async () => {
    const server = await serve((tx, { after }) => {
      tx.create(kinds.Author, author('ann', { rating: 4 }));
      after.status = { pages: tx.get(kinds.Author, 'ann').spec.rating };
    });
    expect((await server.post(`${SHELVES}?dryRun=All`, shelf('a'))).body.status).to.deep.equal({ pages: 4 });
    expect(await stored(server)).to.deep.equal([]);
  });

  it("runs the other kind's commit, and leaves an object to its finalizers", async () => {
    const server = await serve((tx) => tx.delete(kinds.Author, 'ann'), {
      commit(tx, { after }) {
        after.spec.active = !after.metadata.deletionTimestamp;
      },
    });
    await server.post(AUTHORS, author('ann', {}, { finalizers: ['x.io/f'] }));
    await server.post(SHELVES, shelf('a'));
    const { metadata, spec } = (await server.get(`${AUTHORS}/ann`)).body;
    expect([metadata.deletionTimestamp, spec.active]).to.deep.equal([NOW, false]);
  });

  const refuse = (tx) => {
    throw tx.refuse('no room');
  };
  const flood = (tx) => Array.from({ length: 1000 }, (_, index) => tx.create(kinds.Author, author(`a${index}`)));
  for (const [what, misstep, failure] of [
    ['refuses', refuse, /^403 Forbidden: shelves\S+ "a" is forbidden: no room$/],
    ['takes a name twice', (tx) => tx.create(kinds.Author, author('ann')), /^409 AlreadyExists: authors/],
    ['updates what is not there', (tx) => tx.update(kinds.Author, author('bob')), /^404 NotFound: authors/],
    ['writes an invalid object', (tx) => tx.create(kinds.Author, author('B b')), /^422 Invalid: .*metadata.name/],
    ['omits a namespace', (tx) => tx.create(kinds.Shelf, shelf('b')), /^422 Invalid: .*metadata.namespace/],
    ['writes its own object', (tx, own) => tx.create(kinds.Shelf, own), /^500 /],
    ['writes too much', flood, /^500 /],
    ['is asynchronous', async (tx) => tx.get(kinds.Author, await 'ann'), /^500 /],
  ]) {
    it(`stores none of its writes if it ${what}`, async () => {
      const server = await serve((tx, { after }) => {
        if (after.metadata.name !== 'a') return;
        if (!tx.get(kinds.Author, 'ann')) tx.create(kinds.Author, author('ann'));
        return misstep(tx, after);
      });
      const [refused, neighbour] = await Promise.all(['a', 'z'].map((name) => server.post(SHELVES, shelf(name))));
      expect(failureIn(refused)).to.match(failure);
      expect(neighbour.code).to.equal(201);
      expect(await stored(server)).to.deep.equal(['z']);
    });
  }
});
