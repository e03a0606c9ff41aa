import { randomUUID } from 'node:crypto';
import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { failureIn, namesIn, shelf, SHELVES, shelvesIn, V1 } from '../../fixtures/library-objects.js';
import { NOW, useApiServers } from '../../support/api-server.js';

const SET_ASIDE = `${V1}/set-aside-objects`;
const HOUR_MS = 3600_000;

/** A cluster's namespaces. Times are in hours from the moment at which the server creates every object. */
function cluster(startHours = -100) {
  const [live, listeners] = [new Map(), []];
  const source = {
    hasSynced: true,
    /** While set, the cache shows this and reports nothing. */
    frozen: undefined,
    cached: (name) => (source.frozen ?? live).get(name),
    lookUp: async (name) => live.get(name),
    onChange: (listener) => listeners.push(listener),
    freeze: () => (source.frozen = new Map(live)),
    create(name, hours) {
      live.set(name, { uid: randomUUID(), createdMs: Date.parse(NOW) + hours * HOUR_MS, isTerminating: false });
      if (!source.frozen) for (const listener of listeners) listener(name);
      return live.get(name);
    },
    remove(name) {
      live.delete(name);
      if (!source.frozen) for (const listener of listeners) listener(name);
    },
  };
  source.create('kube-system', startHours);
  return source;
}

describe('the objects of a deleted namespace', () => {
  const startServer = useApiServers();
  let database, namespaces, east;
  const start = (options = {}) =>
    startServer({ backend: new MemoryBackend(database, { shared: true }), namespaces, ...options });
  const everywhere = async (server) => namesIn(await server.get(`${V1}/shelves`));
  const inventory = async (server) => (await server.get(SET_ASIDE)).body;
  const adopt = (server, { uid } = east) => server.post(`${SET_ASIDE}/east/adopt?uid=${uid}`, {});
  const drop = (server, { uid } = east) => server.delete(`${SET_ASIDE}/east?uid=${uid}`);

  /** Stores the objects in `east` through a server that then stops. */
  async function store(objects, options) {
    const server = await start(options);
    const stored = [];
    for (const object of objects) {
      const { code, body } = await server.post(SHELVES, typeof object === 'function' ? object(stored) : object);
      expect(code).to.equal(201);
      stored.push(body);
    }
    await server.close();
    return stored;
  }

  beforeEach(() => {
    [database, namespaces] = [memoryDatabase(), cluster()];
    east = namespaces.create('east', -1);
    namespaces.create('west', -1);
  });

  it("are kept from the name's next holder, who may use their names", async () => {
    await store([shelf('a'), shelf('b', {}, { finalizers: ['x.io/f'] })]);
    namespaces.create('east', 0);
    const server = await start();
    expect((await server.post(shelvesIn('west'), shelf('w'))).code).to.equal(201);
    expect(await everywhere(server)).to.deep.equal(['w']);
    expect((await server.get(`${SHELVES}/a`)).code).to.equal(404);
    expect((await server.post(SHELVES, shelf('a'))).code).to.equal(201);
    expect(await inventory(server)).to.deep.equal({
      setAside: [
        {
          namespace: 'east',
          uid: east.uid,
          objects: { 'shelves.library.example.com': 2 },
          examples: ['shelves/a', 'shelves/b'],
          lastWrite: NOW,
        },
      ],
      homeless: [],
    });
    expect(await everywhere(await start())).to.deep.equal(['a', 'w']);
  });

  it('stay within reach of their finalizers until the name is used again', async () => {
    await store([shelf('a'), shelf('b', {}, { finalizers: ['x.io/f'] })]);
    namespaces.remove('east');
    const server = await start();
    expect(await everywhere(server)).to.deep.equal(['b']);
    expect((await inventory(server)).homeless).to.deep.equal([{ namespace: 'east', objects: 1 }]);
    namespaces.create('east', 1);
    await eventually(async () => expect(await everywhere(server)).to.deep.equal([]));
  });

  it('are not shown to a request that is ahead of the informer', async () => {
    await store([shelf('a')]);
    const server = await start();
    namespaces.freeze().set('east', { ...east, isTerminating: true });
    namespaces.create('east', 1);
    expect(namesIn(await server.get(SHELVES))).to.deep.equal([]);
  });

  it("are not confused with the next holder's by a server whose informer is behind", async () => {
    await store([shelf('old')]);
    const behind = await start({
      namespaces: { ...namespaces, cached: (name) => (name === 'east' ? east : undefined) },
    });
    namespaces.create('east', 0);
    const current = await start();
    await current.post(SHELVES, shelf('new'));
    expect(namesIn(await behind.get(SHELVES))).to.deep.equal(['new']);
    expect(namesIn(await behind.get(SHELVES))).to.deep.equal(['new']);
  });

  it('are told from those that a server with no cluster stored for the next holder', async () => {
    await store([shelf('old')]);
    namespaces.create('east', 1);
    await store([shelf('new')], { namespaces: undefined, now: () => new Date(Date.parse(NOW) + 2 * HOUR_MS) });
    expect(await everywhere(await start())).to.deep.equal(['new']);
  });

  it('leave no record behind once they and their namespace are gone', async () => {
    await store([shelf('a')]);
    const server = await start();
    await server.delete(SHELVES);
    namespaces.remove('east');
    await eventually(() => expect(server.store.usage.usedBytes).to.equal(0));
  });

  it('are set aside in a store that is far past its quota', async () => {
    await store([shelf('a')]);
    namespaces.create('east', 1);
    expect(await everywhere(await start({ limits: { quotaBytes: 1 } }))).to.deep.equal([]);
  });

  for (const [age, startHours] of [
    ['younger', 1],
    ['older', -50],
  ]) {
    it(`are not suspected in another cluster that is ${age} than they are`, async () => {
      await store([shelf('a')]);
      namespaces = cluster(startHours);
      const server = await start();
      expect(await inventory(server)).to.deep.equal({ setAside: [], homeless: [{ namespace: 'east', objects: 1 }] });
      namespaces.create('east', 2);
      expect(namesIn(await server.get(SHELVES))).to.deep.equal(['a']);
      await server.close();

      namespaces.create('east', 3);
      expect(await everywhere(await start())).to.deep.equal([]);
    });
  }

  describe('in a store that has no records', () => {
    const cases = {
      'are set aside if the namespace is newer than their last write': [-100, 1, []],
      'are served if the namespace is older': [-100, -1, ['a']],
      'are served if the difference may be between the clocks': [-100, 1 / 120, ['a']],
      'are served if the cluster too is newer': [1, 2, ['a']],
      'are served if there is no such namespace yet': [-100, undefined, ['a']],
    };
    for (const [title, [clusterHours, namespaceHours, served]] of Object.entries(cases)) {
      it(title, async () => {
        await store([shelf('a')], { namespaces: undefined });
        namespaces = cluster(clusterHours);
        if (namespaceHours !== undefined) namespaces.create('east', namespaceHours);
        expect(await everywhere(await start())).to.deep.equal(served);
      });
    }
  });

  describe('when adopted', () => {
    const ownedBy = (name, ...owners) =>
      shelf(
        name,
        {},
        {
          ownerReferences: owners.map(({ apiVersion, kind, metadata }) => ({
            apiVersion,
            kind,
            name: metadata.name,
            uid: metadata.uid,
          })),
        },
      );

    it('come back as they were, after their owners, and without owners that are gone', async () => {
      const gone = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'gone', uid: 'u' } };
      const [owner] = await store([shelf('z'), ([z]) => ownedBy('a', z, gone)]);
      namespaces.create('east', 1);
      const server = await start();
      expect((await adopt(server)).body).to.deep.equal({ done: 2, left: [] });
      const [a, z] = (await server.get(SHELVES)).body.items;
      expect(z).to.deep.equal({
        ...owner,
        metadata: { ...owner.metadata, resourceVersion: z.metadata.resourceVersion },
      });
      expect(a.metadata.ownerReferences.map(({ name }) => name)).to.deep.equal(['z']);
      expect(await everywhere(await start())).to.deep.equal(['a', 'z']);
    });

    it("overwrite nothing of the name's next holder", async () => {
      await store([shelf('a'), shelf('b')]);
      namespaces.create('east', 1);
      const server = await start();
      const { body: theirs } = await server.post(SHELVES, shelf('a'));
      expect((await adopt(server)).body).to.deep.equal({
        done: 1,
        left: ['shelves.library.example.com "a": the namespace has another of that name'],
      });
      expect((await server.get(`${SHELVES}/a`)).body).to.deep.equal(theirs);
    });

    it('take no unique value that another object has got meanwhile', async () => {
      const indexes = { title: { values: ({ spec }) => spec.title, unique: 'cluster' } };
      const api = { ...libraryApi, resources: [defineResource(kinds.Shelf, { indexes })] };
      await store([shelf('a', { title: 'One' }), shelf('b', { title: 'Two' })], { api });
      namespaces.create('east', 1);
      const server = await start({ api });
      expect((await server.post(SHELVES, shelf('c', { title: 'One' }))).code).to.equal(201);
      const { done, left } = (await adopt(server)).body;
      expect([done, await everywhere(server)]).to.deep.equal([1, ['b', 'c']]);
      expect(left.join()).to.contain('"a" is forbidden: the title "One" is taken');
    });

    it('need a namespace', async () => {
      await store([shelf('a')]);
      namespaces.remove('east');
      expect(failureIn(await adopt(await start()))).to.equal('404 NotFound: namespaces "east" not found');
    });
  });

  describe('when dropped', () => {
    const withCommit = (commit) => ({ ...libraryApi, resources: [defineResource(kinds.Shelf, { commit })] });

    it('go one former namespace at a time', async () => {
      await store([shelf('a', {}, { finalizers: ['x.io/f'] })]);
      const second = namespaces.create('east', 0);
      await store([shelf('a'), shelf('b')]);
      namespaces.create('east', 1);
      const server = await start();
      expect((await drop(server)).body).to.deep.equal({ done: 1, left: [] });
      expect((await inventory(server)).setAside.map(({ uid }) => uid)).to.deep.equal([second.uid]);
    });

    it("show their commit each other, and nothing of the name's next holder", async () => {
      const api = withCommit((tx, { before, after }) => {
        if (!after && before.metadata.name === 'a') tx.delete(kinds.Shelf, 'b', 'east');
      });
      await store([shelf('a'), shelf('b')], { api });
      namespaces.create('east', 1);
      const server = await start({ api });
      await server.post(SHELVES, shelf('b'));
      expect((await drop(server)).body).to.deep.equal({ done: 2, left: [] });
      expect(await everywhere(server)).to.deep.equal(['b']);
    });

    it('stay if their commit refuses, unless it only waits for another of them', async () => {
      const api = withCommit((tx, { before, after }) => {
        const name = after ? '' : before.metadata.name;
        if (name === 'c' || (name === 'a' && tx.get(kinds.Shelf, 'b', 'east'))) throw tx.refuse('in use');
      });
      await store([shelf('a'), shelf('b'), shelf('c')], { api });
      namespaces.remove('east');
      const { done, left } = (await drop(await start({ api }))).body;
      expect([done, left.length]).to.deep.equal([2, 1]);
      expect(left[0]).to.match(/"c": .*in use/);
    });
  });

  it('are out of reach for whoever lacks the right on their kind in all namespaces', async () => {
    await store([shelf('a')]);
    namespaces.create('east', 1);
    const authorize = (_user, { resource }) => ({ kind: resource === 'shelves' ? 'deny' : 'allow' });
    const server = await start({ authorizer: { authorize } });
    const codes = [await server.get(SET_ASIDE), await adopt(server), await drop(server)].map(({ code }) => code);
    expect(codes).to.deep.equal([403, 403, 403]);
  });
});
