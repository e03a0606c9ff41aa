import { expect } from 'chai';
import { chooseNode } from '../../src/scheduler/choose-node.js';
import { Placements } from '../../src/scheduler/placements.js';
import { asking, CASES, nodeOf, pendingOf, placedOf } from './cases.js';

function choose({ nodes, placed = [], pod }, policy = {}) {
  const placements = new Placements();
  for (const each of placed.map(placedOf))
    placements.set({ ...each, metadata: { ...each.metadata, uid: each.metadata.name } }, ['a']);
  const choice = chooseNode(
    pendingOf(pod),
    Object.entries(nodes).map(([name, node]) => nodeOf(name, node)),
    {
      placements,
      labelsOfNode: (name) => nodes[name].labels,
      labelsOfNamespace: (name) => ({ 'kubernetes.io/metadata.name': name }),
    },
    policy,
  );
  return choice.node ?? choice.why;
}

describe("a scheduler's choice of a node", () => {
  for (const [name, { gets, why, ...given }] of Object.entries(CASES)) {
    it(name, () =>
      expect(choose(given)).to.equal(gets ?? `0/${Object.keys(given.nodes).length} nodes are available: ${why}.`),
    );
  }

  it('says so when there is no node', () => {
    expect(choose({ nodes: {}, pod: asking({}) })).to.equal('no nodes available to schedule pods');
  });

  for (const [what, spec] of Object.entries({
    'persistentVolumeClaim volumes': { volumes: [{ name: 'a', persistentVolumeClaim: { claimName: 'a' } }] },
    resourceClaims: { resourceClaims: [{ name: 'a' }] },
    'topologySpreadConstraints with DoNotSchedule': {
      topologySpreadConstraints: [{ whenUnsatisfiable: 'DoNotSchedule' }],
    },
  })) {
    it(`leaves a pod with ${what} pending, and says why`, () => {
      expect(choose({ nodes: { a: {} }, pod: asking({}, spec) })).to.equal(
        `0/1 nodes are available: this scheduler does not support ${what}.`,
      );
    });
  }

  it('asks the policy only about the nodes that fit, and refuses a score that is no number', () => {
    const given = {
      nodes: { a: {}, b: {}, c: { allocatable: { cpu: '0' } } },
      placed: [{ spec: asking({ cpu: '1' }) }],
      pod: asking({ cpu: '1' }),
    };
    expect(choose(given, { score: (_, { usage }) => usage('cpu') })).to.equal('a');
    expect(choose(given, { filter: (_, { pods }) => `node(s) had ${pods.length} pods` })).to.equal(
      '0/3 nodes are available: 1 Insufficient cpu, 1 node(s) had 0 pods, 1 node(s) had 1 pods.',
    );
    expect(() => choose(given, { score: () => NaN })).to.throw('the score of the node a is not a number');
  });
});
