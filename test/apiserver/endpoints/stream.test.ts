import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { defineResource, stream } from '../../../src/apiserver/index.js';
import { serveSubresources } from '../../../src/apiserver/registry/subresources/serve.js';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { badRequest } from '../../../src/machinery/errors/status.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { BETA_SHELVES, failureIn, shelf, SHELVES, V1 } from '../../fixtures/library-objects.js';
import { streamingApi } from '../../fixtures/streaming-api.js';
import { PROTOCOLS, useApiServers } from '../../support/api-server.js';

const [A, TITLES, CUSTOM] = [`${SHELVES}/a`, `${SHELVES}/a/titles`, `${SHELVES}/a/custom`];
const retitle = (server, title) => server.patch(A, { spec: { title } });
const outcomeOf = (promise) =>
  promise.then(
    () => 'ended',
    () => 'broken',
  );

async function open(server, path) {
  const { upload, reply } = server.open('GET', path, {});
  upload.end();
  return (await reply).stream;
}

async function follow(server, path) {
  const lines = createInterface({ input: await open(server, `${path}?follow=true`) }).on('error', () => undefined);
  const iterator = lines[Symbol.asyncIterator]();
  return async () => (await iterator.next()).value;
}

function useShelf(defaults = {}) {
  const start = useApiServers();
  return async (read = undefined, options = {}) => {
    const server = await start({ api: streamingApi(read), ...defaults, ...options });
    await server.post(SHELVES, shelf('a'));
    return server;
  };
}

for (const protocol of PROTOCOLS) {
  describe(`a stream over ${protocol}`, () => {
    const start = useShelf({ protocol });

    it('sends plain text made from the hub object and the query, in any version', async () => {
      const server = await start();
      for (const path of [TITLES, `${BETA_SHELVES}/a/titles`]) {
        const { code, headers, text } = await server.get(`${path}?copies=2&prefix=%C3%A9`);
        expect([code, headers['content-type'], text]).to.deep.equal([200, 'text/plain', 'éPoems\néPoems\n']);
      }
    });

    it('follows the object until it is gone', async () => {
      const server = await start();
      const next = await follow(server, TITLES);
      expect(await next()).to.equal('Poems');
      await server.post(SHELVES, shelf('b', { title: 'Other' }));
      await retitle(server, 'Plays');
      expect(await next()).to.equal('Plays');
      await server.delete(A);
      expect(await next()).to.equal(undefined);
    });

    it('breaks the reply when the source fails after its first piece', async () => {
      const gate = new EventTarget();
      const server = await start(async function* () {
        yield '';
        await once(gate, 'open');
        throw new Error('torn');
      });
      const body = outcomeOf(text(await open(server, CUSTOM)));
      gate.dispatchEvent(new Event('open'));
      expect(await body).to.equal('broken');
      expect(server.loggedErrors.map(({ err }) => err.message)).to.deep.equal(['torn']);
    });

    it('breaks a follow when the server stops, even if the source ignores its signal, and refuses new ones', async () => {
      const server = await start(async function* () {
        yield '';
        await new Promise(() => undefined);
      });
      const body = outcomeOf(text(await open(server, `${CUSTOM}?follow=true`)));
      server.watches.close();
      expect(await body).to.equal('broken');
      expect((await server.get(`${TITLES}?follow=true`)).code).to.equal(503);
    });

    it('asks for no more than a stalled client has room for, and stops the source when it leaves', async () => {
      let [pieces, wasAborted] = [0, undefined];
      const server = await start(async function* (_shelf, { signal }) {
        try {
          for (; pieces < 1000; pieces++) yield 'x'.repeat(1 << 20);
        } finally {
          wasAborted = signal.aborted;
        }
      });
      const body = await open(server, CUSTOM);
      await server.get(A);
      body.destroy();
      await eventually(() => expect(wasAborted).to.equal(true));
      expect(pieces).to.be.below(50);
      expect(server.loggedErrors).to.deep.equal([]);
    });
  });
}

describe('a stream', () => {
  const start = useShelf();

  it('answers a failure before its first piece with a Status', async () => {
    const server = await start((_shelf, { user }) => {
      throw badRequest(`not for ${user.username}`);
    });
    const invalid = '422 Invalid: Shelf.library.example.com "a" is invalid: copies: Invalid value:';
    for (const [path, failure] of [
      [CUSTOM, '400 BadRequest: not for tester'],
      [`${SHELVES}/b/titles`, '404 NotFound: shelves.library.example.com "b" not found'],
      [`${TITLES}?copies=two`, '400 BadRequest: copies must be an integer, and is "two"'],
      [`${TITLES}?copies=0`, `${invalid} 0: must be greater than or equal to 1`],
      [`${TITLES}?copies=4`, `${invalid} 4: must be less than or equal to 3`],
    ]) {
      expect(failureIn(await server.get(path))).to.equal(failure);
    }
    expect([(await server.put(TITLES, shelf('a'))).code, (await server.delete(TITLES)).code]).to.deep.equal([405, 405]);
  });

  it('may be empty', async () => {
    expect(await (await start(() => [])).get(CUSTOM)).to.include({ code: 200, text: '' });
  });

  it('follows writes made through another server', async () => {
    const database = memoryDatabase();
    const onShared = () => start(undefined, { backend: new MemoryBackend(database, { shared: true }) });
    const [writer, reader] = [await onShared(), await onShared()];
    const next = await follow(reader, TITLES);
    await retitle(writer, 'Plays');
    expect([await next(), await next()]).to.deep.equal(['Poems', 'Plays']);
    await writer.delete(A);
    expect(await next()).to.equal(undefined);
  });

  const meanwhile = {
    'was changed': [(server) => retitle(server, 'Plays'), 'Plays'],
    'was deleted': [(server) => server.delete(A), 'gone'],
    'was replaced': [(server) => server.delete(A).then(() => server.post(SHELVES, shelf('a'))), 'gone'],
  };
  for (const [what, [change, expected]] of Object.entries(meanwhile)) {
    it(`notices that the object ${what} before it began to follow`, async () => {
      const server = await start(async function* (_shelf, { laterStates }) {
        await change(server);
        for await (const { spec } of laterStates()) return yield spec.title;
        yield 'gone';
      });
      expect((await server.get(CUSTOM)).text).to.equal(expected);
    });
  }

  it('skips to the present when it has fallen behind the changes that are kept', async () => {
    async function* read(_shelf, { laterStates }) {
      await retitle(server, 'first');
      for await (const { spec } of laterStates()) {
        yield `${spec.title} `;
        if (spec.title === 'last') return;
        for (const title of ['second', 'third', 'last']) await retitle(server, title);
      }
    }
    const server = await start(read, { limits: { windowBytes: 1, historyMs: 0 } });
    expect((await server.get(CUSTOM)).text).to.equal('first last ');
  });

  it('is long-running only where `follow` is declared and set', async () => {
    const server = await start(async function* (_shelf, { signal }) {
      await once(signal, 'abort');
      yield 'late';
    });
    const next = await follow(server, TITLES);
    expect(server.seats.reads.taken).to.equal(0);
    expect((await server.get(`${CUSTOM}?timeout=50ms`)).code).to.equal(504);
    // Only a request with a time limit has its `timeout` read.
    for (const path of [A, `${A}/status`]) expect((await server.get(`${path}?follow=1&timeout=x`)).code).to.equal(400);
    expect((await server.get('/metrics')).text).to.match(
      /^apiserver_longrunning_requests\{verb="CONNECT",.*resource="shelves",subresource="titles",.*\} 1$/m,
    );
    expect(await next()).to.equal('Poems');
  });

  it('is listed in discovery and OpenAPI', async () => {
    const server = await start();
    expect((await server.get(V1)).body.resources).to.deep.include({
      name: 'shelves/titles',
      singularName: '',
      namespaced: true,
      kind: 'Shelf',
      verbs: ['get'],
    });
    const path = `${V1}/namespaces/{namespace}/shelves/{name}/titles`;
    const copies = { name: 'copies', in: 'query', description: 'How often to give the first.' };
    const bounded = { type: 'integer', minimum: 1, maximum: 3 };
    const v3 = (await server.get(`/openapi/v3${V1}`)).body.paths[path].get;
    expect(v3.parameters)
      .to.have.length(3)
      .and.deep.include({ ...copies, schema: bounded });
    expect(v3.responses[200].content).to.deep.equal({ 'text/plain': { schema: { type: 'string' } } });
    const v2 = (await server.get('/openapi/v2')).body.paths[path].get;
    expect(v2.parameters).to.deep.include({ ...copies, ...bounded });
    expect([v2.produces, v2.responses[200].schema]).to.deep.equal([['text/plain'], { type: 'string' }]);
  });

  for (const name of ['status', 'a/b']) {
    it(`cannot be named ${name}`, () => {
      const resource = defineResource(kinds.Shelf, { subresources: { [name]: stream({ read: () => [] }) } });
      expect(() => serveSubresources(resource, {})).to.throw(`Shelf cannot have a subresource named "${name}": `);
    });
  }
});
