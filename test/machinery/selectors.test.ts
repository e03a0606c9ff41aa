import { expect } from 'chai';
import { parseFieldSelector } from '../../src/machinery/selectors/field-selector.js';
import { matchesLabels, parseLabelSelector } from '../../src/machinery/selectors/label-selector.js';

const shown = (selector) =>
  selector.map(({ key, operator, values }) => `${key} ${operator} [${values.join('|')}]`).join(', ');

describe('label selectors', () => {
  for (const [text, expected] of [
    [' ', ''],
    ['a=b,c==d, e != f', 'a In [b], c In [d], e NotIn [f]'],
    ['a=', 'a In []'],
    ['x.io/a,!b', 'x.io/a Exists [], b DoesNotExist []'],
    ['a in (b, c,b)', 'a In [b|c]'],
    ['a notin(b,)', 'a NotIn [b|]'],
    ['in in (in)', 'in In [in]'],
    ['a>1,a<10', 'a Gt [1], a Lt [10]'],
  ]) {
    it(`reads "${text}" as "${expected}"`, () => expect(shown(parseLabelSelector(text))).to.equal(expected));
  }

  for (const text of [
    'a,',
    ',',
    '=a',
    'a b',
    '!a=b',
    'a in b',
    'a in (b',
    'a=b=c',
    'a>b',
    'a>',
    '-a',
    'a=-b',
    'a/b/c',
  ]) {
    it(`refuses "${text}"`, () =>
      expect(() => parseLabelSelector(text))
        .to.throw('unable to parse requirement')
        .with.property('code', 400));
  }

  for (const [text, expected] of [
    ['a=5', true],
    ['a!=5', false],
    ['z!=5', true],
    ['z notin (5)', true],
    ['z=', false],
    ['a<10', true],
    ['a>5', false],
    ['b>0', false],
    ['constructor', false],
    ['a,!b', false],
  ]) {
    it(`finds "${text}" ${expected} of a=5,b=x`, () =>
      expect(matchesLabels(parseLabelSelector(text), { a: '5', b: 'x' })).to.equal(expected));
  }
});

describe('field selectors', () => {
  for (const [text, expected] of [
    ['', ''],
    ['a.b=c,d==e,f!=g', 'a.b In [c], d In [e], f NotIn [g]'],
    [',a=,', 'a In []'],
    [String.raw`a=b\,c\=d\\`, 'a In [b,c=d\\]'],
  ]) {
    it(`reads "${text}" as "${expected}"`, () => expect(shown(parseFieldSelector(text))).to.equal(expected));
  }

  for (const text of ['a', 'a=b=c', 'a=\\b', 'a=b\\', 'a in (b)']) {
    it(`refuses "${text}"`, () =>
      expect(() => parseFieldSelector(text))
        .to.throw('invalid field selector')
        .with.property('code', 400));
  }
});
