import { expect } from 'chai';
import { formatAge } from '../../src/machinery/duration.js';

const [HOUR, DAY, YEAR] = [3600, 86_400, 365 * 86_400];

describe('ages', () => {
  for (const [seconds, expected] of [
    [NaN, '<invalid>'],
    [-2, '<invalid>'],
    [-1, '0s'],
    [119, '119s'],
    [120, '2m'],
    [599, '9m59s'],
    [601, '10m'],
    [3 * HOUR - 1, '179m'],
    [3 * HOUR + 60, '3h1m'],
    [8 * HOUR + 60, '8h'],
    [2 * DAY - 1, '47h'],
    [2 * DAY + HOUR, '2d1h'],
    [8 * DAY + HOUR, '8d'],
    [2 * YEAR - 1, '729d'],
    [2 * YEAR + DAY, '2y1d'],
    [8 * YEAR + DAY, '8y'],
  ]) {
    it(`shows ${seconds} seconds as ${expected}`, () => expect(formatAge(seconds * 1000)).to.equal(expected));
  }
});
