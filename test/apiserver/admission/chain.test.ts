import { expect } from 'chai';
import { defineAdmissionPlugin, defineResource } from '../../../src/apiserver/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { AUTHORS, BETA_SHELVES, failureIn, fieldsIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

describe('admission and strategies', () => {
  const start = useApiServers();
  const startWith = (admission, strategy = {}) =>
    start({
      api: {
        ...libraryApi,
        admission,
        resources: [defineResource(kinds.Shelf, strategy), defineResource(kinds.Author)],
      },
    });
  const withSpec = (object, spec) => ({ ...object, spec: { ...object.spec, ...spec } });

  it('run in order, each on the hub object that the one before left', async () => {
    const steps = [];
    const plugin = (name) => ({
      name,
      mutate: ({ object }) => withSpec(object, { curator: object.spec.curator + name }),
      validate: ({ object }) => void steps.push(`${name} admits ${object.spec.curator}`),
    });
    const server = await startWith([plugin('1'), plugin('2')], {
      prepare: ({ spec }) => void (spec.curator += 'p'),
      validate: ({ spec }) => (steps.push(`strategy validates ${spec.curator}`), []),
    });
    expect((await server.post(BETA_SHELVES, shelf('a', { keeper: 'k' }))).body.spec.keeper).to.equal('k12p');
    expect(steps).to.deep.equal(['strategy validates k12p', '1 admits k12p', '2 admits k12p']);
  });

  it('tell a plugin of each valid write to its own kind', async () => {
    const seen = [];
    const validate = ({ operation, name, subresource, user, dryRun, old, object }) =>
      void seen.push([operation, name, subresource, user.username, dryRun, old?.spec.capacity, object?.spec.capacity]);
    const server = await startWith([defineAdmissionPlugin(kinds.Shelf, { name: 'Spy', validate })]);
    await server.post(AUTHORS, { metadata: { name: 'other-kind' }, spec: {} });
    await server.post(SHELVES, shelf('invalid', { capacity: 0 }));
    await server.post(SHELVES, shelf('a'));
    await server.patch(`${SHELVES}/a?dryRun=All`, { spec: { capacity: 2 } });
    await server.patch(`${SHELVES}/a/status`, { status: { pages: 1 } });
    await server.delete(SHELVES);
    expect(seen).to.deep.equal([
      ['CREATE', 'a', '', 'tester', false, undefined, 50],
      ['UPDATE', 'a', '', 'tester', true, 50, 2],
      ['UPDATE', 'a', 'status', 'tester', false, 50, 50],
      ['DELETE', 'a', '', 'tester', false, 50, undefined],
    ]);
  });

  it('validate what a mutation made, not what it mended', async () => {
    const mutate = ({ object }) => withSpec(object, { capacity: 1001 - object.spec.capacity * 2 });
    const server = await startWith([{ name: 'Flip', mutate }]);
    expect(fieldsIn(await server.post(SHELVES, shelf('a', { capacity: 600 })))).to.deep.equal(['spec.capacity']);
    const mending = await startWith([{ name: 'Mend', mutate: ({ object }) => withSpec(object, { capacity: 1 }) }]);
    expect((await mending.post(SHELVES, shelf('a', { capacity: 0 }))).code).to.equal(201);
  });

  it('let a plugin refuse, going by an object that was written just before', async () => {
    const server = await start();
    const labelled = shelf('a', {}, { labels: { author: 'ann' } });
    expect(failureIn(await server.post(SHELVES, labelled))).to.equal(
      '403 Forbidden: shelves.library.example.com "a" is forbidden: unknown author: ann',
    );
    await server.post(AUTHORS, { metadata: { name: 'ann' }, spec: {} });
    expect((await server.post(SHELVES, labelled)).code).to.equal(201);
  });

  it('keep a plugin that changes the object in place to the part that is being written', async () => {
    function mutate({ object }) {
      object.spec.capacity++;
      object.status = { pages: object.spec.capacity };
      return object;
    }
    const server = await startWith([{ name: 'InPlace', mutate }]);
    const created = (await server.post(SHELVES, shelf('a'))).body;
    expect([created.spec.capacity, created.status]).to.deep.equal([51, undefined]);
    const { body } = await server.patch(`${SHELVES}/a/status`, { status: { pages: 1 } });
    expect([body.spec.capacity, body.status.pages]).to.deep.equal([51, 52]);
  });

  it('decode an object once, however often one write looks it up', async () => {
    const found = new Set();
    async function prepare(_shelf, { objects }) {
      for (const name of ['ann', 'ann', 'bob']) found.add(await objects.get(kinds.Author, name));
    }
    const server = await startWith([], { prepare });
    for (const name of ['ann', 'bob']) await server.post(AUTHORS, { metadata: { name }, spec: {} });
    await server.post(SHELVES, shelf('a'));
    expect([...found].map(({ metadata }) => metadata.name)).to.deep.equal(['ann', 'bob']);
  });
});
