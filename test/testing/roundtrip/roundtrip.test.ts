import { roundtripFuzz } from '../../../src/testing/index.js';
import { scheme } from '../../fixtures/apis/generated/index.js';

describe('the roundtrip fuzz, on the lending library', () => {
  roundtripFuzz({ it, scheme, command: 'npm run fuzz' });
});
