import { expect } from 'chai';
import { defineResource, fieldError, loadCrds } from '../../../src/apiserver/index.js';
import { eventually } from '../../../src/testing/index.js';
import { kites, object, text, version } from '../../fixtures/crds/kites.js';
import { useApiServers } from '../../support/api-server.js';

const spec = object({ colour: text({ enum: ['red', 'blue', 'none'], default: 'red' }), by: text(), landedAt: text() });
const reelSpec = object({ free: { type: 'integer', minimum: 0 } });
const KITES = kites({ versions: [version('v1', { spec }), version('v2', { spec })] });
const REELS = kites({ names: { kind: 'Reel', plural: 'reels' }, versions: [version('v1', { spec: reelSpec })] });

describe('loadCrds', () => {
  const start = useApiServers();
  let crds;
  before(async () => (crds = await loadCrds(KITES, REELS)));

  async function serve(strategy) {
    const resources = crds.resources(defineResource(crds.kind('Kite'), strategy));
    const server = await start({ api: { name: 'kites', version: '1', resources } });
    const path = (plural, name = 'v1') => `/apis/sky.example.com/${name}/namespaces/a/${plural}`;
    return {
      create: (kind, name, content, inVersion = 'v1') =>
        server.request('POST', path(`${kind.toLowerCase()}s`, inVersion), {
          apiVersion: `sky.example.com/${inVersion}`,
          kind,
          metadata: { name },
          spec: content,
        }),
      get: (plural, name) => server.request('GET', `${path(plural)}/${name}`),
    };
  }

  it('picks a kind by its name, with or without its group, or by the name of its CRD', () => {
    for (const name of ['Reel', 'Reel.sky.example.com', 'reels.sky.example.com']) {
      expect(crds.kind(name).plural).to.equal('reels');
    }
  });

  it('says which kinds there are, when a name fits none or several', async () => {
    expect(() => crds.kind('Kyte')).to.throw('the kinds are Kite.sky.example.com, Reel.sky.example.com');
    const twice = await loadCrds(KITES, kites({ group: 'sea.example.com' }));
    expect(() => twice.kind('Kite')).to.throw('"Kite" could be Kite.sea.example.com or Kite.sky.example.com');
  });

  it("runs a strategy after the CRD's defaults, in any version, on objects that fit the schema", async () => {
    const { create } = await serve({
      prepare: (kite, { user }) => void (kite.spec.by = `${user.username}, in ${kite.spec.colour}`),
      validate: ({ spec: { colour } }) => (colour === 'red' ? [] : [fieldError.forbidden('spec', 'only red')]),
    });
    expect((await create('Kite', 'a', {}, 'v2')).body.spec).to.deep.equal({ colour: 'red', by: 'tester, in red' });
    const causesFor = async (colour) => (await create('Kite', 'b', { colour })).body.details.causes;
    expect(await causesFor('blue')).to.deep.equal([fieldError.forbidden('spec', 'only red')]);
    expect((await causesFor('green')).map(({ field }) => field)).to.deep.equal(['spec.colour']);
  });

  it("runs a transaction over another CRD's objects, which stays within that CRD's schema", async () => {
    const { create, get } = await serve({
      commit(tx, { before, after }) {
        if (before) return;
        const reel = tx.get(crds.kind('Reel'), 'main', after.metadata.namespace);
        tx.update(crds.kind('Reel'), { ...reel, spec: { free: reel.spec.free - 1 } });
      },
    });
    await create('Reel', 'main', { free: 1 });
    expect((await create('Kite', 'a', {})).code).to.equal(201);
    expect((await create('Kite', 'b', {})).body.message).to.contain('spec.free');
    expect((await get('reels', 'main')).body.spec).to.deep.equal({ free: 0 });
    expect((await get('kites', 'b')).code).to.equal(404);
  });

  it('lets objects expire', async () => {
    const { create, get } = await serve({ expiry: { from: (kite) => kite.spec.landedAt, afterSeconds: 60 } });
    await create('Kite', 'flying', {});
    expect((await create('Kite', 'landed', { landedAt: '2020-01-01T00:00:00Z' })).code).to.equal(201);
    await eventually(async () => expect((await get('kites', 'landed')).code).to.equal(404));
    expect((await get('kites', 'flying')).code).to.equal(200);
  });
});
