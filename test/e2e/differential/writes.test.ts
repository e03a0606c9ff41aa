import { expect } from 'chai';
import { describeCases, eventsSoFar, watchFromNow, withMetadata } from './cases.js';

const LONG_AGO = '2020-01-01T00:00:00Z';

describeCases('writes', {
  async 'sets the system fields on create, and drops what a client may not set'({ session, shelves }) {
    const sent = shelves.object('a', undefined, {
      uid: 'x',
      creationTimestamp: LONG_AGO,
      generation: 7,
      deletionTimestamp: LONG_AGO,
      selfLink: '/x',
      labels: {},
      finalizers: [],
    });
    const { code, body } = await session.send(shelves.post({ ...sent, status: { phase: 'Ready' } }));
    const { managedFields: _managedFields, ...metadata } = body.metadata;
    expect([code, body.status]).to.deep.equal([201, undefined]);
    expect(metadata).to.deep.equal({
      name: 'a',
      namespace: session.namespace,
      uid: 'uid-1-0',
      resourceVersion: 'rv-1-0',
      generation: 1,
      creationTimestamp: 'time-0',
    });
  },
  async 'fills in defaults at every depth, and for null'({ session, shelves }) {
    const sent = {
      title: 'T',
      capacity: null,
      curator: null,
      books: [{ isbn: '1' }],
      loans: { ann: { due: LONG_AGO } },
    };
    expect((await session.ok(shelves.create('a', sent))).spec).to.deep.equal({
      title: 'T',
      access: 'Public',
      capacity: 50,
      books: [{ isbn: '1', copies: 1 }],
      loans: { ann: { due: LONG_AGO, renewals: 0 } },
    });
  },
  async 'keeps free-form data, recursive types and empty collections as they were sent'({ session, shelves }) {
    const sent = {
      title: 'T',
      extra: { a: [1, null, { b: null }] },
      index: { heading: 'A', sections: [{ heading: 'B' }] },
      tags: [],
      translations: {},
    };
    expect((await session.ok(shelves.create('a', sent))).spec).to.deep.include(sent);
  },
  async 'shows an object in each version'({ session, shelves, betaShelves, pizzas, alphaPizzas }) {
    await session.ok(betaShelves.create('a', { title: 'T', keeper: 'Ann' }));
    expect((await session.ok(shelves.get('a'))).spec.curator).to.equal('Ann');
    await session.ok(alphaPizzas.create('a', { toppings: ['tomato', 'salami', 'tomato'] }));
    expect((await session.ok(pizzas.get('a'))).spec.toppings).to.deep.equal([
      { name: 'tomato', quantity: 2 },
      { name: 'salami', quantity: 1 },
    ]);
  },
  async 'generates a name from at most 58 characters of the prefix'({ session, shelves }) {
    const { metadata } = await session.ok(shelves.create(undefined, undefined, { generateName: 'p'.repeat(70) }));
    expect(session.ours.valueOf(metadata.name)).to.match(/^p{58}[bcdfghjklmnpqrstvwxz2456789]{5}$/);
    await session.ok(shelves.get(metadata.name));
  },
  async 'ignores a sent generation and creationTimestamp, and keeps an omitted uid'({ session, shelves }) {
    const stored = await session.ok(shelves.create('a'));
    const sent = withMetadata(stored, {
      generation: 9,
      creationTimestamp: LONG_AGO,
      uid: undefined,
      labels: { a: 'b' },
    });
    expect((await session.ok(shelves.put('a', sent))).metadata).to.include({
      generation: 1,
      creationTimestamp: 'time-0',
      uid: stored.metadata.uid,
    });
  },
  async 'raises the generation for the spec and for deletion only'({ session, shelves }) {
    const generations = [];
    for (const request of [
      shelves.create('a', undefined, { finalizers: ['x.io/f'] }),
      shelves.mergePatch('a', { metadata: { labels: { a: 'b' }, annotations: { a: 'b' } } }),
      shelves.mergePatch('a/status', { status: { phase: 'Ready' } }),
      shelves.mergePatch('a', { spec: { title: 'U' } }),
      shelves.delete('a'),
    ])
      generations.push((await session.ok(request)).metadata.generation);
    expect(generations).to.deep.equal([1, 1, 1, 2, 3]);
  },
  async 'gives a write that changes nothing no revision and no event'(context) {
    const { session, shelves, betaShelves } = context;
    const stored = await session.ok(shelves.create('a'));
    const watch = await watchFromNow(context);
    for (const request of [
      shelves.put('a', stored),
      shelves.mergePatch('a', {}),
      shelves.jsonPatch('a', []),
      betaShelves.mergePatch('a', { spec: { title: 'Poems' } }),
    ]) {
      expect((await session.ok(request)).metadata.resourceVersion).to.equal(stored.metadata.resourceVersion);
    }
    expect(await eventsSoFar(context, watch)).to.deep.equal([]);
  },
  async 'answers a dry run as usual, and stores nothing'({ session, shelves }) {
    const dry = await session.send(shelves.post(shelves.object('a'), 'dryRun=All'));
    expect([dry.code, dry.body.metadata.resourceVersion]).to.deep.equal([201, undefined]);
    const stored = await session.ok(shelves.create('a'));
    const { metadata } = await session.ok(shelves.mergePatch('a', { spec: { title: 'U' } }, 'dryRun=All'));
    expect(metadata).to.include({ generation: 2, resourceVersion: stored.metadata.resourceVersion });
    expect((await session.send(shelves.mergePatch('a', { spec: { title: '' } }, 'dryRun=All'))).code).to.equal(422);
    expect((await session.send(shelves.post(shelves.object('a'), 'dryRun=All'))).code).to.equal(409);
    await session.ok(shelves.delete('a', { dryRun: ['All'] }));
    expect(await session.ok(shelves.get('a'))).to.deep.equal(stored);
  },
  async 'writes the status through its subresource, and the spec through the object'({ session, shelves }) {
    const stored = await session.ok(shelves.create('a'));
    const change = { spec: { title: 'U' }, status: { phase: 'Ready' } };
    const viaStatus = await session.ok(shelves.put('a/status', { ...stored, ...change }));
    expect([viaStatus.spec.title, viaStatus.status]).to.deep.equal(['Poems', { phase: 'Ready' }]);
    const viaMain = await session.ok(shelves.mergePatch('a', { ...change, status: { phase: 'Sorting' } }));
    expect([viaMain.spec.title, viaMain.status]).to.deep.equal(['U', { phase: 'Ready' }]);
  },
  async 'ignores labels that are written through the status'({ session, shelves }) {
    await session.ok(shelves.create('a'));
    const patch = { metadata: { labels: { a: 'b' } }, status: { phase: 'Ready' } };
    expect((await session.ok(shelves.mergePatch('a/status', patch))).metadata).not.to.have.property('labels');
  },
  async 'accepts metadata at its limits, the label constructor, and null for an empty label'({ session, shelves }) {
    const labels = { constructor: 'v'.repeat(63), 'x.io/a_b.c-d': null };
    const { metadata } = await session.ok(
      shelves.create('n'.repeat(253), undefined, { labels, annotations: { a: 'v'.repeat(262_143) } }),
    );
    expect(metadata.labels).to.deep.equal({ ...labels, 'x.io/a_b.c-d': '' });
  },
  async 'warns of a finalizer without a domain'({ session, shelves }) {
    const { code, warnings } = await session.send(shelves.create('a', undefined, { finalizers: ['plain'] }));
    expect(code).to.equal(201);
    expect(warnings.join()).to.include('metadata.finalizers: \\"plain\\": prefer a domain-qualified finalizer name');
  },
  async 'drops a repeated owner, with a warning'({ session, shelves }) {
    const owner = { apiVersion: 'v1', kind: 'Unknown', name: 'x', uid: 'x' };
    const { body, warnings } = await session.send(shelves.create('a', undefined, { ownerReferences: [owner, owner] }));
    expect(body.metadata.ownerReferences).to.deep.equal([owner]);
    expect(warnings.join()).to.include('duplicate UID(s) observed: x');
  },
  async 'warns of a deprecated version on every verb, and on a failure'({ session, betaShelves }) {
    const warning = '299 - "library.example.com/v1beta1 Shelf is deprecated; use library.example.com/v1 Shelf"';
    for (const request of [
      betaShelves.create('a'),
      betaShelves.list(),
      betaShelves.delete('a'),
      betaShelves.get('a'),
    ]) {
      expect((await session.send(request)).warnings).to.deep.equal([warning]);
    }
    expect((await session.watch(betaShelves.watch('resourceVersion=0'))).warning).to.equal(warning);
  },
});
