import { expect } from 'chai';
import { eventually, plane } from '../support/index.js';
import { gone, HOLD, ownedBy } from '../support/owners.js';
import { mergePatch } from '../support/restaurant.js';

const GROUPS = ['workers.example.com', 'fleet.example.org'];

export function describeCohabitation(scene) {
  const poolsIn = (group) => `/apis/${group}/v1/namespaces/${scene.namespace}/workerpools`;
  const configMaps = () => `/api/v1/namespaces/${scene.namespace}/configmaps`;
  const create = (path, name, metadata = {}) =>
    plane.client.requestOk(path, { body: { metadata: { name, ...metadata } } });
  const metadataAt = async (path) => (await plane.client.requestOk(path)).metadata;

  it('holds a quota under both names of a kind, and shows its use under both', async () => {
    const [old, renamed] = GROUPS.map((group) => `count/workerpools.${group}`);
    const quotas = `/api/v1/namespaces/${scene.namespace}/resourcequotas`;
    const limit = (name, hard) => plane.client.requestOk(quotas, { body: { metadata: { name }, spec: { hard } } });
    const used = (name, expected) =>
      eventually(async () => expect((await plane.client.requestOk(`${quotas}/${name}`)).status.used).to.eql(expected));
    const refusal = async (group) =>
      (await plane.client.request(`${poolsIn(group)}?dryRun=All`, { body: { metadata: { name: 'c' } } })).body.message;

    await limit('old', { [old]: '2' });
    await used('old', { [old]: '0' });
    for (const name of ['a', 'b']) await create(poolsIn(GROUPS[1]), name);
    await used('old', { [old]: '2' });
    expect(await refusal(GROUPS[1])).to.include(`exceeded quota: old, requested: ${old}=1`);

    await plane.client.requestOk(`${poolsIn(GROUPS[0])}/a`, { method: 'DELETE' });
    await limit('renamed', { [renamed]: '1' });
    await Promise.all([used('old', { [old]: '1' }), used('renamed', { [renamed]: '1' })]);
    await eventually(async () => expect(await refusal(GROUPS[0])).to.include('exceeded quota: renamed'));
  });

  for (const [named, deleted] of [GROUPS, GROUPS.toReversed()]) {
    describe(`the garbage collector, when an owner in ${named} is deleted through ${deleted}`, () => {
      let owner, child, note;
      beforeEach(async () => {
        [owner, child, note] = [`${poolsIn(deleted)}/owner`, `${poolsIn(deleted)}/child`, `${configMaps()}/note`];
        const reference = await create(poolsIn(named), 'owner');
        await create(poolsIn(deleted), 'child', { ...ownedBy(reference), finalizers: HOLD });
        await create(configMaps(), 'note', ownedBy(reference));
        // The collector knows of these two once it has collected a later stray of each kind.
        for (const path of [poolsIn(named), configMaps()]) {
          await create(path, 'stray', ownedBy({ ...reference, metadata: { name: 'nobody', uid: 'no-such-uid' } }));
          await gone(`${path}/stray`);
        }
      });
      const remove = (propagationPolicy) =>
        plane.client.requestOk(owner, { method: 'DELETE', body: { propagationPolicy } });
      const terminating = (path) =>
        eventually(async () => expect(await metadataAt(path)).to.have.property('deletionTimestamp'));

      it('collects in the background', async () => {
        await remove('Background');
        await Promise.all([gone(note), terminating(child)]);
      });

      it('keeps the owner for a foreground deletion', async () => {
        await remove('Foreground');
        await Promise.all([gone(note), terminating(child)]);
        expect((await metadataAt(owner)).finalizers).to.deep.equal(['foregroundDeletion']);
        await mergePatch(child, { metadata: { finalizers: null } });
        await gone(owner);
      });

      it('orphans', async () => {
        await remove('Orphan');
        await gone(owner);
        for (const path of [child, note])
          expect(await metadataAt(path)).not.to.have.any.keys('ownerReferences', 'deletionTimestamp');
      });
    });
  }
}
