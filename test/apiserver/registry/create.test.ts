import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import {
  AUTHORS,
  BETA_SHELVES,
  failureIn,
  fieldsIn,
  GROUP,
  namesIn,
  shelf,
  SHELVES,
  V1,
} from '../../fixtures/library-objects.js';
import { NOW, useApiServers } from '../../support/api-server.js';

describe('create', () => {
  const start = useApiServers();

  it('sets defaults and system fields, and drops what a client may not set', async () => {
    const server = await start();
    const forged = { uid: 'mine', generation: 7, deletionTimestamp: NOW, selfLink: '/x', labels: {}, finalizers: [] };
    const { code, body } = await server.post(SHELVES, { ...shelf('a', {}, forged), status: { phase: 'Ready' } });
    expect(code).to.equal(201);
    expect(body.metadata.uid).to.match(/^[0-9a-f-]{36}$/);
    const { managedFields, ...metadata } = body.metadata;
    expect({ ...body, metadata }).to.deep.equal({
      apiVersion: 'library.example.com/v1',
      kind: 'Shelf',
      metadata: {
        name: 'a',
        namespace: 'east',
        uid: body.metadata.uid,
        creationTimestamp: NOW,
        generation: 1,
        resourceVersion: String(server.store.revision),
      },
      spec: { title: 'Poems', access: 'Public', capacity: 50 },
    });
    expect((await server.get(`${SHELVES}/a`)).body).to.deep.equal(body);
  });

  it('shows in one version what was written in the other, and warns of the deprecated one', async () => {
    const server = await start();
    const { body, headers } = await server.post(BETA_SHELVES, shelf('a', { keeper: 'Ann' }));
    expect([body.apiVersion, body.spec.keeper]).to.deep.equal(['library.example.com/v1beta1', 'Ann']);
    expect(headers.warning).to.equal(
      '299 - "library.example.com/v1beta1 Shelf is deprecated; use library.example.com/v1 Shelf"',
    );
    expect((await server.get(`${SHELVES}/a`)).body.spec.curator).to.equal('Ann');
  });

  it('cuts a generateName to 58 characters and adds 5', async () => {
    const server = await start();
    const { body } = await server.post(SHELVES, shelf(undefined, {}, { generateName: 'a'.repeat(70) }));
    expect(body.metadata.name).to.match(/^a{58}[bcdfghjklmnpqrstvwxz2456789]{5}$/);
  });

  it('drops the namespace of a cluster-scoped object', async () => {
    const server = await start();
    const { body } = await server.post(AUTHORS, { metadata: { name: 'a', namespace: 'east' }, spec: {} });
    expect([body.metadata.name, body.metadata.namespace]).to.deep.equal(['a', undefined]);
  });

  it('keeps map keys that mean something to JavaScript', async () => {
    const server = await start();
    const translations = '{"__proto__":"a","constructor":"b"}';
    await server.post(BETA_SHELVES, `{"metadata":{"name":"a"},"spec":{"title":"t","translations":${translations}}}`);
    expect((await server.patch(`${SHELVES}/a`, { spec: { capacity: 2 } })).text).to.include(translations);
  });

  it('stores nothing on a dry run, and gives no resourceVersion', async () => {
    const server = await start();
    const { code, body } = await server.post(`${SHELVES}?dryRun=All`, shelf('a'));
    expect([code, body.spec.capacity, body.metadata.resourceVersion]).to.deep.equal([201, 50, undefined]);
    expect(failureIn(await server.get(`${SHELVES}/a`))).to.equal(
      '404 NotFound: shelves.library.example.com "a" not found',
    );
  });

  it('lets one of many creates of a name win', async () => {
    const server = await start();
    const replies = await Promise.all([1, 2, 3, 4].map(() => server.post(SHELVES, shelf('a'))));
    expect(replies.map(({ code }) => code).sort()).to.deep.equal([201, 409, 409, 409]);
    expect(replies.find(({ code }) => code === 409).body).to.deep.equal({
      kind: 'Status',
      apiVersion: 'v1',
      metadata: {},
      status: 'Failure',
      code: 409,
      reason: 'AlreadyExists',
      message: 'shelves.library.example.com "a" already exists',
      details: { name: 'a', group: GROUP, kind: 'shelves' },
    });
  });

  const UNFIT = '400 BadRequest: Shelf in version "v1" cannot be handled as a Shelf:';
  for (const [what, body, failure] of [
    [
      'no name',
      shelf(undefined),
      '422 Invalid: Shelf.library.example.com "" is invalid: metadata.name: Required value: name or generateName is required',
    ],
    [
      'no spec',
      { metadata: { name: 'a' } },
      '422 Invalid: Shelf.library.example.com "a" is invalid: spec: Required value',
    ],
    [
      'a resourceVersion',
      shelf('a', {}, { resourceVersion: '5' }),
      '400 BadRequest: resourceVersion should not be set on objects to be created',
    ],
    [
      'another namespace',
      shelf('a', {}, { namespace: 'west' }),
      '400 BadRequest: the namespace of the provided object does not match the namespace sent on the request',
    ],
    [
      'another version',
      { ...shelf('a'), apiVersion: 'x/v2' },
      '400 BadRequest: the API version in the data (x/v2) does not match the expected API version (library.example.com/v1)',
    ],
    ['another kind', { ...shelf('a'), kind: 'Author' }, `${UNFIT} its kind is "Author"`],
    ['a wrong type', shelf('a', { capacity: 'many' }), `${UNFIT} spec.capacity must be integer, and is "many"`],
    ['a null in a list', shelf('a', { books: [null] }), `${UNFIT} spec.books[0] must be object, and is null`],
    ['a list for a body', [], `${UNFIT} expected an object, and found []`],
    ['an empty body', '', `${UNFIT} invalid JSON: Unexpected end of JSON input`],
    [
      'a number that would be rounded',
      '{"spec":{"extra":{"n":9007199254740993}}}',
      `${UNFIT} spec.extra.n: the number 9007199254740993 is too large to be kept exactly`,
    ],
    ['endless nesting', '['.repeat(300) + ']'.repeat(300), `${UNFIT} the data is nested more than 256 levels deep`],
  ]) {
    it(`refuses ${what}, and stores nothing`, async () => {
      const server = await start();
      expect(failureIn(await server.post(SHELVES, body))).to.equal(failure);
      expect(namesIn(await server.get(`${V1}/shelves`))).to.deep.equal([]);
    });
  }

  it('reports the causes from metadata, markers and the strategy at once, under the paths that the client wrote', async () => {
    const server = await start();
    const spec = { keeper: 'k'.repeat(64), capacity: 1, books: [{ isbn: '1' }, { isbn: '1' }] };
    const reply = await server.post(BETA_SHELVES, shelf('A', spec));
    expect(fieldsIn(reply)).to.deep.equal(['metadata.name', 'spec.keeper', 'spec.books[1].isbn', 'spec.books']);
  });

  it('keeps an object without a required field from the strategy, however many causes come before it', async () => {
    const body = { metadata: { name: 'a' }, spec: { title: 't', tags: Array(1000).fill('A'), index: {} } };
    const careless = defineResource(kinds.Shelf, { prepare: ({ spec }) => void spec.index.heading.length });
    const server = await start({ api: { ...libraryApi, resources: [careless] } });
    expect((await server.post(SHELVES, body)).code).to.equal(422);
  });

  for (const [collisions, code, attempts] of [
    [7, 201, 8],
    [8, 409, 8],
  ]) {
    it(`answers ${code} when ${collisions} generated names in a row are taken`, async () => {
      const tried = [];
      async function validate({ name, object }) {
        if (object.metadata.generateName && tried.push(name) <= collisions) await server.post(SHELVES, shelf(name));
      }
      const server = await start({ api: { ...libraryApi, admission: [{ name: 'GetsThereFirst', validate }] } });
      const reply = await server.post(SHELVES, shelf(undefined, {}, { generateName: 'poems-' }));
      expect([reply.code, tried.length]).to.deep.equal([code, attempts]);
      expect(namesIn(await server.get(SHELVES))).to.have.members(tried);
    });
  }
});
