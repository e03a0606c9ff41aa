import { expect } from 'chai';
import fc from 'fast-check';
import { specIn, useGardens, VERSIONS } from './gardens.js';

const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const SEEDS = Number(process.env.DIFFERENTIAL_RUNS ?? 6);
const WRITES = 40;

// Values come from small pools, so that managers keep meeting on the same fields.
const oneOf = (...values) => fc.constantFrom(...values);
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });
const word = oneOf('x', 'x', 'y');
const mapOf = (value) =>
  fc
    .uniqueArray(fc.tuple(oneOf('a', 'b', 'c'), value), { selector: ([key]) => key, maxLength: 2 })
    .map(Object.fromEntries);
const row = some(
  { crop: oneOf('kale', 'leek'), depth: oneOf(1, 2), stakes: mapOf(word), pests: fc.subarray(['slug', 'aphid']) },
  ['crop'],
);
const plot = some({ soil: word, rows: fc.uniqueArray(row, { selector: ({ crop }) => crop, maxLength: 2 }) });

const FIELDS = {
  beds: mapOf(mapOf(word)),
  plots: mapOf(plot),
  // The twin takes a struct with only an empty list in it for absent. A case below shows that.
  common: plot.filter(({ rows }) => rows?.length !== 0),
  gardeners: oneOf(2, 3, 4),
  shed: mapOf(mapOf(word)),
  notes: mapOf(fc.oneof(word, mapOf(fc.oneof(word, mapOf(word))))),
};

/** A history keeps to two fields and, since kube-apiserver visits any more in a random order, to two versions. */
function historyOf(seed) {
  const names = Object.keys(FIELDS);
  const chosen = [names[seed % names.length], names[Math.floor(seed / names.length + 3) % names.length]];
  const write = fc.record({
    verb: oneOf('apply', 'apply', 'apply', 'apply', 'patch', 'replace'),
    version: oneOf(...VERSIONS.filter((_, index) => index !== Math.floor(seed / 2) % VERSIONS.length)),
    manager: oneOf('ann', 'bob', 'cy'),
    force: oneOf(true, true, true, false),
    fields: some(Object.fromEntries(chosen.map((name) => [name, FIELDS[name]]))),
  });
  return fc.sample(write, { seed, numRuns: WRITES, unbiased: true });
}

describe('the managers of nested fields, in several versions,', () => {
  const open = useGardens();
  const apply = (to, manager, fields, more = '') =>
    to.apply('g', to.object('g', { title: 'T', ...fields }), `fieldManager=${manager}${more}`);

  it("keep an updater's entry in a map that an applier in another version created", async () => {
    const { session, v1, v2 } = await open();
    await session.ok(apply(v1, 'one', { beds: { a: {} } }));
    await session.ok(v2.mergePatch('g', { spec: { beds: { a: { c: 'x' } } } }, 'fieldManager=ctl'));
    await session.ok(apply(v2, 'two', { beds: { a: { d: 'x' } } }));
    expect((await session.ok(apply(v2, 'two', {}))).spec.beds).to.deep.equal({ a: { c: 'x' } });
  });

  it('conflict over a null that is applied in another version', async () => {
    const { session, v1, v2 } = await open();
    await session.ok(apply(v1, 'one', { common: { soil: 'x' } }));
    expect((await session.send(apply(v2, 'two', { common: { soil: null } }))).code).to.equal(409);
  });

  it('give a renamed field its default again when it is no longer applied', async () => {
    const { session, v1, v2 } = await open();
    await session.ok(apply(v1, 'one', {}));
    await session.ok(apply(v2, 'two', { gardeners: 7 }));
    expect((await session.ok(apply(v2, 'two', {}))).spec.gardeners).to.equal(2);
  });

  describe('unlike on the twin,', () => {
    const bothSend = (session, request) => Promise.all([session.ours.send(request), session.twin.send(request)]);

    it('keep a struct that is applied and holds only an empty list', async () => {
      const { session, v2 } = await open();
      await session.ok(apply(v2, 'one', { common: { soil: 'x', rows: [] } }));
      const replies = await bothSend(session, apply(v2, 'one', { common: {} }));
      expect(replies.map(({ body }) => body.spec.common)).to.deep.equal([{ rows: [] }, undefined]);
    });

    it("keep a map's entry that has an owner when its last member goes", async () => {
      const { session, v1, v2 } = await open();
      await session.ok(apply(v1, 'one', { beds: { a: {} } }));
      await session.ok(apply(v2, 'two', { beds: { a: { d: 'x' } } }));
      const [ours, twin] = await bothSend(session, apply(v2, 'two', {}));
      expect([ours.body.spec.beds, twin.code]).to.deep.equal([{ a: {} }, 422]);
    });
  });

  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    it(`have the same history as on the twin, with seed ${seed}`, async () => {
      const { session, ...versions } = await open();
      await session.ok(versions.v2.create('g', { title: 'T' }));
      let succeeded = 0;
      for (const { verb, version, manager, force, fields } of historyOf(seed)) {
        const [to, spec, query] = [versions[version], specIn(version, fields), `fieldManager=${manager}`];
        let request = apply(to, manager, spec, `&force=${force}`);
        if (verb === 'patch') {
          request = to.mergePatch('g', { spec }, query);
        } else if (verb === 'replace') {
          const live = await session.ok(to.get('g'));
          const { resourceVersion } = live.metadata;
          request = to.put('g', to.object('g', { ...live.spec, ...spec }, { resourceVersion }), query);
        }
        if (await session.leavesNull(request)) continue;
        if ((await session.send(request)).code === 200) succeeded++;
      }
      expect(succeeded).to.be.above(WRITES / 3);
    });
  }
});
