import { expect } from 'chai';
import { ClusterClient, isAlreadyExists, isConflict, isNotFound } from '../../src/client/index.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { clientset } from '../fixtures/apis/generated/client.js';
import { useApiServers } from '../support/api-server.js';
import { loopback } from '../support/certificates.js';
import { rejection } from './fake-cluster.js';

const draft = (name, spec = {}) => ({ metadata: { name, labels: { name } }, spec: { title: name, ...spec } });
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

describe('the generated client', () => {
  const start = useApiServers();
  let cluster, api, shelves;
  beforeEach(async () => {
    const server = new URL(`https://127.0.0.1:${(await start()).port}`);
    cluster = await ClusterClient.open({ server, readCredentials: async () => ({ ca: loopback.cert }) });
    api = clientset(cluster).v1;
    shelves = api.shelves.in('n');
  });
  afterEach(() => cluster.close());

  it('creates, reads, updates and deletes, and tells the refusals apart', async () => {
    const created = await shelves.create(draft('a'));
    expect(await shelves.get('a')).to.deep.equal(created);
    expect(await rejection(shelves.create(draft('a')))).to.satisfy(isAlreadyExists);
    expect((await shelves.update({ ...created, spec: { title: 'b' } })).spec.title).to.equal('b');
    expect(await rejection(shelves.update(created))).to.satisfy(isConflict);
    await shelves.delete('a', { dryRun: true });
    await shelves.delete('a');
    expect(await rejection(shelves.get('a'))).to.satisfy(isNotFound);
  });

  it('sends each sort of patch, to the object or to its status', async () => {
    await shelves.apply(draft('a', { tags: ['x'] }), { fieldManager: 'me' });
    const tagsAfter = async (...patch) => (await shelves.patch('a', ...patch)).spec.tags;
    expect(await tagsAfter({ spec: { tags: ['y'] } }, { strategic: true })).to.have.members(['x', 'y']);
    expect(await tagsAfter({ spec: { tags: ['z'] } })).to.deep.equal(['z']);
    expect(await tagsAfter([{ op: 'add', path: '/spec/tags/-', value: 'w' }])).to.deep.equal(['z', 'w']);
    expect((await shelves.patchStatus('a', { status: { phase: 'Ready' } })).status).to.deep.equal({ phase: 'Ready' });
  });

  it('lists in pages, by selector, and across namespaces', async () => {
    for (const name of ['a', 'b', 'c']) await shelves.create(draft(name));
    await api.shelves.in('other').create(draft('d'));
    expect(namesOf((await shelves.list({ limit: 1 })).items)).to.deep.equal(['a', 'b', 'c']);
    await shelves.deleteCollection({ labelSelector: 'name in (a,d)' });
    expect(namesOf((await api.shelves.list()).items)).to.deep.equal(['b', 'c', 'd']);
  });

  it('watches from a revision', async () => {
    const { resourceVersion } = (await api.authors.create({ metadata: { name: 'ann' }, spec: {} })).metadata;
    await api.authors.delete('ann');
    const watch = api.authors.watch({ resourceVersion });
    expect((await watch.next()).value).to.nested.include({ type: 'DELETED', 'object.metadata.name': 'ann' });
    await watch.return();
  });

  it("keeps an informer's index in step, also one that is added late", async () => {
    await shelves.create(draft('a', { tags: ['x', 'y'] }));
    const informer = api.shelves.informer({ onError: () => undefined });
    try {
      await informer.whenSynced();
      const tagged = informer.addIndex(({ spec }) => spec.tags ?? []);
      const index = () => ['x', 'y'].map((tag) => namesOf(tagged.get(tag)));
      expect(index()).to.deep.equal([['a'], ['a']]);
      await shelves.create(draft('b', { tags: ['x'] }));
      await shelves.patch('a', { spec: { tags: ['y'] } });
      await eventually(() => expect(index()).to.deep.equal([['b'], ['a']]));
      await shelves.delete('b');
      await eventually(() => expect(index()).to.deep.equal([[], ['a']]));
    } finally {
      informer.close();
    }
  });

  for (const name of ['', '.', '..', 'a/b']) {
    it(`does not let the name "${name}" address something else`, async () => {
      expect((await rejection(shelves.delete(name))).message).to.match(/resource name.*may not/);
    });
  }
});
