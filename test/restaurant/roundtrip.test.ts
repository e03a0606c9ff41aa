import { scheme } from '../../src/restaurant/apis/generated/index.js';
import { roundtripFuzz } from '../../src/testing/index.js';

describe('the roundtrip fuzz, on the restaurant', () => {
  roundtripFuzz({ it, scheme, command: 'npm run fuzz' });
});
