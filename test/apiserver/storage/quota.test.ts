import { expect } from 'chai';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { failureIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

describe('the storage quota', () => {
  const start = useApiServers();
  const limits = { quotaBytes: 50_000 };
  const note = (bytes) => ({ annotations: { note: 'x'.repeat(bytes) } });
  const large = (name, metadata = {}) => shelf(name, {}, { ...note(10_000), ...metadata });
  const codeOf = async (request) => (await request).code;

  /** Four objects of a little over 11,000 bytes leave no room for a fifth. */
  async function fullServer(backend) {
    const server = await start({ limits, backend });
    const replies = await Promise.all(
      [...'abcdefgh'].map((name) => server.post(SHELVES, large(name, { finalizers: ['x.io/f'] }))),
    );
    expect(replies.map(({ code }) => code).sort()).to.deep.equal([201, 201, 201, 201, 507, 507, 507, 507]);
    return { server, one: `${SHELVES}/${replies.find(({ code }) => code === 201).body.metadata.name}` };
  }

  it('refuses a create and its dry run, names the cure, and goes on reading', async () => {
    const { server } = await fullServer();
    expect(failureIn(await server.post(SHELVES, large('z')))).to.match(
      /^507 InsufficientStorage: the storage quota is used up \(this write would take it to 5\d{4} of 50000 bytes\): delete objects, or raise --storage-quota$/,
    );
    expect(await codeOf(server.post(`${SHELVES}?dryRun=All`, large('z')))).to.equal(507);
    expect((await server.get(SHELVES)).body.items).to.have.length(4);
  });

  it('bounds each namespace by itself, and lets a full one be emptied', async () => {
    const server = await start({ limits: { namespaceQuotaBytes: 25_000 } });
    const elsewhere = SHELVES.replace(/namespaces\/[^/]+/, 'namespaces/attic');
    for (const name of 'ab') expect(await codeOf(server.post(SHELVES, large(name)))).to.equal(201);
    expect(failureIn(await server.post(SHELVES, large('c')))).to.match(
      /^507 InsufficientStorage: the storage quota of the namespace "\w+" is used up .* raise --namespace-storage-quota$/,
    );
    expect(await codeOf(server.post(elsewhere, large('c')))).to.equal(201);
    expect(await codeOf(server.delete(`${SHELVES}/a`))).to.equal(200);
    expect(await codeOf(server.post(SHELVES, large('c')))).to.equal(201);
  });

  it('lets an update grow a tenth past it, and no further', async () => {
    const { server, one } = await fullServer();
    expect(await codeOf(server.patch(one, { metadata: note(18_000) }))).to.equal(200);
    expect(server.store.usage.usedBytes).to.be.above(50_000);
    expect(await codeOf(server.patch(one, { metadata: note(25_000) }))).to.equal(507);
  });

  it('lets an object that is being deleted grow a fifth past it, and no further', async () => {
    const { server, one } = await fullServer();
    await server.delete(one);
    expect(await codeOf(server.patch(one, { metadata: note(23_000) }))).to.equal(200);
    expect(server.store.usage.usedBytes).to.be.above(55_000);
    expect(await codeOf(server.patch(one, { metadata: note(30_000) }))).to.equal(507);
    expect(await codeOf(server.patch(one, { metadata: { ...note(30_000), finalizers: null } }))).to.equal(200);
    expect(await codeOf(server.get(one))).to.equal(404);
  });

  it('lets finalizers go one by one far past it, also when the resourceVersion has grown longer', async () => {
    const database = memoryDatabase();
    const roomy = await start({ backend: new MemoryBackend(database) });
    await roomy.post(SHELVES, shelf('a', {}, { finalizers: ['x.io/a', 'x.io/b', 'x.io/c'] }));
    const server = await start({ limits: { quotaBytes: 1 }, backend: new MemoryBackend(database) });
    const keep = (finalizers) => server.patch(`${SHELVES}/a`, { metadata: { finalizers } });
    expect(await codeOf(server.delete(`${SHELVES}/a?propagationPolicy=Foreground`))).to.equal(200);
    await server.store.startEpoch();
    expect(await codeOf(keep(['x.io/a', 'x.io/b', 'foregroundDeletion']))).to.equal(200);
    expect(await codeOf(keep(['x.io/a']))).to.equal(200);
    expect(await codeOf(keep([]))).to.equal(200);
    expect(server.store.usage.usedBytes).to.equal(0);
  });

  it('lets a store that is far past it be emptied, finalizers and all', async () => {
    const database = memoryDatabase();
    const { one } = await fullServer(new MemoryBackend(database));
    const server = await start({ limits: { quotaBytes: 1 }, backend: new MemoryBackend(database) });
    expect(await codeOf(server.patch(one, { metadata: note(1) }))).to.equal(200);
    for (const { metadata } of (await server.delete(SHELVES)).body.items) {
      expect(await codeOf(server.patch(`${SHELVES}/${metadata.name}`, { metadata: { finalizers: null } }))).to.equal(
        200,
      );
    }
    expect(server.store.usage.usedBytes).to.equal(0);
  });
});
