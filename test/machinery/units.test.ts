import { expect } from 'chai';
import { parseDurationMs } from '../../src/machinery/duration.js';
import { parseQuantity } from '../../src/machinery/quantity.js';

const readEach = (parse, texts) => Object.fromEntries(texts.map((text) => [text, parse(text)]));

describe('units', () => {
  it("reads Go's durations", () => {
    const expected = { 0: 0, '32s': 32_000, '1m30s': 90_000, '1.5h': 5_400_000, '.5s': 500, '250ms': 250, '2000us': 2 };
    expect(readEach(parseDurationMs, Object.keys(expected))).to.deep.equal(expected);
  });

  it('refuses what is no duration', () => {
    for (const text of ['', '30', 's', '-1s', '1d', '1s ', '1m30'])
      expect(parseDurationMs(text), text).to.equal(undefined);
  });

  it('reads quantities', () => {
    const expected = {
      5: 5,
      '2k': 2000,
      '1500m': 1.5,
      '1e3': 1000,
      '1E': 1e18,
      '1Ki': 1024,
      '1.5Gi': 1_610_612_736,
      '-1': -1,
    };
    expect(readEach((text) => parseQuantity(text).toNumber(), Object.keys(expected))).to.deep.equal(expected);
  });

  it('refuses what is no quantity', () => {
    for (const text of ['', 'k', '1K', '1ki', '1 Gi', '1GB']) expect(parseQuantity(text), text).to.equal(undefined);
  });
});
