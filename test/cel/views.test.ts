import { expect } from 'chai';
import { evaluate, itEvaluates } from './evaluate.js';

describe('views of JSON in CEL', () => {
  itEvaluates(
    [
      'type(self.whole) == int && type(self.half) == double && type(self.huge) == double',
      'self.size() == 5 && !has(self.absent) && self.nested == {"constructor": [null]}',
      'self.nothing == null && !("toString" in self)',
    ],
    { whole: 2, half: 0.5, huge: 1e19, absent: undefined, nothing: null, nested: { constructor: [null] } },
  );

  it('reads only what the expression names', () => {
    const self = Object.defineProperty({ a: [1] }, 'b', { enumerable: true, get: () => expect.fail('b was read') });
    expect(evaluate('self.a[0]', self)).to.equal(1n);
  });
});
