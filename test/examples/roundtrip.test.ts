import { scheme } from '../../src/examples/workers/apis/generated/index.js';
import { roundtripFuzz } from '../../src/testing/index.js';

describe('the roundtrip fuzz, on a kind with a quantity', () => roundtripFuzz({ it, scheme }));
