import { expect } from 'chai';
import { fieldsIn, GROUP, namesIn, shelf, SHELVES, shelvesIn, V1 } from '../../fixtures/library-objects.js';
import { NOW, useApiServers } from '../../support/api-server.js';

const A = `${SHELVES}/a`;

describe('delete', () => {
  const start = useApiServers();
  let server;
  beforeEach(async () => (server = await start()));
  const create = async (name, metadata = {}) => (await server.post(SHELVES, shelf(name, {}, metadata))).body;

  it('answers with a Status that names the uid', async () => {
    const { uid } = (await create('a')).metadata;
    expect((await server.delete(A)).body).to.deep.equal({
      kind: 'Status',
      apiVersion: 'v1',
      metadata: {},
      status: 'Success',
      details: { name: 'a', group: GROUP, kind: 'shelves', uid },
    });
    expect((await server.delete(A)).code).to.equal(404);
  });

  it('marks an object with finalizers once, and removes it with the last of them', async () => {
    const created = await create('a', { finalizers: ['x.io/f'] });
    const watch = await server.watch(`${SHELVES}?resourceVersion=${created.metadata.resourceVersion}`);
    const { body: marked } = await server.delete(A, { gracePeriodSeconds: 30 });
    expect(marked.metadata).to.include({ deletionTimestamp: NOW, deletionGracePeriodSeconds: 0, generation: 2 });
    expect((await server.delete(A)).body).to.deep.equal(marked);
    expect((await server.patch(A, { metadata: { deletionTimestamp: null } })).body).to.deep.equal(marked);
    expect((await create('a')).message).to.equal(
      'object is being deleted: shelves.library.example.com "a" already exists',
    );
    expect(fieldsIn(await server.patch(A, { metadata: { finalizers: ['x.io/g'] } }))).to.deep.equal([
      'metadata.finalizers',
    ]);

    const { body: released } = await server.patch(A, { metadata: { finalizers: null } });
    expect(released.metadata.resourceVersion).to.equal(marked.metadata.resourceVersion);
    const resourceVersion = String(Number(marked.metadata.resourceVersion) + 1);
    expect(await watch.take(2)).to.deep.equal([
      { type: 'MODIFIED', object: marked },
      { type: 'DELETED', object: { ...marked, metadata: { ...marked.metadata, resourceVersion } } },
    ]);
  });

  for (const [options, before, code, after] of [
    [{ propagationPolicy: 'Foreground' }, [], 200, ['foregroundDeletion']],
    [{ propagationPolicy: 'Orphan' }, ['foregroundDeletion'], 200, ['orphan']],
    [{ orphanDependents: true }, [], 200, ['orphan']],
    [{ orphanDependents: false }, ['orphan', 'x.io/f'], 202, ['x.io/f']],
    [{}, ['orphan'], 200, ['orphan']],
  ]) {
    it(`turns the finalizers [${before}] into [${after}] for ${JSON.stringify(options)}`, async () => {
      await create('a', { finalizers: before });
      const reply = await server.delete(A, options);
      expect([reply.code, reply.body.metadata.finalizers]).to.deep.equal([code, after]);
    });
  }

  for (const [query, options, code, left] of [
    ['?dryRun=All', undefined, 200, ['a']],
    ['', { dryRun: ['All'] }, 200, ['a']],
    ['?dryRun=All', {}, 200, []],
    ['', { preconditions: { uid: 'x' } }, 409, ['a']],
    ['', { preconditions: { resourceVersion: '1' } }, 409, ['a']],
    ['', { propagationPolicy: 'Soon' }, 422, ['a']],
    ['', { propagationPolicy: 'Orphan', orphanDependents: true }, 422, ['a']],
    ['', { dryRun: 'All' }, 400, ['a']],
    ['', '{', 400, ['a']],
  ]) {
    it(`answers ${code} and leaves [${left}] for the query "${query}" and the body ${JSON.stringify(options)}`, async () => {
      await create('a');
      expect((await server.delete(A + query, options)).code).to.equal(code);
      expect(namesIn(await server.get(SHELVES))).to.deep.equal(left);
    });
  }

  it('deletes what a selector matches in one namespace, and lists it', async () => {
    const labels = { old: 'yes' };
    await Promise.all([create('a', { labels }), create('b'), create('c', { labels, finalizers: ['x.io/f'] })]);
    await server.post(shelvesIn('west'), shelf('d', {}, { labels }));
    expect(namesIn(await server.delete(`${SHELVES}?dryRun=All`))).to.deep.equal(['a', 'b', 'c']);
    expect(namesIn(await server.delete(`${SHELVES}?labelSelector=old`))).to.deep.equal(['a', 'c']);
    expect(namesIn(await server.get(`${V1}/shelves`))).to.deep.equal(['b', 'c', 'd']);
  });

  it('deletes a large collection with no warning from Node', async () => {
    await Promise.all(Array.from({ length: 100 }, (_, index) => server.post(SHELVES, shelf(`s${index}`))));
    const warnings = [];
    const note = ({ name }) => warnings.push(name);
    process.on('warning', note);
    const { body } = await server.delete(SHELVES).finally(() => process.off('warning', note));
    expect([body.items.length, warnings]).to.deep.equal([100, []]);
  });
});
