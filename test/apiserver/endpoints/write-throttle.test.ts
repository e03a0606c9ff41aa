import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { WriteThrottle } from '../../../src/apiserver/endpoints/write-throttle.js';

describe('the write throttle', () => {
  it('starts eight in each turn, in the order they came', async () => {
    const throttle = new WriteThrottle();
    const started = [];
    const all = Array.from({ length: 20 }, async (_, index) => {
      await throttle.wait();
      started.push(index);
    });
    await all[7];
    expect(started).to.have.length(8);
    await all[15];
    expect(started).to.have.length(16);
    await Promise.all(all);
    expect(started).to.deep.equal([...all.keys()]);
  });

  it('never holds up writes that come one at a time', async () => {
    const throttle = new WriteThrottle();
    for (let count = 0; count < 20; count++) {
      expect(throttle.wait()).to.equal(undefined);
      await nextTurn();
    }
  });
});
