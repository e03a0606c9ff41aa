import { expect } from 'chai';
import { defineAdmissionPlugin, defineResource } from '../../../src/apiserver/index.js';
import { MemoryBackend } from '../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { namesIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { NOW, useApiServers } from '../../support/api-server.js';
import { onEachBackend, TINY_CACHE } from '../../support/on-disk.js';
import { usePostgres } from '../../support/postgres.js';
import { signal } from '../storage/support/stores.js';

const expiry = { from: ({ status }) => status?.countedAt, afterSeconds: 3600 };
const at = (seconds) => new Date(Date.parse(NOW) + seconds * 1000);

describe('expiry', () => {
  let seconds;
  beforeEach(() => (seconds = 0));
  const options = (strategy, admission = []) => ({
    api: { ...libraryApi, admission, resources: [defineResource(kinds.Shelf, strategy)] },
    now: () => at(seconds),
    limits: TINY_CACHE,
  });

  async function add(server, name, countedAtSeconds, metadata) {
    await server.post(SHELVES, shelf(name, {}, metadata));
    if (countedAtSeconds !== undefined) await count(server, name, countedAtSeconds);
  }
  const count = (server, name, countedAtSeconds) =>
    server.patch(`${SHELVES}/${name}/status`, { status: { countedAt: at(countedAtSeconds).toISOString() } });
  const untilOnly = (server, names) =>
    eventually(async () => expect(namesIn(await server.get(SHELVES))).to.deep.equal(names));

  function behaviours(connect) {
    const start = useApiServers();

    it('deletes an object when its time has come, by its latest moment, and never one that has none', async () => {
      const server = await start({ ...options({ expiry }), backend: await connect() });
      await add(server, 'never');
      await add(server, 'due', 0);
      await add(server, 'next', 1);
      await add(server, 'put-off', 0);
      await count(server, 'put-off', 100);
      seconds = 3600;
      await untilOnly(server, ['never', 'next', 'put-off']);
      seconds = 1e6;
      await untilOnly(server, ['never']);
    });

    it('is an ordinary delete: admission can refuse it for a while, and finalizers keep the object', async () => {
      const users = [];
      let isHeld = true;
      const hold = defineAdmissionPlugin(kinds.Shelf, {
        name: 'Hold',
        validate(request) {
          if (request.operation !== 'DELETE') return;
          users.push(request.user.username);
          if (isHeld && request.name === 'held') throw request.refuse('not yet');
        },
      });
      const server = await start({ ...options({ expiry }, [hold]), backend: await connect() });
      await add(server, 'held', 0);
      await add(server, 'kept', 0, { finalizers: ['x.io/f'] });
      await add(server, 'plain', 0);
      seconds = 3600;
      await untilOnly(server, ['held', 'kept']);
      await eventually(async () =>
        expect((await server.get(`${SHELVES}/kept`)).body.metadata).to.have.property('deletionTimestamp'),
      );
      await eventually(() => expect(users).to.have.length(3));
      [isHeld, seconds] = [false, 3700];
      await untilOnly(server, ['kept']);
      expect(users).to.deep.equal(Array(4).fill('system:apiserver:expiry'));
    });
  }

  describe('with no index', () => behaviours(() => new MemoryBackend()));

  onEachBackend((createUrl) => {
    behaviours(async () => openBackend(await createUrl()));
    const start = useApiServers();

    it('covers the objects that were stored before it was declared', async () => {
      const url = await createUrl();
      const first = await start({ ...options({}), backend: await openBackend(url) });
      await add(first, 'old', -1e6);
      await first.store.close();
      const server = await start({ ...options({ expiry }), backend: await openBackend(url) });
      expect(await server.store.reindex(signal)).to.equal(1);
      await untilOnly(server, []);
    });
  });

  describe('among several servers', () => {
    const postgres = usePostgres();
    const start = useApiServers();

    it('deletes each object once', async () => {
      const url = await postgres().createDatabase();
      const servers = [];
      for (let index = 0; index < 3; index++)
        servers.push(await start({ ...options({ expiry }), backend: await openBackend(url) }));
      for (let index = 0; index < 20; index++) await add(servers[0], `s${index}`, 0);
      const before = Number((await servers[0].get(SHELVES)).body.metadata.resourceVersion);
      seconds = 3600;
      await untilOnly(servers[1], []);
      expect(Number((await servers[2].get(SHELVES)).body.metadata.resourceVersion)).to.equal(before + 20);
    });
  });

  it('is refused without a time', () => {
    expect(() => defineResource(kinds.Shelf, { expiry: { from: expiry.from } })).to.throw(
      'the expiry of Shelf must have an afterSeconds of 0 or more, and has undefined',
    );
  });
});
