import { expect } from 'chai';
import { equals, listView, Meter, recordView, untypedView } from '../../src/cel/index.js';
import { compile, evaluate, itEvaluates } from './evaluate.js';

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

  it('lets a schema rename fields, type scalars and make a list a set', () => {
    const sameSet = (a, b, meter) =>
      a.size === b.size && a.toArray().every((x) => b.toArray().some((y) => equals(x, y, meter)));
    const views = {
      namespace: untypedView,
      ratio: Number,
      tags: (json) => listView(json, untypedView, { equals: sameSet }),
    };
    const self = recordView(
      { namespace: 'shop', ratio: 1, tags: ['a', 'b'] },
      {
        viewOf: (key) => views[key],
        keyOf: (name) => name.replace(/^__(.*)__$/, '$1'),
        nameOf: (key) => (key === 'namespace' ? '__namespace__' : key),
      },
    );
    const source = `self.__namespace__ == "shop" && self.exists(k, k == "__namespace__")
      && self.ratio / 2.0 == 0.5 && self.tags == ["b", "a"]`;
    expect(compile(source)({ self }, new Meter())).to.equal(true);
  });
});
