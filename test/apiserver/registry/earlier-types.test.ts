import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { MemoryBackend } from '../../../src/apiserver/storage/backends/memory.js';
import { hubTypes, useScratchApis } from '../../codegen/scratch-api.js';
import { useApiServers } from '../../support/api-server.js';

const LAMPS = '/apis/home.example.com/v1/namespaces/default/lamps';
const MERGE = { 'content-type': 'application/merge-patch+json' };
const TABLE = { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io' };
const NEW_FIELDS = { room: 'den', shade: { color: 'red' }, bulbs: ['a'] };

describe('an object that was stored before some fields were required', () => {
  const { generate } = useScratchApis();
  const start = useApiServers();
  let [earlier, later] = [];
  before(async () => {
    const lampWith = async (fields) => {
      const text = `export interface Lamp extends HubObject { spec: { watts: number; ${fields} } }`;
      return (await generate({ 'v1/types.ts': hubTypes(text) })).kinds.Lamp;
    };
    earlier = await lampWith('');
    later = await lampWith('room: string; shade: { color: string }; bulbs: string[]');
  });

  async function upgraded(strategy = {}) {
    const backend = new MemoryBackend();
    const apiOf = (resource) => ({ name: 'lamps', version: '1', resources: [resource] });
    const first = await start({ backend, api: apiOf(defineResource(earlier)) });
    await first.post(LAMPS, { metadata: { name: 'old', finalizers: ['example.com/f'] }, spec: { watts: 1 } });
    const server = await start({ backend, api: apiOf(defineResource(later, strategy)) });
    await server.post(LAMPS, { metadata: { name: 'new' }, spec: { watts: 1, ...NEW_FIELDS } });
    return { ...server, change: (patch) => server.request('PATCH', `${LAMPS}/old`, patch, MERGE) };
  }

  it('has an empty cell in a column that reads one, and the cause is logged', async () => {
    const column = (name, cell) => ({ name, type: 'string', description: '', cell });
    const columns = [column('Color', ({ spec }) => spec.shade.color), column('Watts', ({ spec }) => spec.watts)];
    const server = await upgraded({ columns });
    const { rows } = (await server.get(LAMPS, TABLE)).body;
    expect(rows.map(({ cells }) => cells.slice(0, 3))).to.deep.equal([
      ['new', 'red', '1'],
      ['old', null, '1'],
    ]);
    expect(server.loggedErrors.map(({ column, name }) => [column, name])).to.deep.equal([['Color', 'old']]);
  });

  it('can be labelled, written back and deleted, and gains no made-up value', async () => {
    const server = await upgraded();
    const { body: labelled } = await server.change({ metadata: { labels: { a: 'b' } } });
    expect([labelled.spec, labelled.metadata?.generation], labelled.message).to.deep.equal([{ watts: 1 }, 1]);
    expect((await server.request('PUT', `${LAMPS}/old`, labelled)).body).to.deep.equal(labelled);
    expect((await server.request('DELETE', `${LAMPS}/old`)).body.spec).to.deep.equal({ watts: 1 });
    await server.change({ metadata: { finalizers: null } });
    expect((await server.get(`${LAMPS}/old`)).code).to.equal(404);
  });

  it('must be completed when its spec changes', async () => {
    const server = await upgraded();
    const { causes } = (await server.change({ spec: { watts: 2 } })).body.details;
    expect(causes.map(({ field }) => field)).to.have.members(['spec.room', 'spec.shade', 'spec.bulbs']);
    expect((await server.change({ spec: NEW_FIELDS })).body.spec).to.deep.equal({ watts: 1, ...NEW_FIELDS });
  });

  it('is named, with what it lacks, when a strategy fails on it', async () => {
    const server = await upgraded({ prepare: ({ spec }) => void spec.shade.color });
    expect((await server.change({ metadata: { labels: { a: 'b' } } })).body.message).to.include(
      `the server's code fails on Lamp "old", which was stored without spec.room, spec.shade, spec.bulbs`,
    );
    expect((await server.change({ spec: NEW_FIELDS })).code).to.equal(200);
  });
});
