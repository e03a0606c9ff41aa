import { expect } from 'chai';
import { splitFieldSelector } from '../../../src/apiserver/registry/field-selection.js';
import { VersionCodec } from '../../../src/machinery/codec/version-codec.js';
import { parseFieldSelector } from '../../../src/machinery/selectors/field-selector.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { BETA_SHELVES, failureIn, namesIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

describe('a field selector on a field that is not marked @selectable', () => {
  const start = useApiServers();
  async function stocked() {
    const server = await start();
    const due = '2031-01-01T00:00:00Z';
    await server.post(SHELVES, shelf('a', { curator: 'ann', capacity: 7, location: { room: 'hall', floor: 0 } }));
    await server.post(SHELVES, shelf('b', { loans: { bob: { due } } }, { annotations: { 'example.com/by': 'bob' } }));
    await server.post(SHELVES, shelf('c', { curator: 'cy' }));
    await server.patch(`${SHELVES}/c/status`, { status: { phase: 'Ready' } });
    return server;
  }

  for (const [selector, names] of Object.entries({
    'spec.curator=ann': 'a',
    'spec.curator!=ann': 'b c',
    'spec.curator=': 'b',
    'spec.capacity=50': 'b c',
    'spec.capacity=50,spec.curator!=': 'c',
    'spec.location.floor=0': 'a',
    'spec.loans.bob.renewals=0': 'b',
    'status.phase=Ready': 'c',
    'metadata.generation=1': 'a b c',
    'metadata.annotations.example.com/by=bob': 'b',
  })) {
    it(`lists "${names}" for ${selector}`, async () => {
      expect(namesIn(await (await stocked()).get(`${SHELVES}?fieldSelector=${selector}`)).join(' ')).to.equal(names);
    });
  }

  it('is told apart from those on the key and on @selectable fields', () => {
    const codec = new VersionCodec(
      kinds.Shelf,
      kinds.Shelf.versions.find(({ name }) => name === 'v1'),
    );
    const selector = parseFieldSelector('spec.curator=ann,spec.title=Poems,metadata.name=a');
    const { onKey, onSelectable } = splitFieldSelector(codec, selector);
    expect([onKey, onSelectable].map((terms) => terms.map(({ key }) => key))).to.deep.equal([
      ['metadata.name'],
      ['spec.title'],
    ]);
  });

  it("goes by the names of the request's version", async () => {
    const server = await stocked();
    expect(namesIn(await server.get(`${BETA_SHELVES}?fieldSelector=spec.keeper=ann`))).to.deep.equal(['a']);
    expect(failureIn(await server.get(`${BETA_SHELVES}?fieldSelector=spec.curator=ann`))).to.equal(
      '400 BadRequest: field label not supported: spec.curator',
    );
  });

  it('shows a watch the objects that enter and leave the selection', async () => {
    const server = await stocked();
    const { take } = await server.watch(`${SHELVES}?fieldSelector=spec.capacity=7`);
    await server.patch(`${SHELVES}/b`, { spec: { capacity: 7 } });
    await server.patch(`${SHELVES}/a`, { spec: { capacity: 8 } });
    const events = (await take(3)).map(({ type, object }) => `${type} ${object.metadata.name}`);
    expect(events).to.deep.equal(['ADDED a', 'ADDED b', 'DELETED a']);
  });

  it('narrows a deletecollection, which deletes nothing for a field that the schema lacks', async () => {
    const server = await stocked();
    expect((await server.delete(`${SHELVES}?fieldSelector=spec.colour!=red`)).code).to.equal(400);
    expect(namesIn(await server.delete(`${SHELVES}?fieldSelector=spec.capacity=50`))).to.deep.equal(['b', 'c']);
    expect(namesIn(await server.get(SHELVES))).to.deep.equal(['a']);
  });
});
