import { expect } from 'chai';
import { SHELVES } from '../../../fixtures/library-objects.js';
import { useApiServers } from '../../../support/api-server.js';
import { shelfSource } from './shelf-source.js';

const summary = (events) =>
  events.map(({ type, object }) => `${type} ${object.metadata.name ?? object.code ?? ''}`.trim());

describe('a polled watch', () => {
  const start = useApiServers();
  let source, api;
  beforeEach(async () => {
    source = shelfSource({ pollIntervalMs: 5 });
    for (const name of 'abcd') source.add(name);
    api = await start({ api: source.api });
  });

  it('starts with the objects, and then tells of what other programs do', async () => {
    const { take } = await api.watch(`${SHELVES}?fieldSelector=spec.title=Poems`);
    expect(summary(await take(4))).to.deep.equal(['ADDED a', 'ADDED b', 'ADDED c', 'ADDED d']);
    source.add('a', { capacity: 9 });
    expect(summary(await take(1))).to.deep.equal(['MODIFIED a']);
    source.add('b', { title: 'Prose' });
    expect(summary(await take(1))).to.deep.equal(['DELETED b']);
    source.add('c', {}, { uid: 'a successor' });
    expect(summary(await take(2))).to.deep.equal(['DELETED c', 'ADDED c']);
  });

  it('misses nothing that happened between the pages of a list and the watch', async () => {
    const { continue: token, resourceVersion } = (await api.get(`${SHELVES}?limit=2`)).body.metadata;
    source.rows.delete('east/a');
    await api.get(`${SHELVES}?limit=9&continue=${token}`);
    source.add('e');
    const { take } = await api.watch(`${SHELVES}?resourceVersion=${resourceVersion}`);
    expect(summary(await take(2))).to.deep.equal(['DELETED a', 'ADDED e']);
  });

  it('resumes from its last bookmark', async () => {
    const events = await (await api.watch(`${SHELVES}?allowWatchBookmarks=true&timeoutSeconds=1`)).rest();
    source.add('e');
    const { take } = await api.watch(`${SHELVES}?resourceVersion=${events.at(-1).object.metadata.resourceVersion}`);
    expect(summary([events.at(-1), ...(await take(1))])).to.deep.equal(['BOOKMARK', 'ADDED e']);
    expect(events.at(-1).object.metadata.resourceVersion).to.match(/^x[\da-f]+$/);
  });

  it('answers 410 to a revision of an unfinished list, another selection or another server', async () => {
    const revisionOf = async (query) => (await api.get(`${SHELVES}?${query}`)).body.metadata.resourceVersion;
    const other = await start({ api: source.api });
    for (const [server, query] of [
      [api, 'limit=1'],
      [api, 'labelSelector=a'],
      [other, ''],
    ]) {
      const { rest } = await server.watch(`${SHELVES}?resourceVersion=${await revisionOf(query)}`);
      expect(summary(await rest())).to.deep.equal(['ERROR 410']);
    }
  });

  it("answers 410 to an object's resourceVersion, and to a decimal one, so that an informer lists again", async () => {
    for (const resourceVersion of [(await api.get(`${SHELVES}/a`)).body.metadata.resourceVersion, '123456']) {
      const { rest } = await api.watch(`${SHELVES}?resourceVersion=${resourceVersion}`);
      expect(summary(await rest())).to.deep.equal(['ERROR 410']);
    }
  });

  it('takes neither a gap in a list nor an outage for a deletion', async () => {
    const { take, rest } = await api.watch(SHELVES);
    await take(4);
    let polls = 0;
    source.methods.list = () => (++polls < 3 ? { items: [] } : Promise.reject(new Error('down')));
    expect(summary(await rest())).to.deep.equal(['ERROR 503']);
  });
});
