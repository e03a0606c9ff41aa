import { expect } from 'chai';
import { labelSharer } from '../../../../src/apiserver/registry/stored/store-codec.js';

describe('shared labels', () => {
  it('are one record, which a change to the first object does not reach', () => {
    const shared = labelSharer();
    const labels = { app: 'menu' };
    const first = shared(labels);
    labels.app = 'other';
    expect(shared({ app: 'menu' }))
      .to.equal(first)
      .and.deep.equal({ app: 'menu' });
    expect(shared(labels)).to.deep.equal({ app: 'other' });
  });

  it('are whole even when too large to keep', () => {
    const labels = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`key-${index}`, 'v'.repeat(63)]));
    expect(labelSharer()(labels)).to.deep.equal(labels);
  });
});
