import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { fieldError, inGroup } from '../../../../src/apiserver/index.js';
import {
  BETA_SHELVES,
  failureIn,
  fieldsIn,
  GROUP,
  namesIn,
  shelf,
  SHELVES,
  V1,
} from '../../../fixtures/library-objects.js';
import { useApiServers } from '../../../support/api-server.js';
import { shelfSource } from './shelf-source.js';

const A = `${SHELVES}/a`;

describe('writing an external resource', () => {
  const start = useApiServers();
  let source, api;
  async function serve(options = {}, admission = []) {
    source = shelfSource(options);
    source.add('a');
    api = await start({ api: { ...source.api, admission } });
  }
  const apply = (manager, name, spec) =>
    api.patch(
      `${SHELVES}/${name}?fieldManager=${manager}`,
      { apiVersion: `${GROUP}/v1`, kind: 'Shelf', ...shelf(name, spec) },
      { 'content-type': 'application/apply-patch+yaml' },
    );

  it('defaults and validates, and answers with what the next get gives', async () => {
    await serve();
    expect(fieldsIn(await api.post(SHELVES, shelf('b', { capacity: 0 })))).to.deep.equal(['spec.capacity']);
    const { code, body } = await api.post(SHELVES, shelf('b'));
    expect([code, body.spec.capacity, body]).to.deep.equal([201, 50, (await api.get(`${SHELVES}/b`)).body]);
    expect((await api.post(SHELVES, shelf('b'))).body.reason).to.equal('AlreadyExists');
    expect((await api.put(`${SHELVES}/b`, { ...body, spec: { title: 'New' } })).code).to.equal(200);
    expect((await api.put(`${SHELVES}/b`, { ...body, spec: { title: 'Stale' } })).code).to.equal(409);
  });

  it('refuses to create an object with a resourceVersion that it gave out', async () => {
    await serve();
    const { resourceVersion } = (await api.get(A)).body.metadata;
    expect((await api.post(SHELVES, shelf('b', {}, { resourceVersion }))).code).to.equal(400);
  });

  it('never calls the source for a dry run, a refusal or a write that changes nothing', async () => {
    const validate = ({ name }) => (name === 'refused' ? Promise.reject(new Error('no')) : undefined);
    await serve({}, [{ name: 'Picky', validate }]);
    const replies = [
      await api.post(`${SHELVES}?dryRun=All`, shelf('b')),
      await api.post(`${SHELVES}?dryRun=All`, shelf('a')),
      await api.patch(`${A}?dryRun=All`, { spec: { title: 'New' } }),
      await api.delete(A, { dryRun: ['All'] }),
      await api.delete(`${SHELVES}?dryRun=All`),
      await api.post(SHELVES, shelf('refused')),
      await api.patch(`${BETA_SHELVES}/a`, {}),
      await apply('ann', 'a', {}),
    ];
    expect(replies.map(({ code }) => code)).to.deep.equal([201, 409, 200, 200, 200, 500, 200, 200]);
    expect(source.writes()).to.deep.equal([]);
  });

  it('loses none of many patches that race', async () => {
    await serve();
    const strategic = { 'content-type': 'application/strategic-merge-patch+json' };
    await Promise.all([...'bcdefghijk'].map((tag) => api.patch(A, { spec: { tags: [tag] } }, strategic)));
    expect(source.rows.get('east/a').spec.tags).to.have.members([...'bcdefghijk']);
  });

  describe('whose source writes whatever has happened meanwhile', () => {
    async function serveUnconditional(admission = []) {
      source = shelfSource();
      source.add('a');
      source.methods.update = async ({ spec }) => {
        await nextTurn();
        return source.add('a', spec);
      };
      source.methods.delete = () => source.rows.delete('east/a');
      const [shelves] = source.api.resources;
      api = await start({
        api: { ...source.api, resources: [shelves, inGroup(shelves, 'other.example.com')], admission },
      });
    }

    it('loses none of many patches that race, under either name of the resource', async () => {
      await serveUnconditional();
      const paths = [A, A.replace(GROUP, 'other.example.com')];
      const keys = [...'bcdefghijk'];
      await Promise.all(
        keys.map((key, index) => api.patch(paths[index % 2], { spec: { translations: { [key]: 'x' } } })),
      );
      expect(source.rows.get('east/a').spec.translations).to.have.keys(keys);
    });

    it("honours a deletion's precondition against a change made during admission", async () => {
      await serveUnconditional([{ name: 'Slow', validate: () => void source.add('a', { title: 'New' }) }]);
      const { resourceVersion } = (await api.get(A)).body.metadata;
      expect((await api.delete(A, { preconditions: { resourceVersion } })).code).to.equal(409);
      expect(source.writes()).to.deep.equal([]);
    });

    it('still writes an object that differs at every read', async () => {
      await serveUnconditional();
      let pages = 0;
      source.methods.get = () => ({ ...source.rows.get('east/a'), status: { pages: ++pages } });
      expect((await api.patch(A, { spec: { title: 'New' } })).body.spec.title).to.equal('New');
    });

    it('keeps the next write waiting for one whose client has given up', async () => {
      await serveUnconditional();
      const { update } = source.methods;
      let finish;
      const finished = new Promise((resolve) => (finish = resolve));
      source.methods.update = (...args) => finished.then(() => update(...args));
      const patch = (key, query = '') => api.patch(A + query, { spec: { translations: { [key]: 'x' } } });
      while (source.writes().length === 0) expect((await patch('b', '?timeout=50ms')).code).to.equal(504);
      source.methods.update = update;
      expect((await patch('c', '?timeout=50ms')).code).to.equal(504);
      finish();
      expect((await patch('d')).body.spec.translations).to.have.keys('b', 'd');
    });
  });

  it('applies with no conflicts where managedFields are not kept, and with them where they are', async () => {
    for (const [keepsMetadata, code] of [
      [undefined, 200],
      ['all', 409],
    ]) {
      await serve({ keepsMetadata });
      expect([(await apply('ann', 'b', {})).code, (await apply('bob', 'b', { title: 'New' })).code]).to.deep.equal([
        201,
        code,
      ]);
    }
  });

  it('warns of metadata that is dropped, and refuses what would silently not work', async () => {
    await serve({ keepsMetadata: ['labels'] });
    const { headers, body } = await api.patch(A, { metadata: { labels: { a: 'b' }, annotations: { c: 'd' } } });
    expect([headers.warning, body.metadata.labels, body.metadata.annotations]).to.deep.equal([
      '299 - "metadata.annotations cannot be set on this resource"',
      { a: 'b' },
      undefined,
    ]);
    expect(fieldsIn(await api.patch(A, { metadata: { finalizers: ['a.io/b'] } }))).to.deep.equal([
      'metadata.finalizers',
    ]);
    expect((await api.delete(A, { propagationPolicy: 'Orphan' })).code).to.equal(400);
  });

  it('honours finalizers where all metadata is kept', async () => {
    await serve({ keepsMetadata: 'all' });
    await api.patch(A, { metadata: { finalizers: ['a.io/b'] } });
    expect((await api.delete(A)).body.metadata).to.have.property('deletionTimestamp');
    await api.patch(A, { metadata: { finalizers: null } });
    expect(source.writes()).to.deep.equal(['update', 'update', 'delete']);
  });

  it("deletes a collection across the source's pages", async () => {
    await serve({ keepsMetadata: ['labels'] });
    for (const name of 'bcdefgh') source.add(name, {}, { labels: { old: 'yes' } });
    expect(namesIn(await api.delete(`${SHELVES}?labelSelector=old`))).to.deep.equal([...'bcdefgh']);
    expect([...source.rows.keys()]).to.deep.equal(['east/a']);
  });

  it('counts its objects for a quota', async () => {
    const counts = [];
    const validate = ({ checkAtCommit, kind }) => checkAtCommit(({ count }) => counts.push(count(kind, 'east')));
    await serve({}, [{ name: 'Counter', validate }]);
    for (const name of 'bc') await api.post(SHELVES, shelf(name));
    expect(counts).to.deep.equal([1, 2]);
  });

  it('counts creates that race one after the other', async () => {
    const counts = [];
    const validate = ({ checkAtCommit, kind }) => checkAtCommit(({ count }) => counts.push(count(kind, 'east')));
    await serve({}, [{ name: 'Counter', validate }]);
    await Promise.all([...'bcdefg'].map((name) => api.post(SHELVES, shelf(name))));
    expect(counts).to.deep.equal([1, 2, 3, 4, 5, 6]);
  });

  it("passes on the source's own refusals", async () => {
    await serve();
    source.methods.delete = (_old, { refuse }) => Promise.reject(refuse('it is on loan'));
    source.methods.create = (_object, { invalid }) =>
      Promise.reject(invalid(fieldError.forbidden('spec.title', 'taken')));
    expect(failureIn(await api.delete(A))).to.equal(`403 Forbidden: shelves.${GROUP} "a" is forbidden: it is on loan`);
    expect(fieldsIn(await api.post(SHELVES, shelf('b')))).to.deep.equal(['spec.title']);
  });

  it('has only the verbs that the source allows', async () => {
    await serve({ create: undefined, delete: undefined });
    expect((await api.get(V1)).body.resources[0].verbs).to.deep.equal(['get', 'list', 'patch', 'update']);
    const replies = [
      api.post(SHELVES, shelf('b')),
      apply('ann', 'b', {}),
      api.delete(A),
      api.delete(SHELVES),
      api.get(`${SHELVES}?watch=1`),
    ];
    expect((await Promise.all(replies)).map(({ code }) => code)).to.deep.equal([405, 405, 405, 405, 405]);
  });
});
