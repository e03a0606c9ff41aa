import { expect } from 'chai';
import fc from 'fast-check';
import { parsingInPieces, piecesOfJson } from '../../src/machinery/codec/json-pieces.js';
import { bodyJson, toJsonText, withBodyJson } from '../../src/machinery/codec/json-text.js';
import { atOnce } from '../../src/machinery/steps.js';

const RUNS = { seed: 1, numRuns: 2000 };
const awkward = fc.string({ unit: fc.constantFrom(...'"\\,[]{} a') });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(awkward, fc.nat(), fc.constant(null)),
    fc.array(tie('value'), { maxLength: 6 }),
    fc.dictionary(fc.oneof(awkward, fc.constant('__proto__')), tie('value'), { maxKeys: 3 }),
  ),
}));

function outcomeOf(parse) {
  try {
    return JSON.stringify(parse());
  } catch (error) {
    return error.name;
  }
}

describe('JSON in pieces', () => {
  it('is parsed, or refused, just as it is whole', () => {
    const edit = fc.record({ at: fc.nat(), cut: fc.nat(1), put: fc.constantFrom('', ...'"\\,[]{} ') });
    fc.assert(
      fc.property(fc.array(value), fc.option(edit, { freq: 2 }), fc.nat(12), (items, damage, piece) => {
        const whole = JSON.stringify(items);
        const at = damage ? damage.at % whole.length : 0;
        const text = damage ? whole.slice(0, at) + damage.put + whole.slice(at + damage.cut) : whole;
        const inPieces = outcomeOf(() => atOnce(parsingInPieces(text, { min: 0, piece })));
        expect(inPieces).to.equal(outcomeOf(() => JSON.parse(text)));
      }),
      RUNS,
    );
  });

  it('takes a step for each piece of a long list', () => {
    const text = JSON.stringify({ spec: { items: Array(100).fill('123456') } });
    expect([...parsingInPieces(text, { min: 0, piece: 89 })]).to.have.length(10);
  });

  it('is written just as it is whole', () => {
    const long = Array.from({ length: 2500 }, (_, index) => ({ index, half: '\ud800' }));
    fc.assert(
      fc.property(value, awkward, (other, key) => {
        const spec = { other, absent: undefined, deep: { long, [key]: other }, long };
        const object = { apiVersion: 'a/v1', kind: 'A', metadata: { name: key }, spec };
        expect([...piecesOfJson(spec, toJsonText)]).to.have.length.above(4);
        expect(withBodyJson(object, atOnce(bodyJson(object))).toString()).to.equal(toJsonText(object));
      }),
      { ...RUNS, numRuns: 20 },
    );
  });

  it('has no body where nothing follows the metadata, or something precedes it', () => {
    const head = { apiVersion: 'a/v1', kind: 'A', metadata: {} };
    const bodies = [
      { ...head, spec: undefined },
      { spec: {}, ...head },
    ].map((object) => atOnce(bodyJson(object)));
    expect(bodies).to.deep.equal([undefined, undefined]);
  });
});
