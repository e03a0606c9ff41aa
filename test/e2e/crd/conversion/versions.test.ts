import { expect } from 'chai';
import fc from 'fast-check';
import { ALIKE } from '../../../fixtures/boats.js';
import { useControlPlane } from '../../support/index.js';
import { AS_TABLE, comparable, usePair } from './pair.js';

const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const SEEDS = Number(process.env.DIFFERENTIAL_RUNS ?? 2);
const WRITES = 25;

const oneOf = (...values) => fc.constantFrom(...values);
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const word = oneOf('x', 'y');
const sailor = some({ name: oneOf('al', 'bo'), rank: word }, ['name']);
const write = fc.record({
  verb: oneOf('apply', 'apply', 'apply', 'merge', 'replace', 'status', 'scale'),
  version: oneOf('v1', 'v2'),
  manager: oneOf('ann', 'bob', 'cy'),
  force: oneOf(true, true, false),
  spec: some({
    colour: word,
    oars: oneOf(2, 4),
    sail: word,
    motto: word,
    flags: some({ a: word, b: word }, ['a']),
    crew: fc.uniqueArray(sailor, { selector: ({ name }) => name, minLength: 1, maxLength: 2 }),
  }),
});

function agreesInRandomHistories(pair, specIn) {
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    it(`keeps the same objects and managers through random writes, from seed ${seed}`, async function () {
      this.timeout(120_000);
      const name = `seed-${seed}`;
      await pair.ok(pair.v1.apply(name, { spec: { oars: 2 } }, 'fieldManager=ann'));
      for (const [index, step] of fc.sample(write, { seed, numRuns: WRITES, unbiased: true }).entries()) {
        const { verb, version, manager, force } = step;
        const [to, spec] = [pair[version], specIn(version, step.spec)];
        const request = {
          apply: to.apply(name, { spec }, `fieldManager=${manager}&force=${force}`),
          merge: to.merge(name, { spec }, manager),
          replace: to.replace(name, { spec }, manager),
          status: to.merge(`${name}/status`, { status: { port: step.spec.sail ?? 'z' } }, manager),
          // Always a change. For one that is none, kube-apiserver rewrites the entries of the field's managers.
          scale: to.merge(`${name}/scale`, { spec: { replicas: 10 + index } }, manager),
        }[verb];
        const why = `step ${index}, ${JSON.stringify(step)}`;
        await pair.same(request, why);
        await pair.same(pair[version === 'v1' ? 'v2' : 'v1'].get(`/${name}`), `after ${why}`);
      }
    });
  }
}

/** Whether the write gave the object a new resourceVersion, on each server. */
const rewrites = (pair, to, name) =>
  pair.onBoth(async (client) => {
    const before = await to.get(`/${name}`)(client);
    const after = await to.merge(name, {})(client);
    return after.body.metadata.resourceVersion !== before.body.metadata.resourceVersion;
  });

describe('a CRD with several versions, beside kube-apiserver,', () => {
  useControlPlane();

  describe('by the strategy None, with the same fields,', () => {
    const pair = usePair({ versions: ALIKE });
    agreesInRandomHistories(pair, (_version, spec) => spec);

    it("shows the stored version's defaults, and adds none of the version that is read", async () => {
      await pair.ok(pair.v1.create('plain', { spec: {} }));
      expect((await pair.ok(pair.v2.get('/plain'))).spec).to.deep.equal({ sail: 'main' });
      const written = await pair.ok(pair.v2.merge('plain/status', { status: { port: 'Leith' } }));
      expect([written.spec, written.metadata.generation]).to.deep.equal([{ sail: 'main' }, 1]);
    });
  });

  describe('by the strategy None, with other fields,', () => {
    const pair = usePair();
    const spec = { colour: 'red', one: '1', two: '2', alpha: 'a' };

    it('keeps only what both the written and the stored version know', async () => {
      expect((await pair.ok(pair.v2.create('both', { spec }))).spec).to.deep.equal({ colour: 'red' });
      expect((await pair.ok(pair.v1.get('/both'))).spec).to.deep.equal({ colour: 'red', sail: 'main' });
    });

    it('has subresources, and so a status that a create drops, only in the versions that declare them', async () => {
      const status = { port: 'Leith' };
      expect((await pair.ok(pair.v1.create('own', { status }))).status).to.equal(undefined);
      expect((await pair.ok(pair.v2.create('part', { status }))).status).to.deep.equal(status);
      for (const rest of ['/own/status', '/own/scale'])
        expect((await pair.same(pair.v2.get(rest))).status).to.equal(404);
      await pair.ok(pair.v1.get('/own/status'));
    });

    it('answers 404 in a version that is not served, and leaves it out of discovery', async () => {
      expect(await pair.onBoth(async (client) => (await pair.v1alpha1.get('')(client)).status)).to.deep.equal({
        ours: 404,
        theirs: 404,
      });
      const { versions } = await pair.ok((client) => client.request(`/apis/${pair.group}`));
      expect(versions.map(({ version }) => version)).to.deep.equal(['v2', 'v1']);
    });

    it("tracks an update with a field that another manager's version lacks, which kube-apiserver cannot", async () => {
      const managers = await pair.onBoth(async (client) => {
        await pair.v2.apply('shared', { spec: { colour: 'red' } }, 'fieldManager=ann')(client);
        const { body } = await pair.v1.merge('shared', { spec: { one: '1' } }, 'bob')(client);
        return body.metadata.managedFields?.map(({ manager }) => manager) ?? [];
      });
      expect(managers.ours).to.deep.equal(['ann', 'bob']);
      expect(managers.theirs).not.to.include('bob');
    });

    it('selects by the fields that a version lists, and by no others', async () => {
      await pair.ok(pair.v1.create('green', { spec: { colour: 'green' } }));
      const { items } = await pair.ok(pair.v2.get('?fieldSelector=spec.colour=green'));
      expect(items.map(({ metadata }) => metadata.name)).to.deep.equal(['green']);
      expect((await pair.same(pair.v2.get('?fieldSelector=spec.oars=2'))).status).to.equal(400);
    });

    it('reads an old object straight from its own version, until a write that changes nothing rewrites it', async () => {
      await pair.ok(pair.v1.create('old', { spec }));
      await pair.define({ storage: 'v1alpha1' });
      expect((await pair.ok(pair.v1.get('/old'))).spec).to.deep.equal({ colour: 'red', one: '1', sail: 'main' });
      expect(await rewrites(pair, pair.v1, 'old')).to.deep.equal({ ours: true, theirs: true });
      expect((await pair.ok(pair.v1.get('/old'))).spec).to.deep.equal({ colour: 'red' });
    });
  });

  describe('by a webhook,', () => {
    const pair = usePair({ hasWebhook: true });
    agreesInRandomHistories(pair, (version, { colour, oars, motto, ...rest }) =>
      version === 'v1'
        ? { ...rest, colour, oars }
        : { ...rest, motto, hull: colour || oars ? { colour, oars } : undefined },
    );

    it('converts lists, Tables, metadata, scales, dry runs and what a delete gives back', async () => {
      const { ok, v1, v2 } = pair;
      const metadata = { labels: { test: 'views' }, finalizers: ['example.com/hold'] };
      const spec = { hull: { colour: 'teal', oars: 8 }, motto: 'row' };
      await ok(v2.create('tried', { spec }, 'fieldManager=maker&dryRun=All'));
      await ok(v2.create('teal', { metadata, spec }));
      expect((await ok(v1.get('/teal'))).metadata.annotations).to.deep.equal({ 'boats/motto': 'row' });
      expect((await ok(v2.get('?fieldSelector=spec.hull.colour=teal'))).items).to.have.length(1);
      expect((await ok(v2.get('/teal/scale'))).spec.replicas).to.equal(8);
      expect((await ok(v2.get('?labelSelector=test=views', AS_TABLE))).rows[0].cells).to.deep.equal(['teal', 'teal']);
      const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
      expect((await ok(v2.get('?labelSelector=test=views', { accept }))).items[0].metadata.annotations).to.equal(
        undefined,
      );
      expect((await ok(v2.remove('/teal'))).spec).to.deep.include(spec);
      expect((await ok(v2.remove('?labelSelector=test=views'))).items[0].spec).to.deep.include(spec);
      await ok(v2.merge('teal', { metadata: { finalizers: null } }));
      expect((await pair.same(v2.get('/teal'))).status).to.equal(404);
    });

    it('tells a watcher when an object enters and leaves a selector on its own version', async () => {
      const { ours, theirs } = await pair.onBoth(async (client) => {
        const watch = await client.stream(pair.v2.path('?watch=true&fieldSelector=spec.hull.colour=pink'));
        await pair.v1.create('pink', { spec: { colour: 'pink' } })(client);
        const events = [await watch.next()];
        for (const spec of [{ oars: 2 }, { colour: 'grey' }]) {
          await pair.v1.merge('pink', { spec })(client);
          events.push(await watch.next());
        }
        watch.close();
        return comparable(events);
      });
      expect(ours).to.deep.equal(theirs);
      expect(ours.map(({ type }) => type)).to.deep.equal(['ADDED', 'MODIFIED', 'DELETED']);
    });

    it('finds and rewrites old objects after the storage version changes, with managers of a version that is not served', async () => {
      const { ok, v1, v2, v1alpha1 } = pair;
      await pair.define({ served: ['v1', 'v2', 'v1alpha1'] });
      await ok(v1alpha1.apply('old', { spec: { colour: 'gold', oars: 2 } }, 'fieldManager=elder'));
      await pair.define({ storage: 'v2' });
      expect((await ok(v2.get('?fieldSelector=spec.hull.colour=gold'))).items).to.have.length(1);
      expect(await rewrites(pair, v1, 'old')).to.deep.equal({ ours: true, theirs: true });
      expect(await rewrites(pair, v1, 'old')).to.deep.equal({ ours: false, theirs: false });
      expect((await ok(v1.get('?fieldSelector=spec.colour=gold'))).items).to.have.length(1);
      const claim = v2.apply('old', { spec: { hull: { colour: 'lead' } } }, 'fieldManager=heir');
      expect((await pair.same(claim)).status).to.equal(409);
    });
  });
});
