import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { expect } from 'chai';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { namesIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../support/api-server.js';

const MIB = 1024 * 1024;
const large = (name, mebibytes) => shelf(name, { notices: ['x'.repeat(mebibytes * MIB)] });
const LABELS = { metadata: { labels: { a: 'b' } } };

for (const protocol of PROTOCOLS) {
  describe(`the memory of large writes on ${protocol}`, () => {
    const start = useApiServers();
    /** While `isClosed`, the writes to objects other than `small` wait in admission, each until it is let go. */
    let gate, server;
    beforeEach(async () => {
      gate = { isClosed: false, held: [] };
      const plugin = {
        name: 'Gate',
        validate: ({ name }) =>
          gate.isClosed && name !== 'small' ? new Promise((letGo) => gate.held.push({ name, letGo })) : undefined,
      };
      server = await start({
        protocol,
        // These are the bounds on all users together.
        authenticator: { authenticate: () => ({ username: randomUUID(), groups: [], extra: {} }) },
        api: { ...libraryApi, admission: [plugin] },
        flags: { maxObjectBytes: 32 * MIB },
      });
    });

    function open() {
      gate.isClosed = false;
      for (const { letGo } of gate.held) letGo();
    }
    const inFlight = (count) => eventually(() => expect(server.seats.writes.taken).to.equal(count));
    const heldAtLeast = (count) => eventually(() => expect(gate.held.length).to.be.at.least(count));
    const codesOf = async (replies) => (await Promise.all(replies)).map(({ code }) => code);

    for (const [verb, write] of Object.entries({
      patches: (name) => server.patch(`${SHELVES}/${name}`, LABELS),
      'status patches': (name) => server.patch(`${SHELVES}/${name}/status`, { status: { phase: 'Ready' } }),
      deletes: (name) => server.delete(`${SHELVES}/${name}`),
    })) {
      it(`lets two of three ${verb} of 5 MiB objects run at once, and a small write past them`, async () => {
        const names = ['a', 'b', 'c'];
        for (const name of names) await server.post(SHELVES, large(name, 5));
        gate.isClosed = true;
        const replies = names.map(write);
        await inFlight(3);
        await heldAtLeast(2);
        expect((await server.post(SHELVES, shelf('small'))).code).to.equal(201);
        expect(gate.held).to.have.length(2);
        open();
        expect(await codesOf(replies)).to.deep.equal([200, 200, 200]);
      });
    }

    it('runs a write that is larger than the bound alone, and drops a waiter whose time is up', async () => {
      gate.isClosed = true;
      const huge = server.post(SHELVES, large('huge', 13));
      await heldAtLeast(1);
      expect((await server.post(`${SHELVES}?timeout=200ms`, large('late', 1))).code).to.equal(504);
      expect(gate.held.map(({ name }) => name)).to.deep.equal(['huge']);
      open();
      expect((await huge).code).to.equal(201);
      expect(namesIn(await server.get(SHELVES))).to.deep.equal(['huge']);
    });

    /** Resolves once the server has read more of the body than the connection can buffer. */
    async function stalledUpload() {
      const { upload, reply } = server.open('POST', SHELVES, { 'content-length': 32 * MIB });
      reply.catch(() => undefined);
      await new Promise((resolve) => upload.write(' '.repeat(16 * MIB), resolve));
      return { upload, reply };
    }

    it('holds up no other write for an upload that has stalled', async () => {
      const { upload } = await stalledUpload();
      expect((await server.post(SHELVES, large('a', 13))).code).to.equal(201);
      upload.destroy();
    });

    it('reads no more large bodies than there is room for, and goes on with other work', async () => {
      await server.post(SHELVES, large('small', 1));
      gate.isClosed = true;
      // With no stated length, each counts as the limit.
      const replies = ['a', 'b'].map((name) => {
        const { upload, reply } = server.open('POST', SHELVES, {});
        upload.write(JSON.stringify(large(name, 1)));
        upload.end();
        return reply;
      });
      await heldAtLeast(2);
      expect((await server.post(`${SHELVES}?timeout=200ms`, large('late', 1))).code).to.equal(504);
      replies.push(server.post(SHELVES, large('c', 1)));
      expect((await server.patch(`${SHELVES}/small`, LABELS)).code).to.equal(200);
      expect(gate.held).to.have.length(2);
      open();
      expect(await codesOf(replies)).to.deep.equal([201, 201, 201]);
    });

    it('takes the room of a stalled upload for one that waits, and leaves the other its own', async () => {
      const uploads = [await stalledUpload(), await stalledUpload()];
      expect((await server.post(SHELVES, large('a', 1))).code).to.equal(201);
      const refused = await Promise.race(uploads.map((each) => each.reply.then(() => each)));
      const { code, headers } = await refused.reply;
      expect([code, headers['retry-after']]).to.deep.equal([429, '1']);
      refused.upload.destroy();
      const other = uploads.find((each) => each !== refused);
      other.upload.end(JSON.stringify(shelf('b')).padStart(16 * MIB));
      expect((await other.reply).code).to.equal(201);
    });

    it('serves other requests on a connection whose client is slow to read a large object', async () => {
      server = await start({ protocol, flags: { maxObjectBytes: 64 * MIB } });
      expect((await server.post(SHELVES, large('a', 40))).code).to.equal(201);
      for (const path of [`${SHELVES}/a`, `${SHELVES}?watch=true`]) {
        const { upload, reply } = server.open('GET', path, {});
        upload.end();
        const { stream } = await reply;
        await once(stream, 'readable');
        expect((await server.get(`${SHELVES}/b`)).code).to.equal(404);
        stream.destroy();
      }
    });

    for (const extra of [-1, 0, 1, 70_000]) {
      it(`reads a body of no stated length that ends ${extra} bytes past where it counts as large`, async () => {
        const { upload, reply } = server.open('POST', SHELVES, {});
        upload.write(JSON.stringify(shelf('a')).padStart(256 * 1024 + extra));
        upload.end();
        expect((await reply).code).to.equal(201);
      });
    }
  });
}
