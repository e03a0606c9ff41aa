import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import fc from 'fast-check';
import { load, YAML11_SCHEMA } from 'js-yaml';
import { parseYaml } from '../../../src/machinery/codec/parse-yaml.js';
import { writeYaml } from '../../../src/machinery/codec/write-yaml.js';
import { AMBIGUOUS } from './yaml-cases.js';

const stringOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 6 });
const text = fc.oneof(
  fc.constantFrom(...AMBIGUOUS, '__proto__', 'k'.repeat(2000)),
  stringOf('0178_.-+:eExob'),
  stringOf(' \n\t\r#:-?"\'\\a\u0085\u2028\ufeff'),
  fc.string({ unit: 'grapheme' }),
);
const number = fc.oneof(fc.maxSafeInteger(), fc.constantFrom(0.1, -1.5e-7, 1e-7, 1e21, 1.5e300));
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, number, fc.constantFrom(null, true, false)),
    fc.array(tie('data'), { maxLength: 3 }),
    fc.array(fc.tuple(text, tie('data')), { maxLength: 3 }).map(Object.fromEntries),
  ),
}));

describe('writeYaml', () => {
  it('sorts keys, does not indent lists and keeps lines as lines', () => {
    expect(writeYaml({ b: [{ c: 1 }], a: 'one\ntwo\n', d: {} })).to.equal('a: |\n  one\n  two\nb:\n- c: 1\nd: {}\n');
  });

  it('quotes keys and values that some dialect would misread', () => {
    for (const word of AMBIGUOUS) expect(writeYaml({ [word]: word })).to.equal(`"${word}": "${word}"\n`);
  });

  it('writes a string of megabytes, as a value and as a key', () => {
    const long = 'ab: "c"\n\u0085\u2028\ufeff\x7f$& \u{1f4da}'.padEnd(200, 'x').repeat(25_000);
    const value = { a: [long, 'short', `${long}!`], [long]: { b: 1 } };
    expect(isDeepStrictEqual(parseYaml(writeYaml(value)).value, value)).to.equal(true);
  });

  const readers = {
    here: (yaml) => parseYaml(yaml).value,
    'as YAML 1.1': (yaml) => load(yaml, { schema: YAML11_SCHEMA }),
    'as YAML 1.2': (yaml) => load(yaml),
  };
  for (const [name, read] of Object.entries(readers)) {
    it(`writes any data so that it reads back the same ${name}`, () => {
      const readsBack = (value) => void expect(read(writeYaml([{ value }]))).to.deep.equal([{ value }]);
      fc.assert(fc.property(data, readsBack), { seed: 1, numRuns: 1000 });
    });
  }
});
