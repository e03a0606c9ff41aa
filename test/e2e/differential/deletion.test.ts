import { expect } from 'chai';
import { describeCases, eventsSoFar, namesIn, summaries, watchFromNow, withMetadata } from './cases.js';

const held = (shelves) => shelves.create('a', undefined, { finalizers: ['x.io/f'] });

// A dry run, since a garbage collector that another test has started would remove the finalizer at once.
const addsFinalizer =
  (options, finalizer) =>
  async ({ session, shelves }) => {
    await session.ok(shelves.create('a'));
    const { metadata } = await session.ok(shelves.delete('a', { ...options, dryRun: ['All'] }));
    expect(metadata).to.deep.include({ finalizers: [finalizer], deletionTimestamp: 'time-0' });
  };

describeCases('deletion', {
  async 'answers with a Status when nothing holds the object'({ session, shelves }) {
    const { uid } = (await session.ok(shelves.create('a'))).metadata;
    expect(await session.ok(shelves.delete('a'))).to.deep.include({
      status: 'Success',
      details: { name: 'a', group: 'library.example.com', kind: 'shelves', uid },
    });
  },
  async 'marks an object that has finalizers once, with no grace period'(context) {
    const { session, shelves } = context;
    await session.ok(held(shelves));
    const watch = await watchFromNow(context);
    const { code, body } = await session.send(shelves.delete('a', { gracePeriodSeconds: 30 }));
    expect(code).to.equal(200);
    expect(body.metadata).to.include({ deletionTimestamp: 'time-0', deletionGracePeriodSeconds: 0 });
    await session.nextEra();
    expect(await session.ok(shelves.delete('a'))).to.deep.equal(body);
    expect(summaries(await eventsSoFar(context, watch))).to.deep.equal(['MODIFIED a']);
  },
  async 'answers 202 with orphanDependents false'({ session, shelves }) {
    await session.ok(held(shelves));
    expect((await session.send(shelves.delete('a', { orphanDependents: false }))).code).to.equal(202);
  },
  'adds foregroundDeletion for Foreground': addsFinalizer({ propagationPolicy: 'Foreground' }, 'foregroundDeletion'),
  'adds orphan for Orphan': addsFinalizer({ propagationPolicy: 'Orphan' }, 'orphan'),
  'adds orphan for orphanDependents': addsFinalizer({ orphanDependents: true }, 'orphan'),
  async 'lets the spec change during deletion, and keeps the deletionTimestamp'({ session, shelves }) {
    await session.ok(held(shelves));
    const marked = await session.ok(shelves.delete('a'));
    const { spec, metadata } = await session.ok(
      shelves.put('a', { ...withMetadata(marked, { deletionTimestamp: undefined }), spec: { title: 'U' } }),
    );
    expect([spec.title, metadata.deletionTimestamp]).to.deep.equal(['U', 'time-0']);
  },
  async 'sends only DELETED, with the last stored state, when the last finalizer goes'(context) {
    const { session, shelves } = context;
    await session.ok(held(shelves));
    const marked = await session.ok(shelves.delete('a'));
    const watch = await watchFromNow(context);
    const { metadata } = await session.ok(shelves.mergePatch('a', { metadata: { finalizers: null } }));
    expect(metadata.resourceVersion).to.equal(marked.metadata.resourceVersion);
    expect(await eventsSoFar(context, watch)).to.deep.equal([
      { type: 'DELETED', object: withMetadata(marked, { resourceVersion: 'rv-6-0' }) },
    ]);
  },
  async 'reads the options from the query only when there is no body'({ session, shelves }) {
    await session.ok(shelves.create('a'));
    await session.ok(shelves.delete('a', undefined, 'dryRun=All'));
    await session.ok(shelves.delete('a', { propagationPolicy: 'Background' }, 'dryRun=All'));
    expect((await session.send(shelves.get('a'))).code).to.equal(404);
  },
  async 'deletes what a selector picks from a collection, and lists it'({ session, shelves }) {
    await session.ok(shelves.create('a', undefined, { labels: { go: 'yes' } }));
    await session.ok(shelves.create('b', undefined, { labels: { go: 'yes' }, finalizers: ['x.io/f'] }));
    await session.ok(shelves.create('c'));
    const deleted = await session.ok(shelves.delete('', undefined, 'labelSelector=go'));
    expect([deleted.kind, namesIn(deleted)]).to.deep.equal(['ShelfList', ['a', 'b']]);
    expect(namesIn(await session.ok(shelves.list()))).to.deep.equal(['b', 'c']);
  },
});
