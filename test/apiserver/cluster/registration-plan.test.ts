import { expect } from 'chai';
import { differences, safeBeside } from '../../../src/apiserver/cluster/registration/plan.js';

const [V1, V2, OTHER] = ['v1.a.example.com', 'v2.a.example.com', 'v1.b.example.com'];

const CASES = {
  'registers a group that nothing serves': [{ served: [V1, V2] }, { create: [V1, V2] }],
  'leaves a group in etcd, with the versions that its CRD lacks': [
    { served: [V1, V2, OTHER], elsewhere: [V1], ofCrds: [V1] },
    { create: [OTHER] },
  ],
  'leaves a CRD that kube-apiserver has yet to register': [{ served: [V1, V2], ofCrds: [V1] }, {}],
  "leaves another server's group": [{ served: [V1, V2], elsewhere: [V1] }, {}],
  'adds a version to a group that has moved in': [{ served: [V1, V2], here: [V1], ofCrds: [V1] }, { create: [V2] }],
  'does not take back a version that is moving out': [{ served: [V1, V2], here: [V2], ofCrds: [V1, V2] }, {}],
  'removes a version that is no longer served': [{ served: [V2], here: [V1, V2], ofCrds: [V2] }, { remove: [V1] }],
  'does not hand such a version to an empty etcd': [{ served: [V2], here: [V1, V2], ofCrds: [V1, V2] }, {}],
  "leaves an APIService that is not a server's own": [{ served: [V2], here: [V2, OTHER], labelled: [V2] }, {}],
  "as an old pod, does not undo a new one's work": [{ served: [V1], wanted: [V2], here: [V2] }, {}],
  'as an old pod, keeps what it serves until a new one has started': [{ served: [V1], wanted: [V2], here: [V1] }, {}],
};

describe('a server that registers itself', () => {
  for (const [behaviour, [{ ofCrds = [], ...given }, expected]] of Object.entries(CASES)) {
    it(behaviour, () => {
      const state = { wanted: given.served, here: [], elsewhere: [], labelled: given.here ?? [], ...given };
      expect(safeBeside(ofCrds, differences(state), state)).to.deep.equal({ create: [], remove: [], ...expected });
    });
  }
});
