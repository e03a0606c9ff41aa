import { expect } from 'chai';
import fc from 'fast-check';
import { Malformed } from '../../../src/machinery/codec/document.js';
import { StatusError } from '../../../src/machinery/errors/status.js';
import { parseJsonPatch } from '../../../src/machinery/patch/json-patch.js';
import { applyMergePatch } from '../../../src/machinery/patch/merge-patch.js';
import { parseStrategicPatch } from '../../../src/machinery/patch/strategic/strategic-patch.js';
import { TREE } from './fixtures.js';

const RUNS = 1000;
const FIELDS = ['name', 'items', 'tags', 'whole', 'free', '__proto__', 'constructor', 'prototype'];
const DIRECTIVES = ['items', 'tags', '__proto__']
  .flatMap((field) => [`$setElementOrder/${field}`, `$deleteFromPrimitiveList/${field}`])
  .concat('$patch', '$retainKeys');

const scalar = fc.constantFrom(null, true, 0, 'name', 'items', 'delete', 'replace', '__proto__');
const key = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...FIELDS) }, fc.constantFrom(...DIRECTIVES));
const { value, object } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('value'), { maxLength: 3 }), tie('object'), tie('tree')),
  object: fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  tree: fc.tuple(scalar, tie('object')).map(([name, fields]) => ({ ...fields, name })),
}));
const tree = fc
  .tuple(fc.array(object, { maxLength: 3 }), fc.array(scalar, { maxLength: 3 }), object)
  .map(([items, tags, fields]) => ({ items: items.map((item) => ({ name: 'a', ...item })), tags, ...fields }));

const step = fc.constantFrom(...FIELDS, '0', '-1', '-', 'length', '');
const parent = fc.oneof(
  fc.constantFrom('', '/items', '/items/0', '/tags'),
  step.map((name) => `/${name}`),
  fc.constant(''),
);
const pointer = fc.tuple(parent, step).map((parts) => parts.join('/'));
const op = fc.constantFrom('add', 'remove', 'replace', 'move', 'copy', 'test');
const operations = fc.array(fc.record({ op, path: pointer, from: pointer, value }), { minLength: 1, maxLength: 3 });

const PATCH_TYPES = {
  'JSON patch': [operations, parseJsonPatch],
  'merge patch': [tree, (patch) => (target) => applyMergePatch(target, structuredClone(patch))],
  'strategic merge patch': [tree, (patch) => parseStrategicPatch(patch, TREE)],
};

const containersIn = (data) =>
  typeof data === 'object' && data !== null ? [data, ...Object.values(data).flatMap(containersIn)] : [];
const builtIns = () => [Object, Object.prototype, Array.prototype].map((builtIn) => Reflect.ownKeys(builtIn));
const isRefusal = (error) => error instanceof Malformed || (error instanceof StatusError && error.code < 500);

describe('any patch', () => {
  for (const [type, [patches, parse]] of Object.entries(PATCH_TYPES)) {
    it(`${type}: is refused as the client's fault, or gives plain data of its own, the same on a retry`, () => {
      const before = builtIns();
      let applied = 0;
      const anyPatch = fc.oneof({ weight: 4, arbitrary: patches }, value);
      const property = fc.property(tree, anyPatch, (...given) => {
        const [targetText, patchText] = given.map((data) => JSON.stringify(data));
        const patch = JSON.parse(patchText);
        let apply, result;
        try {
          apply = parse(patch);
          result = apply(JSON.parse(targetText));
        } catch (error) {
          if (isRefusal(error)) return;
          throw error;
        }
        applied++;
        const patchParts = new Set(containersIn(patch));
        for (const part of containersIn(result)) {
          expect(Object.getPrototypeOf(part)).to.be.oneOf([Object.prototype, Array.prototype]);
          expect(patchParts.has(part)).to.equal(false);
        }
        expect(JSON.stringify(patch)).to.equal(patchText);
        expect(JSON.stringify(apply(JSON.parse(targetText)))).to.equal(JSON.stringify(result));
      });
      fc.assert(property, { seed: 1, numRuns: RUNS });
      expect(builtIns()).to.deep.equal(before);
      expect(applied).to.be.above(RUNS / 20);
    });
  }
});
