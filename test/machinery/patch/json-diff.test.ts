import { expect } from 'chai';
import fc from 'fast-check';
import { diffJson } from '../../../src/machinery/patch/json-diff.js';
import { applyJsonPatch } from '../../../src/machinery/patch/json-patch.js';

const asJson = (value) => JSON.parse(JSON.stringify(value));

describe('the JSON patch between two values', () => {
  for (const [name, before, after, expected] of [
    ['is empty for equal values', { a: [1, { b: null }] }, { a: [1, { b: null }] }, []],
    ['escapes keys', {}, { 'a/~': 2 }, [{ op: 'add', path: '/a~1~0', value: 2 }]],
    ['inserts into a list', [{ a: 1 }, { a: 2 }], [{ a: 1 }, 0, { a: 2 }], [{ op: 'add', path: '/1', value: 0 }]],
    ['removes from a list', [{ a: 1 }, { a: 2 }], [{ a: 2 }], [{ op: 'remove', path: '/0' }]],
    ['reaches into an item', [{ a: 1, b: 1 }], [{ a: 2, b: 1 }], [{ op: 'replace', path: '/0/a', value: 2 }]],
  ]) {
    it(name, () => expect(diffJson(before, after)).to.deep.equal(expected));
  }

  it('turns any value into any other', () => {
    const key = fc.constantFrom('a', '', '0', '-', '~1', 'a/b', '__proto__', 'constructor');
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(0, 1, 'a', null),
        fc.array(tie('value'), { maxLength: 4 }),
        fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map((entries) => Object.fromEntries(entries)),
      ),
    }));
    const turns = (a, b) => {
      const [before, after] = [asJson({ root: a }), asJson({ root: b })];
      expect(asJson(applyJsonPatch(diffJson(before, after), before, 1 << 20))).to.deep.equal(after);
    };
    fc.assert(fc.property(value, value, turns), { numRuns: 1000 });
  });
});
