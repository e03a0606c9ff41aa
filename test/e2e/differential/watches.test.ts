import { expect } from 'chai';
import { describeCases, eventsSoFar, refused, summaries, watchFromNow, withMetadata } from './cases.js';

const STREAMING = 'resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true';

const badOptions = (query) =>
  refused(({ shelves }) => shelves.watch(query), '422 Invalid', 'ListOptions.meta.k8s.io "" is invalid', [
    'FieldValueForbidden resourceVersionMatch',
  ]);

/** For what the twin cannot do on an old etcd: this server's events, with `a` there before the watch and `b` after. */
const oursSends =
  (query, expected) =>
  async ({ session, shelves }) => {
    await session.ok(shelves.create('a'));
    const watch = await session.ours.watch(shelves.watch(query));
    try {
      const events = [];
      while (events.length < expected.length - 1) events.push(await watch.next());
      await session.ok(shelves.create('b'));
      events.push(await watch.next());
      expect(
        events.map(({ type, object: { metadata } }) => [type, metadata.name ?? metadata.annotations]),
      ).to.deep.equal(expected);
    } finally {
      watch.close();
    }
  };

// The ERROR event for a resourceVersion that is too old needs a compaction: see test/apiserver/registry/watch.test.ts.
describeCases('watches', {
  async 'starts with the existing objects at resourceVersion 0'(context) {
    const { session, shelves } = context;
    await session.ok(shelves.create('a'));
    const watch = await session.watch(shelves.watch('resourceVersion=0'));
    expect(watch).to.include({ code: 200, mediaType: 'application/json' });
    expect(summaries(await eventsSoFar(context, watch))).to.deep.equal(['ADDED a']);
  },
  'starts with the existing objects without a resourceVersion (this server only)': oursSends('', [
    ['ADDED', 'a'],
    ['ADDED', 'b'],
  ]),
  'ends the initial events with a bookmark (this server only)': oursSends(`sendInitialEvents=true&${STREAMING}`, [
    ['ADDED', 'a'],
    ['BOOKMARK', { 'k8s.io/initial-events-end': 'true' }],
    ['ADDED', 'b'],
  ]),
  async 'sends no initial events when asked not to'(context) {
    const { metadata } = await context.session.ok(context.shelves.create('a'));
    const watch = await context.session.watch(
      context.shelves.watch(
        `sendInitialEvents=false&resourceVersionMatch=NotOlderThan&resourceVersion=${metadata.resourceVersion}`,
      ),
    );
    expect(await eventsSoFar(context, watch)).to.deep.equal([]);
  },
  async "replays the changes after a resourceVersion, in the watch's version"({ session, shelves, betaShelves }) {
    const { metadata } = await session.ok(shelves.create('a'));
    await session.ok(shelves.mergePatch('a', { spec: { curator: 'Ann' } }));
    await session.ok(shelves.delete('a'));
    const events = await (
      await session.watch(betaShelves.watch(`resourceVersion=${metadata.resourceVersion}`))
    ).take(2);
    expect(events.map(({ type, object }) => [type, object.spec.keeper, object.metadata.resourceVersion])).to.deep.equal(
      [
        ['MODIFIED', 'Ann', 'rv-2-0'],
        ['DELETED', 'Ann', 'rv-5-0'],
      ],
    );
  },
  async 'is silent for a resourceVersion from the future, and ends cleanly at its time-out'({ session, shelves }) {
    const watch = await session.watch(shelves.watch('resourceVersion=9000000000000000&timeoutSeconds=1'));
    await session.ok(shelves.create('a'));
    expect([watch.code, await watch.next()]).to.deep.equal([200, undefined]);
  },
  ...Object.fromEntries(
    Object.entries({
      label: ['labelSelector=k', { metadata: { labels: { k: 'v' } } }, { metadata: { labels: null } }],
      field: ['fieldSelector=spec.title%3DU', { spec: { title: 'U' } }, { spec: { title: 'V' } }],
    }).map(([kind, [selector, enter, leave]]) => [
      `adds what enters a ${kind} selector, and deletes what leaves it with its previous content`,
      async (context) => {
        const { session, shelves } = context;
        const watch = await watchFromNow(context, selector);
        await session.ok(shelves.create('a'));
        const inside = await session.ok(shelves.mergePatch('a', enter));
        const { resourceVersion } = (await session.ok(shelves.mergePatch('a', leave))).metadata;
        expect(await watch.take(2)).to.deep.equal([
          { type: 'ADDED', object: inside },
          { type: 'DELETED', object: withMetadata(inside, { resourceVersion }) },
        ]);
      },
    ]),
  ),
  // Kubernetes never promises a bookmark.
  async 'sends a bookmark before its time-out, if asked (this server only)'({ session, shelves }) {
    const { resourceVersion } = (await session.ok(shelves.list())).metadata;
    const watch = await session.ours.watch(
      shelves.watch(`resourceVersion=${resourceVersion}&allowWatchBookmarks=true&timeoutSeconds=1`),
    );
    expect([(await watch.next()).type, await watch.next()]).to.deep.equal(['BOOKMARK', undefined]);
  },
  async 'takes watch=1 on an item for a plain get'({ session, shelves }) {
    const stored = await session.ok(shelves.create('a'));
    expect(await session.ok(shelves.get('a', 'watch=1'))).to.deep.equal(stored);
  },
  'refuses YAML': refused(
    ({ shelves }) => ({ ...shelves.watch('timeoutSeconds=1'), headers: { accept: 'application/yaml' } }),
    '406 NotAcceptable',
    'only the following media types are accepted',
  ),
  'refuses sendInitialEvents without NotOlderThan': badOptions('sendInitialEvents=true'),
  'refuses NotOlderThan without sendInitialEvents': badOptions('resourceVersionMatch=NotOlderThan'),
});
