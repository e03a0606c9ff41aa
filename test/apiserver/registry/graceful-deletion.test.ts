import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { fieldsIn, namesIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { NOW, startApiServer, useApiServers } from '../../support/api-server.js';

const A = `${SHELVES}/a`;
const gracePeriodSeconds = ({ spec }) => (spec.title === 'Idle' ? 0 : 30);
const api = { ...libraryApi, resources: [defineResource(kinds.Shelf, { gracePeriodSeconds })] };

/** The seconds from NOW to the deletionTimestamp, and the period that was granted. */
const markOf = ({ body: { metadata, status } }) =>
  status === 'Success'
    ? 'gone'
    : [(Date.parse(metadata.deletionTimestamp) - Date.parse(NOW)) / 1000, metadata.deletionGracePeriodSeconds];

describe('graceful deletion', () => {
  const start = useApiServers();
  let seconds;
  const now = () => new Date(Date.parse(NOW) + seconds * 1000);
  beforeEach(() => (seconds = 0));

  async function serverWith(...shelves) {
    const server = await start({ api, now });
    for (const object of shelves) await server.post(SHELVES, object);
    return server;
  }
  const untilLeft = (server, names) =>
    eventually(async () => expect(namesIn(await server.get(SHELVES))).to.deep.equal(names));

  for (const [title, asked, mark] of [
    ['Busy', undefined, [30, 30]],
    ['Busy', 600, [600, 600]],
    ['Busy', -1, [1, 1]],
    ['Busy', 0, 'gone'],
    ['Idle', 600, 'gone'],
  ]) {
    it(`gives ${mark} for a ${title} object and a period of ${asked}`, async () => {
      const server = await serverWith(shelf('a', { title }));
      expect(markOf(await server.delete(A, { gracePeriodSeconds: asked }))).to.deep.equal(mark);
    });
  }

  for (const [asked, mark] of [
    [undefined, [30, 30]],
    [600, [30, 30]],
    [20, [20, 20]],
    [5, [10, 1]],
    [0, 'gone'],
  ]) {
    it(`gives ${mark} for a second deletion 10 s later, with a period of ${asked}`, async () => {
      const server = await serverWith(shelf('a'));
      await server.delete(A);
      seconds = 10;
      expect(markOf(await server.delete(A, { gracePeriodSeconds: asked }))).to.deep.equal(mark);
    });
  }

  it('refuses a period that no timestamp can hold, and marks nothing on a dry run', async () => {
    const server = await serverWith(shelf('a'));
    expect(fieldsIn(await server.delete(A, { gracePeriodSeconds: 2 ** 50 }))).to.deep.equal(['gracePeriodSeconds']);
    expect(markOf(await server.delete(A, { dryRun: ['All'] }))).to.deep.equal([30, 30]);
    expect((await server.get(A)).body.metadata).not.to.have.property('deletionTimestamp');
  });

  it('keeps the object when its last finalizer goes during the period', async () => {
    const server = await serverWith(shelf('a', {}, { finalizers: ['x.io/f'] }));
    await server.delete(A);
    await server.patch(A, { metadata: { finalizers: null } });
    expect(markOf(await server.get(A))).to.deep.equal([30, 30]);
  });

  it('removes only what has run out, and leaves it to a finalizer if there is one', async () => {
    const server = await serverWith(shelf('a', {}, { finalizers: ['x.io/f'] }), shelf('b'), shelf('c'), shelf('d'));
    for (const name of 'ab') await server.delete(`${SHELVES}/${name}`);
    await server.delete(`${SHELVES}/c`, { gracePeriodSeconds: 31 });
    seconds = 30;
    await untilLeft(server, ['a', 'c', 'd']);
    await eventually(async () => expect(markOf(await server.get(A))).to.deep.equal([30, 0]));
    await server.patch(A, { metadata: { finalizers: null } });
    expect((await server.get(A)).code).to.equal(404);
  });

  it('is finished by a server that started later', async () => {
    const database = memoryDatabase();
    const first = await startApiServer({ api, now, backend: new MemoryBackend(database) });
    for (const name of 'ab') await first.post(SHELVES, shelf(name));
    await first.delete(A);
    await first.close();
    seconds = 30;
    await untilLeft(await start({ api, now, backend: new MemoryBackend(database) }), ['b']);
  });
});
