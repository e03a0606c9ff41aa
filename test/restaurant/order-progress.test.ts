import { expect } from 'chai';
import { progressOf } from '../../src/restaurant/controllers/order-progress.js';

const at = (seconds) => new Date(Date.UTC(2030, 0, 1, 0, 0, seconds));
const order = (status, metadata = {}) => ({
  metadata: { generation: 1, ...metadata },
  spec: { pizza: 'p', count: 1 },
  status,
});
const DELETED = { generation: 2, deletionTimestamp: '2030-01-01T00:00:30Z' };

describe("an order's progress", () => {
  const baking = progressOf(order({ phase: 'Pending' }), 10_000, at(0)).status;

  it('counts the bake time from the stored start, whoever asks', () => {
    expect(progressOf(order(baking), 10_000, at(4))).to.deep.equal({ status: baking, readyInMs: 6000 });
    const { phase, conditions } = progressOf(order(baking), 10_000, at(10)).status;
    expect([phase, ...conditions.map((each) => each.lastTransitionTime)]).to.deep.equal([
      'Ready',
      '2030-01-01T00:00:00Z',
      '2030-01-01T00:00:10Z',
    ]);
  });

  it('passes through Baking even with no bake time', () => {
    expect(progressOf(order({ phase: 'Pending' }), 0, at(0)).status.phase).to.equal('Baking');
  });

  it('never starts a deleted order, and lets one that is baking go on', () => {
    const { status } = progressOf(order({ phase: 'Pending' }, DELETED), 10_000, at(0));
    expect(status).to.nested.include({ phase: 'Pending', observedGeneration: 2, 'conditions[1].reason': 'Cancelled' });
    expect(progressOf(order(baking, DELETED), 10_000, at(4)).readyInMs).to.equal(6000);
  });
});
