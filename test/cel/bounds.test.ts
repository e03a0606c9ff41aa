import { expect } from 'chai';
import { CostLimitError, Meter, UnsupportedError } from '../../src/cel/index.js';
import { evaluate } from './evaluate.js';

const nest = (depth, wrap, core) => Array.from({ length: depth }).reduce(wrap, core);
const numbers = (length) => Array.from({ length }, (_, index) => index);

/** Each reading of its clock takes this long. */
function meterWithTick(tickMs) {
  let nowMs = 0;
  return new Meter({ nowMs: () => (nowMs += tickMs) });
}

describe('the bounds on a CEL expression', () => {
  const COSTS = [
    ['"a" in ["a", "b"] && int("1") > 0', 1],
    ['self.text.startsWith(self.text)', 14],
    ['has(self.text)', 1],
    ['self.list.all(x, x >= 0)', 53],
    ['self.list.map(x, x)', 133],
    ['self.text.matches("^[a-z]+$")', 24],
    ['self.text + self.text', 5],
    ['self.text + "!"', 13],
    ['sets.contains(self.list, self.list)', 105],
  ];
  for (const [source, cost] of COSTS) {
    it(`counts ${cost} for ${source}`, () => {
      const meter = new Meter();
      evaluate(source, { text: 'a'.repeat(100), list: numbers(10) }, meter);
      expect(meter.totalCost).to.equal(cost);
    });
  }

  const AFFORDABLE = {
    'a loop of 190,000 steps': ['self.all(x, x >= 0)', () => numbers(190_000)],
    'a search of a long list in each step': ['self.all(x, x in self)', () => numbers(2000)],
    'a join of a long list in each step': ['self.all(x, (self + self).size() > 0)', () => numbers(50_000)],
    'the size of a large map in each step': [
      'self.m.all(k, self.m.size() > 0)',
      () => ({ m: Object.fromEntries(numbers(50_000).entries()) }),
    ],
    'a large program against a long text': ['!self.matches("^[a-z]{1,253}$")', () => 'a'.repeat(2_000_000)],
    'thousands of matches': ['self.findAll("a").size() == 20000', () => 'a'.repeat(20_000)],
    'a search that is quadratic if done simply': [
      'self.text.lastIndexOf(self.needle) == -1',
      () => ({ text: 'a'.repeat(2_000_000), needle: `${'a'.repeat(500_000)}b` }),
    ],
  };
  for (const [name, [source, self]] of Object.entries(AFFORDABLE)) {
    it(`allows ${name}, as Kubernetes does`, () => expect(evaluate(source, self())).to.equal(true));
  }

  const TOO_COSTLY = {
    'nested loops': nest(12, (inner) => `[0,1,2,3,4,5,6,7,8,9].all(x, ${inner})`, 'true'),
    'a doubling string': `["ab"]${'.map(x, x + x)'.repeat(40)}.size() > 0`,
    'a huge range': 'lists.range(9223372036854775807).size() > 0',
  };
  for (const [name, source] of Object.entries(TOO_COSTLY)) {
    it(`stops ${name} by cost, and does not let "|| true" hide it`, () => {
      expect(() => evaluate(`${source} || true`)).to.throw(CostLimitError);
    });
  }

  const shared = (depth) => `[[1]]${'.map(x, [x, x])'.repeat(depth)}`;
  const TOO_LARGE = {
    'a doubling string of unknown type': `[dyn("ab")]${'.map(x, x + x)'.repeat(40)}`,
    'a doubling list': `[[1]]${'.map(x, x + x)'.repeat(40)}`,
    'a replacement that squares its input': 'self.replace("a", self)',
    'a join that squares its input': 'self.split("").join(self)',
    'a format of one value many times': `"%s".format([lists.range(9000).map(i, self)])`,
  };
  for (const [name, source] of Object.entries(TOO_LARGE)) {
    it(`stops ${name} by size, and does not let "|| true" hide it`, () => {
      const run = () => evaluate(`size(${source}) > 0 || true`, 'a'.repeat(50_000), meterWithTick(0));
      expect(run).to.throw(UnsupportedError, 'the expression builds too much data');
    });
  }

  const TOO_SLOW = {
    'a loop that costs nothing': 'self.all(x, self.filter(y, false) == [])',
    'a comparison of values that share their parts': `${shared(50)} == ${shared(50)}`,
    'a search through such a value': `${shared(50)}.indexOf([]) < 0`,
    'the flattening of such a value': `${shared(50)}.flatten(60) == []`,
  };
  for (const [name, source] of Object.entries(TOO_SLOW)) {
    it(`stops ${name} by time, and does not let "|| true" hide it`, () => {
      const run = () => evaluate(`${source} || true`, numbers(10_000), meterWithTick(500));
      expect(run).to.throw(UnsupportedError, 'evaluation took more than 5 s');
    });
  }

  it('interrupts a search for a regular expression, and can use the pattern afterwards', () => {
    const source = 'self.findAll("a*b|a").size()';
    const readings = [0];
    const meter = new Meter({ nowMs: () => readings.shift() ?? 4950 });
    expect(() => evaluate(source, 'a'.repeat(1_000_000), meter)).to.throw(UnsupportedError, 'more than 5 s');
    expect(evaluate(source, 'aa')).to.equal(2n);
  });

  it('counts time across the expressions of a group', () => {
    const meter = meterWithTick(2000);
    for (let count = 0; count < 3; count++) expect(evaluate('true', null, meter)).to.equal(true);
    expect(() => evaluate('true', null, meter)).to.throw(UnsupportedError, 'more than 5 s');
  });
});
