import { expect } from 'chai';
import { setImmediate } from 'node:timers/promises';
import { inParallel } from '../../../../src/apiserver/commands/crd/in-parallel.js';
import { copyOf, correction, firstDifference } from '../../../../src/apiserver/commands/crd/move-out/copy-of.js';
import { checkObjects } from '../../../../src/apiserver/commands/crd/move-out/fit.js';
import {
  hasParkedClaims,
  withClaimsParked,
  withClaimsReturned,
} from '../../../../src/apiserver/commands/crd/move-out/reference-managers.js';
import { repaired } from '../../../../src/apiserver/commands/crd/move-out/repair.js';

const SPARE = 'sky.example.com/zz-etcd';
const kite = (metadata, rest) => ({ apiVersion: SPARE, kind: 'Kite', metadata: { name: 'a', ...metadata }, ...rest });

describe('crd move-out', () => {
  it("parks each manager's claim on a reference where a later search finds it, and gives it back with the new UID", () => {
    const entry = (manager, ...uids) => {
      const claims = Object.fromEntries(uids.map((uid) => [`k:{"uid":"${uid}"}`, {}]));
      return { manager, fieldsV1: { 'f:metadata': { 'f:ownerReferences': { '.': {}, ...claims } } } };
    };
    const unrelated = { manager: 'editor', fieldsV1: { 'f:spec': {} } };
    const before = [entry('operator', 'old', 'other'), unrelated];
    const parked = withClaimsParked(before, new Map([['old', 'new']]));
    const returned = withClaimsReturned([...parked, entry('crd-move', 'new')]);
    expect([before, parked, returned].map(hasParkedClaims)).to.deep.equal([false, true, false]);
    expect(returned).to.deep.equal([entry('operator', 'new', 'other'), unrelated]);
  });

  describe("an object's copy", () => {
    it('has observed its own generation just where the original had', () => {
      const statusWith = (current, behind) => ({
        observedGeneration: current,
        parents: [{ conditions: [{ observedGeneration: behind }, { observedGeneration: current }, { type: 'Ready' }] }],
        members: [{ observedGeneration: 7 }],
      });
      const original = kite({ generation: 7 }, { status: statusWith(7, 5) });
      expect(copyOf(original, SPARE, 2).status).to.deep.equal(statusWith(2, 1));
    });

    it('is right whatever Kubernetes has assigned, and wrong by any other field', () => {
      const original = kite({ uid: 'old', generation: 7, labels: { a: 'b' } }, { spec: { count: 1 } });
      const assigned = { uid: 'new', generation: 1, resourceVersion: '5', labels: { a: 'b' } };
      expect(firstDifference(original, kite(assigned, { spec: { count: 1 } }))).to.equal(undefined);
      expect(firstDifference(original, kite(assigned, { spec: {} }))).to.equal('spec.count');
      const stamped = kite({ ...assigned, labels: { a: 'b', by: 'hook' } }, { spec: { count: 1 } });
      expect(firstDifference(original, stamped)).to.equal('metadata.labels.by');
    });

    for (const [what, count, observedGeneration] of [
      ['metadata', 1, 3],
      ['the spec', 2, 4],
    ]) {
      it(`is corrected for the generation that a change to ${what} leads to`, () => {
        const original = kite({ generation: 9, labels: {} }, { spec: { count }, status: { observedGeneration: 9 } });
        const copy = kite({ generation: 3 }, { spec: { count: 1 }, status: { observedGeneration: 3 } });
        expect(correction(original, copy).status).to.deep.equal({ observedGeneration });
      });
    }
  });

  it('repairs references in place, merges one that a controller has added, and leaves others', () => {
    const references = [{ uid: 'old', controller: true }, { uid: 'other' }, { uid: 'new' }, { uid: 'pin.example.com' }];
    expect(repaired('example.com', references, new Map([['old', 'new']]))).to.deep.equal([
      { uid: 'new', controller: true },
      { uid: 'other' },
    ]);
  });

  it('names a damaged object, and goes by the request size that it is given', async () => {
    const heads = [
      { key: 'example.com/kites/default/torn', bytes: 10, damage: 'its checksum does not match' },
      { key: 'example.com/kites/default/large', bytes: 2_000_000, damage: '' },
    ];
    const findings = await checkObjects({ flags: { etcdRequestSize: 16_000_000 }, originals: {} }, heads, 0);
    expect(findings.map(({ summary }) => summary)).to.deep.equal([
      'kites default/torn is damaged: its checksum does not match',
    ]);
  });

  it('starts no more writes after a failure, and waits for those in flight', async () => {
    const done = [];
    const failure = await inParallel(Array(300).keys(), async (item) => {
      if (item === 140) throw new Error('refused');
      await setImmediate();
      done.push(item);
    }).catch((error) => error);
    expect(failure.message).to.equal('refused');
    expect(done).to.deep.equal([...Array(140).keys()]);
  });
});
