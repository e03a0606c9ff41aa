// What kube-apiserver cannot show. test/e2e/crd/rules.test.ts compares the rest with it.
import { setImmediate } from 'node:timers/promises';
import { expect } from 'chai';
import { checkDefault, checkRules, compileRules } from '../../src/cel/index.js';
import { customNode } from '../../src/machinery/scheme/custom-schema.js';
import { SchemaNode } from '../../src/machinery/scheme/schema.js';

const INT = { type: 'integer' };
const MIB = 1024 * 1024;
const ruled = (schema, ...rules) => ({
  ...schema,
  'x-kubernetes-validations': rules.map((rule) => (typeof rule === 'string' ? { rule } : rule)),
});
const list = (items, more = {}) => ({ type: 'array', items, ...more });
const rootWith = (spec) => customNode({ type: 'object', properties: { spec, pad: { type: 'string' } } });
const lines = (errors) => errors.map(({ field, message }) => `${field}: ${message}`);
const errorsOf = async (spec, object, old?) => lines((await compileRules(rootWith(spec))(object, old)).errors);
const numbers = (length) => Array.from({ length }, (_, index) => index);

describe("a schema's rules", () => {
  describe('on an object that is too large for etcd', () => {
    // The first item of the list is found at once, and priced by the length of the list.
    const costly = ruled(list(INT), 'self.all(x, 0 in self)');
    const padded = (spec, mib) => ({ spec, pad: 'x'.repeat(mib * MIB) });

    it('may each cost more, in proportion', async () => {
      expect(await errorsOf(costly, padded(numbers(1400), 3.1))).to.deep.equal([]);
      expect(String(await errorsOf(costly, padded(numbers(1400), 2.9)))).to.contain('call cost exceeds limit');
    });

    it('may cost more together, also while it is made small', async () => {
      const spec = Array(20).fill(numbers(990));
      expect(await errorsOf(list(costly), { spec }, padded(spec, 3))).to.deep.equal([]);
      expect(await errorsOf(list(costly), padded(spec, 1))).to.deep.equal([
        'spec[10]: Invalid value: "array": validation failed due to running out of cost budget, no further validation rules will be run',
      ]);
    });
  });

  it('let other work run between them, and stop for a caller who has left', async () => {
    const caller = new AbortController();
    const validate = compileRules(rootWith(list(ruled(INT, 'self >= 0'))));
    const outcome = validate({ spec: numbers(1_000_000) }, undefined, caller.signal).catch((error) => error);
    await setImmediate();
    caller.abort('gone');
    expect(await outcome).to.equal('gone');
  });

  it('stop at a thousand causes', async () => {
    expect(await errorsOf(list(ruled(INT, 'self < 0')), { spec: numbers(5000) })).to.have.length(1000);
  });

  it("refuse the write at a bound of this server's, even where nothing has changed", async () => {
    const object = { spec: 'a'.repeat(50_000) };
    expect(await errorsOf(ruled({ type: 'string' }, "self.replace('a', self) == ''"), object, object)).to.deep.equal([
      `spec: Invalid value: "string": the expression builds too much data evaluating rule: self.replace('a', self) == ''`,
    ]);
  });

  it('follow a type that contains itself', async () => {
    const ref = { $ref: '#/definitions/Tree' };
    const Tree = ruled(
      { type: 'object', properties: { n: INT, kids: list(ref) } },
      'self.?kids.orValue([]).all(k, k.n > self.n)',
    );
    const validate = compileRules(SchemaNode.of({ root: 'Tree', definitions: { Tree } }));
    const { errors } = await validate({ n: 1, kids: [{ n: 2 }, { n: 3, kids: [{ n: 3 }] }] }, undefined);
    expect(errors.map(({ field }) => field)).to.deep.equal(['kids[1]']);
  });

  const SETS = {
    objects: [
      { type: 'object', properties: { a: INT, b: INT } },
      [{ a: 1, b: 2 }, { a: 2 }],
      [{ a: 2 }, { b: 2, a: 1 }],
      [{ a: 2 }, { a: 1 }],
    ],
    numbers: [{ type: 'number' }, [1, 2.5], [2.5, 1], [2.5, 2]],
    durations: [{ type: 'string', format: 'duration' }, ['1m', '1h'], ['60m', '1m'], ['1m', '2m']],
  };
  for (const [name, [items, spec, same, other]] of Object.entries(SETS)) {
    it(`compare and join sets of ${name}`, async () => {
      const set = ruled(
        list(items, { 'x-kubernetes-list-type': 'set' }),
        'self == oldSelf',
        'size(self + oldSelf) == 2',
      );
      expect(await errorsOf(set, { spec }, { spec: same })).to.deep.equal([]);
      expect(await errorsOf(set, { spec }, { spec: other })).to.have.length(2);
    });
  }

  it('fail only where they read a stored value that no longer fits', async () => {
    const spec = ruled(INT, 'self > 0 || self == oldSelf', 'self >= oldSelf');
    expect(await errorsOf(spec, { spec: 1 }, { spec: 'one' })).to.deep.equal([
      'spec: Invalid value: "integer": invalid data, expected int, got string evaluating rule: self >= oldSelf',
    ]);
  });

  it('hold for a default, as a value that stays and as a new one', () => {
    const refusals = (rule) => lines(checkDefault(customNode(ruled(INT, rule), { isResource: false }), 1, 'default'));
    expect(refusals('self == oldSelf')).to.deep.equal([]);
    for (const rule of ['self > 1', 'self > oldSelf']) {
      expect(refusals(rule)).to.deep.equal([`default: Invalid value: "integer": failed rule: ${rule}`]);
    }
    expect(refusals({ rule: 'oldSelf.hasValue()', optionalOldSelf: true })).to.have.length(1);
  });

  it('are assessed by their own place, though a schema is repeated', () => {
    const text = ruled({ type: 'string' }, "self.contains('a')");
    const properties = { few: list(text, { maxItems: 10 }), many: list(text, { maxItems: 400 }) };
    expect(checkRules(customNode({ type: 'object', properties }), 'root').map(({ field }) => field)).to.deep.equal([
      'root.properties[many].items.x-kubernetes-validations[0].rule',
      'root.properties[many].items.x-kubernetes-validations[0].rule',
      'root.properties[few].items.x-kubernetes-validations[0].rule',
      'root',
    ]);
  });
});
