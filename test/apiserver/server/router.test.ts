import { once } from 'node:events';
import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { AUTHORS, failureIn, namesIn, shelf, SHELVES, V1 } from '../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../support/api-server.js';

const OVERSIZED = Buffer.alloc(3 * 1024 * 1024 + 1, ' ');

for (const protocol of PROTOCOLS) {
  describe(`routing and failures over ${protocol}`, () => {
    const startAny = useApiServers();
    const start = (options = {}) => startAny({ protocol, ...options });

    for (const [method, path, code] of [
      ['GET', '/nowhere', 404],
      ['GET', '//nowhere', 404],
      ['GET', '/apis/other.example.com/v1', 404],
      ['GET', `${V1}/desks`, 404],
      ['GET', `${V1}/constructor`, 404],
      ['GET', `${V1}/shelves/a`, 404],
      ['GET', `${V1}/namespaces/east/authors`, 404],
      ['GET', `${V1}/namespaces//shelves`, 404],
      ['GET', `${AUTHORS}/a/status`, 404],
      ['GET', `${SHELVES}/a/status/more`, 404],
      ['GET', `${SHELVES}/%zz`, 400],
      ['GET', `${SHELVES}/%00`, 404],
      ['OPTIONS', '*', 400],
      ['OPTIONS', SHELVES, 405],
      ['POST', `${SHELVES}/a`, 405],
      ['PUT', SHELVES, 405],
      ['PATCH', SHELVES, 405],
      ['POST', `${V1}/shelves`, 405],
      ['DELETE', `${V1}/shelves`, 405],
      ['DELETE', `${SHELVES}/a/status`, 405],
      ['POST', '/apis', 405],
    ]) {
      it(`answers ${method} ${path} with a ${code} Status`, async () => {
        const reply = await (await start()).request(method, path);
        expect([reply.code, reply.body.kind, reply.body.code]).to.deep.equal([code, 'Status', code]);
      });
    }

    for (const [path, code] of [
      ['/healthz', 200],
      ['/openapi/v2', 200],
      [SHELVES, 405],
    ]) {
      it(`answers HEAD ${path} with ${code} and no body`, async () => {
        // The name makes the OpenAPI document large enough to be streamed.
        const server = await start({ api: { ...libraryApi, name: 'x'.repeat(300_000) } });
        expect(await server.request('HEAD', path)).to.include({ code, text: '' });
        expect((await server.get('/livez')).code).to.equal(200);
        expect(server.loggedErrors).to.deep.equal([]);
      });
    }

    it('says that a compressed document varies by both Accept and Accept-Encoding', async () => {
      const server = await start({ api: { ...libraryApi, name: 'x'.repeat(300_000) } });
      expect((await server.get('/openapi/v2', { 'accept-encoding': 'gzip' })).headers.vary).to.equal(
        'Accept, Accept-Encoding',
      );
    });

    it('answers 413 to an oversized body, whether or not it gives its length', async () => {
      const server = await start();
      expect(failureIn(await server.post(SHELVES, OVERSIZED))).to.equal(
        '413 RequestEntityTooLarge: Request entity too large: limit is 3145728 (the default, which --max-object-size overrides)',
      );
      const { upload, reply } = server.open('POST', SHELVES, {});
      upload.write(OVERSIZED);
      expect((await reply).code).to.equal(413);
    });

    it('stores nothing of an upload that is cut off, though what came is a whole object', async () => {
      let arrived;
      const arrival = new Promise((resolve) => (arrived = resolve));
      const authorize = (_user, _info, signal) => (arrived(signal), { kind: 'allow' });
      const server = await start({ authorizer: { authorize } });
      const { upload, reply } = server.open('POST', SHELVES, {});
      reply.catch(() => undefined);
      await new Promise((resolve) => upload.write(JSON.stringify(shelf('cut')), resolve));
      const over = once(await arrival, 'abort');
      upload.destroy(new Error('cut off'));
      await over;
      await server.post(SHELVES, shelf('whole'));
      expect(namesIn(await server.get(SHELVES))).to.deep.equal(['whole']);
    });

    // Express gives the words 'route' and 'router' a meaning of their own.
    for (const [thrown, message] of [
      [new TypeError('oops'), 'oops'],
      ['route', 'route'],
      ['router', 'router'],
    ]) {
      it(`answers 500, logs and stores nothing when a strategy throws ${thrown}`, async () => {
        const prepare = () => {
          throw thrown;
        };
        const server = await start({ api: { ...libraryApi, resources: [defineResource(kinds.Shelf, { prepare })] } });
        expect(failureIn(await server.post(SHELVES, shelf('a')))).to.equal(
          `500 InternalError: Internal error occurred: ${message}`,
        );
        expect(server.loggedErrors.map(({ err }) => err)).to.deep.equal([thrown]);
        expect(namesIn(await server.get(SHELVES))).to.deep.equal([]);
      });
    }

    it('reaches no endpoint when the authorizer has no opinion', async () => {
      const server = await start({ authorizer: { authorize: () => ({ kind: 'no-opinion' }) } });
      const before = server.store.revision;
      expect([(await server.post(SHELVES, shelf('a'))).code, server.store.revision]).to.deep.equal([403, before]);
    });
  });
}
