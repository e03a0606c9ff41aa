import { expect } from 'chai';
import { addQuantities, canonicalQuantity, compareQuantities, multiplyQuantity } from '../../src/core/index.js';
import { durationToMs, formatDuration, quantityToNumber, subtractQuantities } from '../../src/core/index.js';
import { matchesSelector, selectorToString } from '../../src/core/index.js';

describe('the helpers for quantities', () => {
  it('give the nearest number', () => {
    const quantities = ['500m', '1.5Gi', '-2k', '1e3', '100n', 3, 0.25];
    expect(quantities.map(quantityToNumber)).to.deep.equal([0.5, 1_610_612_736, -2000, 1000, 1e-7, 3, 0.25]);
  });

  it('give the canonical form', () => {
    const quantities = [0.5, 2, 1000, '1.5Gi', '1024Mi', '0.5Ki', '1000m', '15e2', '0Gi', '0.1n'];
    expect(quantities.map(canonicalQuantity).join(' ')).to.equal('500m 2 1k 1536Mi 1Gi 512 1 1500 0 1n');
  });

  it('keep an amount past the largest suffix, where Kubernetes writes it without one', () => {
    expect(canonicalQuantity('1000E')).to.equal('1000E');
  });

  it('compare exactly, where numbers could not', () => {
    expect(compareQuantities('1Gi', '1G')).to.equal(1);
    expect(compareQuantities('0.5', '500m')).to.equal(0);
    expect(compareQuantities('9007199254740992', '9007199254740993')).to.equal(-1);
  });

  it('add, subtract and multiply exactly, in the notation of the first term that is not zero', () => {
    expect(addQuantities('100m', 0.2)).to.equal('300m');
    expect(addQuantities(0, '512Mi', '0.5Gi')).to.equal('1Gi');
    expect(addQuantities('1k', '1Ki')).to.equal('2024');
    expect(addQuantities()).to.equal('0');
    expect(subtractQuantities('1Gi', '1536Mi')).to.equal('-512Mi');
    expect(multiplyQuantity('250m', 12)).to.equal('3');
    expect(multiplyQuantity('1Gi', 1.5)).to.equal('1536Mi');
    expect(multiplyQuantity('100m', 1.1)).to.equal('110m');
    expect(multiplyQuantity('1', 1 / 3)).to.equal('333333334n');
    expect(multiplyQuantity('-1Gi', 0)).to.equal('0');
  });

  it('name what is no quantity', () => {
    for (const bad of ['', '1GB', '1 Gi', '1K', NaN, Infinity, undefined]) {
      expect(() => quantityToNumber(bad), String(bad)).to.throw(RangeError, 'is not a quantity');
    }
    expect(() => addQuantities('1e999999999', 1)).to.throw('"1e999999999" has more than 2000 digits');
    expect(() => multiplyQuantity('1', NaN)).to.throw(RangeError, 'cannot be multiplied by NaN');
  });
});

describe('the helpers for durations', () => {
  it('write as Go does, and read that back', () => {
    const cases = {
      '0s': 0,
      '250ns': 0.00025,
      '1.5µs': 0.0015,
      '999.5ms': 999.5,
      '10s': 10_000,
      '-1m30s': -90_000,
      '1h0m0s': 3_600_000,
      '26h0m0.001s': 93_600_001,
    };
    expect(Object.values(cases).map(formatDuration)).to.deep.equal(Object.keys(cases));
    expect(Object.keys(cases).map(durationToMs)).to.deep.equal(Object.values(cases));
  });

  it('refuse what Go cannot hold', () => {
    for (const bad of ['', '30', '1d', '2562048h']) expect(() => durationToMs(bad), bad).to.throw('is not a duration');
    for (const bad of [NaN, 1e13]) expect(() => formatDuration(bad)).to.throw('is not a duration');
  });
});

describe('the helpers for label selectors', () => {
  const selector = {
    matchLabels: { app: 'shop' },
    matchExpressions: [
      { key: 'tier', operator: 'In', values: ['web', 'db'] },
      { key: 'zone', operator: 'NotIn', values: ['a'] },
      { key: 'canary', operator: 'DoesNotExist' },
      { key: 'constructor', operator: 'Exists' },
    ],
  };

  it('match when every term holds', () => {
    const labels = { app: 'shop', tier: 'db', constructor: '' };
    expect(matchesSelector(selector, labels)).to.equal(true);
    for (const change of [{ app: 'x' }, { tier: 'x' }, { zone: 'a' }, { canary: '' }]) {
      expect(matchesSelector(selector, { ...labels, ...change })).to.equal(false);
    }
    expect(matchesSelector(selector, { app: 'shop', tier: 'db' })).to.equal(false);
  });

  it('select everything with an empty selector, and nothing with none', () => {
    expect([matchesSelector({}, undefined), matchesSelector(undefined, {})]).to.deep.equal([true, false]);
    expect(selectorToString({})).to.equal('');
    expect(() => selectorToString(undefined)).to.throw(TypeError);
  });

  it('write the terms in order of their keys', () => {
    expect(selectorToString(selector)).to.equal('app=shop,!canary,constructor,tier in (db,web),zone notin (a)');
  });

  it('refuse what Kubernetes refuses, so that no value can add a term', () => {
    const refused = {
      'invalid label value "a,b"': { matchLabels: { app: 'a,b' } },
      'invalid label key "!a"': { matchLabels: { '!a': '' } },
      'In needs values': { matchExpressions: [{ key: 'a', operator: 'In' }] },
      'Exists takes no values': { matchExpressions: [{ key: 'a', operator: 'Exists', values: ['b'] }] },
      '"Gt" is not a valid label selector operator': {
        matchExpressions: [{ key: 'a', operator: 'Gt', values: ['1'] }],
      },
    };
    for (const [message, bad] of Object.entries(refused)) {
      expect(() => selectorToString(bad)).to.throw(message);
      expect(() => matchesSelector(bad, {})).to.throw(message);
    }
  });
});
