import { expect } from 'chai';
import { createEnvironment, describeType, DYN, INT, LIST, UnsupportedError } from '../../src/cel/index.js';

const VARIABLES = new Map([
  ['any', DYN],
  ['ints', LIST.of(INT)],
]);
const check = (source) => createEnvironment().check(source, VARIABLES);

describe("CEL's type checker", () => {
  const TYPES = {
    'any + 1': 'int',
    'any + any': 'dyn',
    '[] + ints': 'list(int)',
    'true ? [] : [[1.5]]': 'list(list(double))',
    'ints.transformMap(i, x, string(x))': 'map(int, string)',
    'ints.first().optMap(x, duration("1s"))': 'optional_type(duration)',
    'ints.map(x, {"k": [x]}).sortBy(m, m.k[0])[0].k.slice(0, 1).sort()': 'list(int)',
    '[ints].flatten().distinct()': 'list(int)',
  };
  for (const [source, type] of Object.entries(TYPES)) {
    it(`finds ${source} to be ${type}`, () => expect(describeType(check(source).type)).to.equal(type));
  }

  const REFUSED = {
    'ints.flatten()': "found no matching overload for 'flatten' applied to 'list(int).()'",
    '[ints].sort()': "found no matching overload for 'sort'",
    'ints.sortBy(x, [x])': "found no matching overload for 'sortBy'",
    [`[1]${'.map(x, {x: x})'.repeat(60)}`]: "the expression's types are too complex",
  };
  for (const [source, message] of Object.entries(REFUSED)) {
    it(`refuses ${source.slice(0, 40)}`, () => expect(() => check(source)).to.throw(UnsupportedError, message));
  }

  it('shows where each problem is', () => {
    const lines = [
      "ERROR: <input>:1:5: type 'list(int)' does not support field selection",
      ' | ints.a ||',
      ' | ....^',
      "ERROR: <input>:2:7: found no matching overload for '_==_' applied to '(string, int)'",
      ' |   "😀" == 1',
      ' | ......^',
    ];
    expect(() => check('ints.a ||\n  "😀" == 1')).to.throw(lines.join('\n'));
  });
});
