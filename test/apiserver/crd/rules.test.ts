import { expect } from 'chai';
import { loadCrds } from '../../../src/apiserver/index.js';
import { MemoryBackend } from '../../../src/apiserver/storage/backends/memory.js';
import { useApiServers } from '../../support/api-server.js';

const DIALS = '/apis/rules.example.com/v1/dials';

async function apiWith(rules) {
  const level = { type: 'integer', 'x-kubernetes-validations': rules };
  const part = { type: 'object', properties: { level, note: { type: 'string' } } };
  const schema = { openAPIV3Schema: { type: 'object', properties: { spec: part, status: part } } };
  const crds = await loadCrds({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'dials.rules.example.com' },
    spec: {
      group: 'rules.example.com',
      scope: 'Cluster',
      names: { kind: 'Dial', plural: 'dials' },
      versions: [{ name: 'v1', served: true, storage: true, schema, subresources: { status: {} } }],
    },
  });
  return { name: 'dials', version: '1', resources: crds.resources() };
}

const dial = (spec) => ({ apiVersion: 'rules.example.com/v1', kind: 'Dial', metadata: { name: 'a' }, spec });
const fieldsIn = ({ body }) => body.details.causes.map(({ field }) => field);

describe("a served CRD's rules", () => {
  const start = useApiServers();

  it('refuse a create and a write of the status, and wait until the types are right', async () => {
    const server = await start({ api: await apiWith([{ rule: 'self < 10' }]) });
    expect(fieldsIn(await server.post(DIALS, dial({ level: 11 })))).to.deep.equal(['spec.level']);
    expect(fieldsIn(await server.post(DIALS, dial({ level: 11, note: 1 })))).to.deep.equal(['spec.note', '<nil>']);
    const { body } = await server.post(DIALS, dial({ level: 9 }));
    expect(fieldsIn(await server.put(`${DIALS}/a/status`, { ...body, status: { level: 11 } }))).to.deep.equal([
      'status.level',
    ]);
  });

  it('only warn of a stored value that an update leaves as it was', async () => {
    const backend = Object.assign(new MemoryBackend(), { close: async () => {} });
    const earlier = await start({ api: await apiWith([]), backend });
    const { body } = await earlier.post(DIALS, dial({ level: 11 }));
    await earlier.close();

    const server = await start({ api: await apiWith([{ rule: 'self < 10', message: 'too high' }]), backend });
    expect(fieldsIn(await server.put(`${DIALS}/a`, { ...body, spec: { level: 12 } }))).to.deep.equal(['spec.level']);
    const { code, headers } = await server.put(`${DIALS}/a`, { ...body, spec: { level: 11, note: 'new' } });
    expect([code, String(headers.warning)]).to.deep.equal([
      200,
      '299 - "spec.level: Invalid value: \\"integer\\": too high"',
    ]);
  });
});
