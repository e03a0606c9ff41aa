import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { defineComputedResource, defineResource } from '../../../src/apiserver/index.js';
import { valuesIn } from '../../../src/apiserver/registry/stored/indexes.js';
import { MemoryBackend } from '../../../src/apiserver/storage/backends/memory.js';
import { readEncryptionConfig } from '../../../src/apiserver/storage/encryption/encryption-config.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { AUTHORS, failureIn, GROUP, shelf, SHELVES, shelvesIn, V1 } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import { flipped, observedBackend, onEachBackend, TINY_CACHE } from '../../support/on-disk.js';
import { signal, useStores } from '../storage/support/stores.js';

// A shelf's notices stand for a site's hostnames.
const hostnames = ({ spec }) => spec.notices;
const UNIQUE = { indexes: { hostname: { values: hostnames, unique: 'cluster' } } };
/** The same rule, as an author would write it with a look-up. */
const BY_HAND = {
  indexes: { hostname: { values: hostnames } },
  commit(tx, { before, after }) {
    if (!before && tx.list(kinds.Shelf, { index: 'hostname', value: after.spec.notices }).length > 0)
      throw tx.refuse('taken');
  },
};

/** Posting an Author lists shelves: one annotation is the query, and another the answer. */
const finder = defineComputedResource(kinds.Author, {
  async create(author, { objects }) {
    const found = await objects.list(kinds.Shelf, JSON.parse(author.metadata.annotations.query));
    const annotations = { found: found.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`).join() };
    return { ...author, metadata: { ...author.metadata, annotations } };
  },
});
const apiWith = (strategy) => ({
  ...libraryApi,
  admission: [],
  resources: [defineResource(kinds.Shelf, strategy), finder],
});
const ask = (server, query) =>
  server.post(AUTHORS, {
    metadata: { annotations: { query: JSON.stringify({ index: 'hostname', ...query }) } },
    spec: {},
  });
const found = async (server, query) => (await ask(server, query)).body.metadata.annotations.found;

const site = (name, ...notices) => shelf(name, { notices });
const largeSite = (name, ...notices) => shelf(name, { notices, extra: { pad: 'x'.repeat(100_000) } });
const create = async (server, object, namespace = 'east') => (await server.post(shelvesIn(namespace), object)).code;
function gate() {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open };
}
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe("a kind's own indexes", () => {
  const start = useApiServers();
  const serve = (strategy, options) => start({ api: apiWith(strategy), ...options });

  it('list objects by any of their values, in one namespace or in all', async () => {
    const server = await serve({ indexes: { hostname: { values: hostnames } } });
    await create(server, site('b', 'x', 'y', 'x'));
    await create(server, site('a', 'y'));
    await create(server, site('a', 'x'), 'west');
    await create(server, shelf('none'));
    expect(await found(server, { value: 'x' })).to.equal('east/b,west/a');
    expect(await found(server, { value: 'x', namespace: 'west' })).to.equal('west/a');
    expect(await found(server, { value: ['y', 'x'], namespace: 'east' })).to.equal('east/a,east/b');
    expect([await found(server, { value: 'z' }), await found(server, { value: [] })]).to.deep.equal(['', '']);
    expect(failureIn(await ask(server, { index: 'constructor', value: 'x' }))).to.contain(
      'Shelf has no index named "constructor"',
    );
  });

  it("name the object that they fail on in the cause alone, since it may be somebody else's", () => {
    const failing = () =>
      valuesIn({ values: () => expect.fail('no spec') }, { metadata: { namespace: 'n', name: 'a' } });
    expect(failing)
      .to.throw(/^the values of an index cannot be worked out: no spec$/)
      .with.nested.property('cause.message', 'for the object n/a');
  });

  it('refuse a unique value that another object has, also in a dry run, until that lets go of it', async () => {
    const server = await serve(UNIQUE);
    await create(server, site('a', 'x', 'y'));
    const refusal = `403 Forbidden: shelves.${GROUP} "b" is forbidden: the hostname "y" is taken`;
    expect(failureIn(await server.post(`${shelvesIn('west')}?dryRun=All`, site('b', 'z', 'y')))).to.equal(refusal);
    expect(await create(server, site('b', 'z'))).to.equal(201);
    expect(failureIn(await server.patch(`${SHELVES}/b`, { spec: { notices: ['z', 'y'] } }))).to.equal(refusal);
    await server.patch(`${SHELVES}/a`, { spec: { notices: ['x'] } });
    expect((await server.patch(`${SHELVES}/b`, { spec: { notices: ['z', 'y'] } })).code).to.equal(200);
    await server.delete(`${SHELVES}/a`);
    expect(await create(server, site('c', 'x'))).to.equal(201);
  });

  it('can be unique within each namespace', async () => {
    const server = await serve({ indexes: { hostname: { values: hostnames, unique: 'namespace' } } });
    const codes = [
      await create(server, site('a', 'x')),
      await create(server, site('a', 'x'), 'west'),
      await create(server, site('b', 'x')),
    ];
    expect(codes).to.deep.equal([201, 201, 403]);
  });

  it('show a transaction its own writes, and hold for those too', async () => {
    const seen = [];
    const commit = (tx, { after }) => {
      const spec = { title: 'Poems', access: 'Public', capacity: 1, notices: [after.spec.penName] };
      tx.create(kinds.Shelf, { metadata: { name: after.metadata.name, namespace: 'east' }, spec });
      tx.delete(kinds.Shelf, 'old', 'east');
      seen.push(tx.list(kinds.Shelf, { index: 'hostname', value: ['x', 'y'] }).map(({ metadata }) => metadata.name));
    };
    const resources = [defineResource(kinds.Shelf, UNIQUE), defineResource(kinds.Author, { commit })];
    const server = await start({ api: { ...libraryApi, resources } });
    await create(server, site('old', 'x'));
    const post = async (name) => (await server.post(AUTHORS, { metadata: { name }, spec: { penName: 'y' } })).code;
    expect([await post('ann'), await post('bob'), seen]).to.deep.equal([201, 403, [['ann']]]);
  });

  it('must be declared with a function and a known scope', () => {
    for (const hostname of [hostnames, { values: hostnames, unique: true }]) {
      expect(() => apiWith({ indexes: { hostname } })).to.throw('the index "hostname" of Shelf must be { values');
    }
  });

  it('are exact on a backend that has no index', async () => {
    const server = await serve(UNIQUE, { backend: new MemoryBackend() });
    const codes = await Promise.all(times(6, (index) => create(server, site(`s${index}`, 'x'))));
    expect(codes.sort()).to.deep.equal([201, 403, 403, 403, 403, 403]);
  });

  onEachBackend((newStore) => {
    const { directory } = useStores();
    async function serveOn(url, strategy, options) {
      const backend = await observedBackend(url);
      return { ...(await serve(strategy, { backend, ...options })), backend };
    }
    /** Three share a database. One has a directory to itself. */
    async function serversOn(url, strategy, options) {
      const first = await serveOn(url, strategy, options);
      return [
        first,
        ...(await Promise.all(times(first.backend.shared ? 2 : 0, () => serveOn(url, strategy, options)))),
      ];
    }
    async function storeWith(objects, strategy = {}, options = {}) {
      const url = await newStore();
      const server = await serveOn(url, strategy, options);
      await Promise.all(objects.map((object) => create(server, object)));
      await server.close();
      return url;
    }
    async function encrypted(...names) {
      const file = join(await directory(), 'encryption.json');
      const keys = names.map((name) => ({ name, secret: Buffer.alloc(32, name).toString('base64') }));
      const resources = [{ resources: ['*.*'], providers: [{ aesgcm: { keys } }] }];
      await writeFile(
        file,
        JSON.stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources }),
      );
      return { encryption: await readEncryptionConfig(file, [kinds.Shelf]) };
    }
    const OLD = [
      site('small', 'old-0'),
      largeSite('large', 'old-1'),
      ...times(10, (index) => site(`other-${index}`, `other-${index}`)),
    ];

    /** Six creates, in as many namespaces, race for each of four free hostnames and two that are taken. */
    async function expectOneHolderEach(servers) {
      const wanted = [...times(4, (index) => `new-${index}`), 'old-0', 'old-1'];
      const raceFor = (hostname) =>
        Promise.all(
          times(6, (rival) =>
            create(servers[rival % servers.length], site(hostname, `own-${hostname}-${rival}`, hostname), `n${rival}`),
          ),
        );
      const codes = await Promise.all(wanted.map(raceFor));
      const [oneWins, allLose] = [[201, 403, 403, 403, 403, 403], times(6, () => 403)];
      expect(codes.map((each) => each.sort())).to.deep.equal([oneWins, oneWins, oneWins, oneWins, allLose, allLose]);
      const { items } = (await servers.at(-1).get(`${V1}/shelves`)).body;
      expect(items.flatMap(hostnames).filter((name) => wanted.includes(name))).to.have.members(wanted);
    }

    it('give a hostname to one of many racing creates', async () => {
      await expectOneHolderEach(await serversOn(await storeWith(OLD, UNIQUE), UNIQUE));
    });

    it('do so for a commit that looks it up, with a cache that misses', async () => {
      await expectOneHolderEach(await serversOn(await storeWith(OLD, BY_HAND), BY_HAND, { limits: TINY_CACHE }));
    });

    it('do so under encryption, with objects that are listed under an older key', async () => {
      const url = await storeWith(OLD, UNIQUE, await encrypted('a'));
      await expectOneHolderEach(await serversOn(url, UNIQUE, { ...(await encrypted('b', 'a')), limits: TINY_CACHE }));
    });

    it('do so before a new index is built, and while it is', async () => {
      const servers = await serversOn(await storeWith(OLD), UNIQUE, { limits: TINY_CACHE });
      expect([
        await create(servers[0], site('a', 'old-0')),
        await create(servers[0], site('a', 'old-1')),
      ]).to.deep.equal([403, 403]);
      const [reindexed] = await Promise.all([servers[0].store.reindex(signal), expectOneHolderEach(servers)]);
      expect(reindexed).to.equal(OLD.length);
    });

    it('notice a write that comes between the reading of the index and the transaction', async () => {
      const servers = await serversOn(await storeWith(OLD, UNIQUE), UNIQUE, { limits: TINY_CACHE });
      const [{ backend }, hasRead, mayGoOn] = [servers[0], gate(), gate()];
      const { index } = backend.reader;
      backend.reader.index = async (...args) => {
        backend.reader.index = index;
        const answer = await index(...args);
        hasRead.open();
        return mayGoOn.opened.then(() => answer);
      };
      const slow = create(servers[0], site('slow', 'x'));
      await hasRead.opened;
      expect(await create(servers.at(-1), site('quick', 'x', 'y'))).to.equal(201);
      mayGoOn.open();
      expect(await slow).to.equal(403);
    });

    it('read only the matches, once the index is built under the present code', async () => {
      const url = await storeWith(
        OLD,
        { indexes: { hostname: { values: hostnames, revision: 1 } } },
        await encrypted('a'),
      );
      const server = await serveOn(url, UNIQUE, { ...(await encrypted('a')), limits: TINY_CACHE });
      const recordsRead = async () =>
        (
          await server.backend.during(async () =>
            expect(await found(server, { value: 'old-0' })).to.equal('east/small'),
          )
        ).records;
      expect(await recordsRead()).to.be.at.least(OLD.length);
      await server.store.reindex(signal);
      expect(await recordsRead()).to.equal(1);
    });

    it('hold for an object with more values than are listed one by one, and for a write with many', async () => {
      const many = (prefix, count) => times(count, (index) => `${prefix}-${index}`);
      const server = await serveOn(await storeWith([site('a', ...many('a', 7000))], UNIQUE), UNIQUE, {
        limits: TINY_CACHE,
      });
      expect([await create(server, site('b', 'a-6999')), await create(server, site('b', 'b'))]).to.deep.equal([
        403, 201,
      ]);
      expect([
        await create(server, site('c', ...many('c', 600), 'b')),
        await create(server, site('c', ...many('c', 600))),
      ]).to.deep.equal([403, 201]);
      expect(await found(server, { value: ['c-599', 'z'] })).to.equal('east/c');
    });

    it('let objects that clashed before the rule be changed and deleted', async () => {
      const server = await serveOn(await storeWith([site('a', 'x'), site('b', 'x')]), UNIQUE);
      expect((await server.patch(`${SHELVES}/a`, { spec: { notices: ['x', 'y'] } })).code).to.equal(200);
      expect((await server.delete(`${SHELVES}/b`)).code).to.equal(200);
    });

    it('do not give away the value of a damaged object', async () => {
      const server = await serveOn(await storeWith(OLD, UNIQUE), UNIQUE, { limits: TINY_CACHE });
      server.backend.tamper = (record) =>
        record.key.endsWith('/small') ? { ...record, bytes: flipped(record.bytes) } : record;
      expect([await create(server, site('a', 'old-0')), await create(server, site('a', 'free'))]).to.deep.equal([
        500, 201,
      ]);
    });
  });
});
