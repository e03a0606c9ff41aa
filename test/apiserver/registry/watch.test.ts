import { mock } from 'node:test';
import { expect } from 'chai';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { BETA_SHELVES, shelf, SHELVES, shelvesIn, V1 } from '../../fixtures/library-objects.js';
import { PROTOCOLS, useApiServers } from '../../support/api-server.js';

const STREAMING = 'sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true';
const told = (events) => events.map(({ type, object }) => `${type} ${object.metadata.name}`);

for (const protocol of PROTOCOLS) {
  describe(`watch over ${protocol}`, () => {
    const start = useApiServers();
    let server, revision;
    beforeEach(async () => {
      server = await start({ protocol });
      revision = (await server.post(SHELVES, shelf('a'))).body.metadata.resourceVersion;
    });

    for (const [path, expected] of [
      [SHELVES, ['ADDED a', 'MODIFIED a', 'ADDED c']],
      [`${SHELVES}?resourceVersion=0`, ['ADDED a', 'MODIFIED a', 'ADDED c']],
      [`${SHELVES}?resourceVersion=REVISION`, ['MODIFIED a', 'ADDED c']],
      [`${SHELVES}?sendInitialEvents=false&resourceVersionMatch=NotOlderThan`, ['MODIFIED a', 'ADDED c']],
      [`${SHELVES}?fieldSelector=metadata.name=c`, ['ADDED c']],
      [`${V1}/watch/namespaces/east/shelves/c`, ['ADDED c']],
      [`${V1}/shelves`, ['ADDED a', 'MODIFIED a', 'ADDED b', 'ADDED c']],
    ]) {
      it(`sends ${expected.join(', ')} for ${path}`, async () => {
        const watch = await server.watch(path.replace('REVISION', revision));
        await server.patch(`${SHELVES}/a`, { spec: { capacity: 2 } });
        await server.post(shelvesIn('west'), shelf('b'));
        await server.post(SHELVES, shelf('c'));
        expect(told(await watch.take(expected.length))).to.deep.equal(expected);
      });
    }

    it('closes a streaming list with its bookmark, in the version asked for, and goes on', async () => {
      const watch = await server.watch(`${BETA_SHELVES}?${STREAMING}`);
      await server.delete(`${SHELVES}/a`);
      const [added, bookmark, deleted] = await watch.take(3);
      expect(told([added, deleted])).to.deep.equal(['ADDED a', 'DELETED a']);
      expect(deleted.object.apiVersion).to.equal('library.example.com/v1beta1');
      expect(bookmark).to.deep.equal({
        type: 'BOOKMARK',
        object: {
          kind: 'Shelf',
          apiVersion: 'library.example.com/v1beta1',
          metadata: { resourceVersion: revision, annotations: { 'k8s.io/initial-events-end': 'true' } },
        },
      });
    });

    it('sends ADDED on entering a selector, and DELETED with the old labels on leaving it', async () => {
      const watch = await server.watch(`${SHELVES}?labelSelector=lit=yes`);
      for (const lit of ['yes', 'no']) await server.patch(`${SHELVES}/a`, { metadata: { labels: { lit } } });
      const seen = (await watch.take(2)).map(({ type, object: { metadata } }) => [
        type,
        metadata.labels.lit,
        metadata.resourceVersion - revision,
      ]);
      expect(seen).to.deep.equal([
        ['ADDED', 'yes', 1],
        ['DELETED', 'yes', 2],
      ]);
    });

    it('ends cleanly at its time-out', async () => {
      expect(told(await (await server.watch(`${SHELVES}?timeoutSeconds=1`)).rest())).to.deep.equal(['ADDED a']);
    });

    it('sends a bookmark each minute, at the revision that other objects have reached', async () => {
      const timers = mock.method(globalThis, 'setTimeout');
      try {
        const watch = await server.watch(`${SHELVES}?resourceVersion=${revision}&allowWatchBookmarks=true`);
        const { resourceVersion } = (await server.post(shelvesIn('west'), shelf('b'))).body.metadata;
        // The watch's period is the first minute to be asked for. The time limit of the write is the second.
        const [endPeriod] = timers.mock.calls.find(({ arguments: [, ms] }) => ms === 60_000).arguments;
        endPeriod();
        const [{ type, object }] = await watch.take(1);
        expect([type, object.metadata]).to.deep.equal(['BOOKMARK', { resourceVersion }]);
        await server.delete(`${SHELVES}/a`);
        expect(told(await watch.take(1))).to.deep.equal(['DELETED a']);
      } finally {
        timers.mock.restore();
      }
    });

    it('ends with a bookmark when the server stops', async () => {
      const watch = await server.watch(`${SHELVES}?resourceVersion=${revision}&allowWatchBookmarks=true`);
      server.watches.close();
      expect((await watch.rest()).map(({ type, object }) => [type, object.metadata])).to.deep.equal([
        ['BOOKMARK', { resourceVersion: revision }],
      ]);
    });

    for (const [ending, query, end] of [
      ['times out', '?timeoutSeconds=1', (watch) => watch.rest()],
      ['loses its client', '', (watch) => watch.hangUp()],
      ['expires', '', () => server.store.startEpoch()],
    ]) {
      it(`closes its watcher in the store when it ${ending}`, async () => {
        const { store } = server;
        const openWatcher = store.watch.bind(store);
        const closes = [];
        store.watch = (range, after) => {
          const watcher = openWatcher(range, after);
          if (range.prefix?.endsWith('/east/')) closes.push(mock.method(watcher, 'close').mock);
          return watcher;
        };
        const closeCounts = () => closes.map((close) => close.callCount());
        const watch = await server.watch(SHELVES + query);
        await eventually(() => expect(closes).to.have.length(1));
        await end(watch);
        await eventually(() => expect(closeCounts()).to.deep.equal([1]));
      });
    }

    it('answers 200 and one ERROR event with 410 for a resourceVersion that is gone', async () => {
      const forgetful = await start({ protocol, limits: { windowBytes: 1, historyMs: 0 } });
      const first = forgetful.store.revision;
      for (const name of ['a', 'b', 'c']) await forgetful.post(SHELVES, shelf(name));
      const watch = await forgetful.watch(`${SHELVES}?resourceVersion=${first}`);
      const events = (await watch.rest()).map(({ type, object }) => `${type} ${object.code} ${object.reason}`);
      expect([watch.code, events]).to.deep.equal([200, ['ERROR 410 Expired']]);
    });
  });
}
