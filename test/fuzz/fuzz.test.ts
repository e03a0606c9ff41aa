import { expect } from 'chai';
import { Malformed } from '../../src/machinery/codec/document.js';
import { internalError } from '../../src/machinery/errors/status.js';
import { assertPlainJson, judge } from './oracle.js';
import { describeInput, inputOf, TARGETS } from './targets.js';

const SEED = '1';
/** A few seconds in all. The long run is `npm run fuzz:parsers`. */
const INPUTS = { server: 1, longTexts: 1, crdSchemas: 5, apply: 8, yaml: 10, protobuf: 10, celExpressions: 30 };
const USUAL_INPUTS = 15;

describe('mutated input', () => {
  for (const [name, target] of Object.entries(TARGETS)) {
    it(`is read or refused by the target ${name}`, async () => {
      const outcomes = [];
      for (let index = 0; index < (INPUTS[name] ?? USUAL_INPUTS); index++) {
        const outcome = await judge(target, inputOf(SEED, name, index)).catch((cause) => {
          throw new Error(describeInput(SEED, name, index), { cause });
        });
        outcomes.push(outcome);
      }
      // A target that refuses everything has stopped reaching its parser. Hardly any long text is valid, though.
      expect(outcomes).to.include(name === 'longTexts' ? 'refused' : 'read');
    });
  }

  it('is the same for the same seed', () => {
    for (const name of Object.keys(TARGETS)) expect(inputOf(SEED, name, 1), name).to.deep.equal(inputOf(SEED, name, 1));
  });
});

describe("the fuzzer's oracle", () => {
  const verdictOn = (run) => judge({ run }, '').catch((error) => `failed: ${error.message.split('\n')[0]}`);

  it('takes Malformed for a refusal, and fails on a 500 or a slip in the code', async () => {
    const errors = [new Malformed('no'), internalError('oops'), new TypeError('slip')];
    expect(await Promise.all(errors.map((error) => verdictOn(() => Promise.reject(error))))).to.deep.equal([
      'refused',
      'failed: Internal error occurred: oops',
      'failed: slip',
    ]);
  });

  it('fails on a prototype that was replaced or added to', async () => {
    expect(await verdictOn(() => assertPlainJson([{ __proto__: {} }]))).to.equal('failed: a prototype was replaced');
    const polluting = verdictOn(() => Object.defineProperty(String.prototype, 'polluted', { configurable: true }));
    expect(await polluting.finally(() => delete String.prototype.polluted)).to.equal(
      'failed: a built-in object was polluted',
    );
  });
});
