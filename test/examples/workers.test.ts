import { expect } from 'chai';
import { defineAdmissionPlugin } from '../../src/apiserver/index.js';
import { kinds } from '../../src/examples/workers/apis/generated/index.js';
import { workerPools } from '../../src/examples/workers/workers.js';
import { useApiServers } from '../support/api-server.js';

const [OLD, NEW] = ['workers.example.com', 'fleet.example.org'];
const poolsIn = (group) => `/apis/${group}/v1/namespaces/n/workerpools`;
const APPLY = { 'content-type': 'application/apply-patch+yaml' };

const noThirteen = defineAdmissionPlugin(kinds.WorkerPool, {
  name: 'NoThirteen',
  validate(request) {
    if (request.object?.spec.workers === 13) throw request.refuse('unlucky');
  },
});

describe('a kind in two groups', () => {
  const start = useApiServers();
  const serve = (resources = workerPools, more = {}) =>
    start({ api: { name: 'workers', version: '1.0.0', resources, admission: [noThirteen] }, ...more });
  const apply = (api, group, manager, workers) =>
    api.patch(
      `${poolsIn(group)}/a?fieldManager=${manager}`,
      { apiVersion: `${group}/v1`, kind: 'WorkerPool', metadata: { name: 'a' }, spec: { workers } },
      APPLY,
    );

  it('is one object, with one history, under either name', async () => {
    const api = await serve();
    const { take } = await api.watch(poolsIn(OLD));
    const { body } = await api.post(poolsIn(NEW), { metadata: { name: 'a' } });
    expect(body.apiVersion).to.equal(`${NEW}/v1`);
    expect(await take(1)).to.deep.equal([{ type: 'ADDED', object: { ...body, apiVersion: `${OLD}/v1` } }]);
    expect((await api.post(poolsIn(OLD), { metadata: { name: 'a' } })).code).to.equal(409);
    expect((await api.get(poolsIn(NEW))).body.items).to.deep.equal([body]);
  });

  it("keeps managers and the API's own admission across both", async () => {
    const api = await serve();
    await apply(api, OLD, 'ann', 2);
    expect((await apply(api, NEW, 'bob', 3)).body.message).to.contain('conflict with "ann": .spec.workers');
    expect((await apply(api, NEW, 'ann', 13)).body.message).to.equal(`workerpools.${NEW} "a" is forbidden: unlucky`);
  });

  it('is stored as before when only the new group is served', async () => {
    const api = await serve(workerPools.slice(1));
    await apply(api, NEW, 'ann', 2);
    expect(
      JSON.parse((await api.store.read(`${OLD}/workerpools/n/a`, new AbortController().signal)).bytes).apiVersion,
    ).to.equal(`${OLD}/v1`);
    expect((await api.get(poolsIn(OLD))).code).to.equal(404);
  });

  it("passes a write to its Scale through the kind's own bounds and admission", async () => {
    const api = await serve();
    await apply(api, OLD, 'ann', 2);
    const codeFor = async (replicas) => (await api.patch(`${poolsIn(NEW)}/a/scale`, { spec: { replicas } })).code;
    expect([await codeFor(101), await codeFor(13), await codeFor(100)]).to.deep.equal([422, 403, 200]);
  });
});
