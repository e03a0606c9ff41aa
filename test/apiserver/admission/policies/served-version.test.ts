import { expect } from 'chai';
import { followServedVersion } from '../../../../src/apiserver/admission/policies/mutating/served-version.js';
import { mutatingAdmissionPolicy } from '../../../../src/apiserver/admission/policies/plugin.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { kind, write } from '../cel/write.js';
import { API, policyLists, ruleCluster, servingMutatingPolicies, useAdmission } from './rule-cluster.js';

const STAMP = {
  mutations: [
    {
      patchType: 'JSONPatch',
      jsonPatch: { expression: '[JSONPatch{op: "add", path: "/metadata/labels", value: {"a": "b"}}]' },
    },
  ],
};

describe('the version of MutatingAdmissionPolicy that the cluster serves', () => {
  const open = useAdmission();
  const start = (answers) => open([mutatingAdmissionPolicy], [kind], answers);
  const mutate = ({ admission }) => admission.plugins[0].mutate({ ...write(), maxObjectBytes: 1 << 20 });

  for (const version of ['v1', 'v1beta1', 'v1alpha1']) {
    it(`may be ${version}`, async () => {
      const cluster = start(policyLists('mutating', { stamp: STAMP }, version));
      await cluster.untilSynced();
      expect((await mutate(cluster)).metadata.labels).to.deep.equal({ a: 'b' });
      expect(cluster.observed).to.deep.equal(['stamp no_error']);
    });
  }

  it('may be none, until the API is turned on', async () => {
    const cluster = start({});
    await cluster.untilSynced();
    expect(await mutate(cluster)).to.equal(undefined);
    expect(cluster.calls.filter((path) => path.includes('policies'))).to.deep.equal([]);

    Object.assign(cluster.answers, policyLists('mutating', { stamp: STAMP }));
    await eventually(async () => expect((await mutate(cluster))?.metadata.labels).to.deep.equal({ a: 'b' }));
  });

  it('must be known before the server is ready or admits a write', async () => {
    const cluster = start({ [`${API}/v1beta1`]: 503 });
    await eventually(() => expect(cluster.calls.filter((path) => path === `${API}/v1beta1`)).to.have.lengthOf.above(1));
    expect(cluster.admission.hasSynced()).to.equal(false);
    expect(() => mutate(cluster))
      .to.throw('has not read')
      .with.property('code', 503);
    Object.assign(cluster.answers, policyLists('mutating', {}, 'v1beta1'));
    await cluster.untilSynced();
  });

  it('refuses writes, and logs the cure, while RBAC hides the bindings', async () => {
    const cluster = start({ ...policyLists('mutating', {}), [`${API}/v1/mutatingadmissionpolicybindings`]: 403 });
    await eventually(() =>
      expect(cluster.loggedErrors[0].cure).to.include('--resource=mutatingadmissionpolicybindings.'),
    );
    expect(() => mutate(cluster)).to.throw('name the permission that it lacks');
  });

  it('is followed as the API is turned on, moves and is turned off', async () => {
    const { context, answers } = ruleCluster({});
    const [seen, stop] = [[], new AbortController()];
    const following = followServedVersion(context.cluster, {
      onVersion: (version) => seen.push(version),
      signal: stop.signal,
      intervalMs: 1,
    });
    try {
      const steps = [
        {},
        servingMutatingPolicies('v1beta1'),
        { ...servingMutatingPolicies('v1'), [`${API}/v1beta1`]: 404 },
        { [`${API}/v1`]: 404 },
      ];
      for (const [index, step] of steps.entries()) {
        Object.assign(answers, step);
        await eventually(() => expect(seen).to.have.length(index + 1));
      }
    } finally {
      stop.abort();
      await following;
    }
    expect(seen).to.deep.equal([undefined, 'v1beta1', 'v1', undefined]);
  });
});
