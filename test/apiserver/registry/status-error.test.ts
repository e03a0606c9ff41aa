import { expect } from 'chai';
import {
  defineAdmissionPlugin,
  defineComputedResource,
  defineExternalResource,
  defineResource,
  refuse,
  StatusError,
} from '../../../src/apiserver/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { failureIn, GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

const { Shelf } = kinds;
const only = (resource, admission = []) => ({ ...libraryApi, resources: [resource], admission });
const plugin = (step) => (hook) =>
  only(defineResource(Shelf), [defineAdmissionPlugin(Shelf, { name: 'P', [step]: hook })]);

/** Each makes an API that calls `hook` with its context during a create. */
const PLACES = {
  prepare: (hook) => only(defineResource(Shelf, { prepare: (_, context) => hook(context) })),
  validate: (hook) => only(defineResource(Shelf, { validate: (_, context) => hook(context) })),
  commit: (hook) => only(defineResource(Shelf, { commit: hook })),
  'a mutating plugin': plugin('mutate'),
  'a validating plugin': plugin('validate'),
  'an external source': (hook) =>
    only(
      defineExternalResource(Shelf, { get: async () => {}, list() {}, create: async (_, context) => hook(context) }),
    ),
  'a computed answer': (hook) => only(defineComputedResource(Shelf, { create: (_, context) => hook(context) })),
};

describe("an author's error", () => {
  const startServer = useApiServers();
  async function createWith(place, makeError) {
    const api = PLACES[place]((context) => {
      throw makeError(context);
    });
    return (await startServer({ api })).post(SHELVES, shelf('a'));
  }

  for (const place of Object.keys(PLACES)) {
    it(`is a 403 that names the object when ${place} throws a refusal`, async () => {
      expect(failureIn(await createWith(place, (context) => context.refuse('no room')))).to.equal(
        `403 Forbidden: shelves.${GROUP} "a" is forbidden: no room`,
      );
    });

    it(`keeps its code and Retry-After when ${place} throws a StatusError`, async () => {
      const reply = await createWith(
        place,
        () => new StatusError({ code: 429, message: 'busy', retryAfterSeconds: 4.5 }),
      );
      expect([failureIn(reply), reply.headers['retry-after']]).to.deep.equal(['429 TooManyRequests: busy', '5']);
    });
  }

  const forgetful = (context) => void context.refuse('no room');
  const FORGOTTEN = {
    ...PLACES,
    'a check at commit': (hook) =>
      PLACES['a validating plugin']((request) => request.checkAtCommit(() => hook(request))),
  };
  for (const place of Object.keys(FORGOTTEN).filter((each) => each !== 'an external source')) {
    it(`is a 403 too when ${place} makes a refusal and does not throw it`, async () => {
      const server = await startServer({ api: FORGOTTEN[place](forgetful) });
      expect(failureIn(await server.post(SHELVES, shelf('a')))).to.equal(
        `403 Forbidden: shelves.${GROUP} "a" is forbidden: no room`,
      );
      expect((await server.get(`${SHELVES}/a`)).code).to.be.oneOf([404, 405]);
    });
  }

  it('stops a delete when a plugin does not throw its refusal', async () => {
    const api = PLACES['a validating plugin']((request) => void (request.old && refuse(request, 'no')));
    const server = await startServer({ api });
    await server.post(SHELVES, shelf('a'));
    expect([(await server.delete(`${SHELVES}/a`)).code, (await server.get(`${SHELVES}/a`)).code]).to.deep.equal([
      403, 200,
    ]);
  });

  it('withholds what an external source gives after a refusal, and does not deny a write that it has made', async () => {
    const answer = async (_, context) => forgetful(context) ?? shelf('a', {}, { namespace: 'east' });
    const serve = (get) =>
      startServer({ api: only(defineExternalResource(Shelf, { get, list() {}, create: answer })) });
    expect((await (await serve(answer)).get(`${SHELVES}/a`)).code).to.equal(403);
    expect(failureIn(await (await serve(async () => {})).post(SHELVES, shelf('a')))).to.match(
      /^503 .*the write may or may not have been made$/,
    );
  });

  it('is the same 403 when `refuse` is called with the context', async () => {
    expect(failureIn(await createWith('a validating plugin', (request) => refuse(request, 'no room')))).to.equal(
      `403 Forbidden: shelves.${GROUP} "a" is forbidden: no room`,
    );
  });

  for (const [failure, expected] of [
    [{ code: 409 }, '409 Conflict: why'],
    [{ code: 409, reason: 'AlreadyExists' }, '409 AlreadyExists: why'],
    [{ code: 503 }, '503 ServiceUnavailable: why'],
    [{ code: 200 }, "500 InternalError: Internal error occurred: 200 is not an error's code"],
    [
      { code: 429, retryAfterSeconds: -1 },
      '500 InternalError: Internal error occurred: -1 is not a number of seconds to wait',
    ],
  ]) {
    it(`made from ${JSON.stringify(failure)} is answered ${expected}`, async () => {
      expect(failureIn(await createWith('prepare', () => new StatusError({ ...failure, message: 'why' })))).to.equal(
        expected,
      );
    });
  }
});
