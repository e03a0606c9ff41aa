import { expect } from 'chai';
import { pruneCustom } from '../../src/machinery/codec/custom-decoder.js';
import { withDefaults } from '../../src/machinery/codec/defaults.js';
import { customNode } from '../../src/machinery/scheme/custom-schema.js';
import { hasFormat } from '../../src/machinery/validation/formats.js';
import { validateValue } from '../../src/machinery/validation/schema-validator.js';

// test/e2e/crd compares the rest with kube-apiserver. These are what no request can show.

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });

describe("a CRD's schema", () => {
  it('gives defaults to a copy, and shares what needs none', () => {
    const node = customNode(object({ a: object({ b: { type: 'integer', default: 1 } }), c: object({}) }));
    const given = { a: { b: null }, c: {} };
    const defaulted = withDefaults(node, given);
    expect(defaulted).to.deep.equal({ a: { b: 1 }, c: {} });
    expect(defaulted.c).to.equal(given.c);
    expect(given.a).to.deep.equal({ b: null });
  });

  it('drops from a stored object what an embedded resource cannot hold', () => {
    const inner = {
      type: 'object',
      'x-kubernetes-embedded-resource': true,
      'x-kubernetes-preserve-unknown-fields': true,
    };
    const node = customNode(object({ inner }));
    const stored = () => ({ inner: { apiVersion: 1, kind: 'Pod', metadata: { name: 'a', labels: 5 } } });
    expect(() => pruneCustom(node, stored())).to.throw('inner.apiVersion: Invalid value: 1: must be a string');
    const pruned = stored();
    pruneCustom(node, pruned, { dropsInvalid: true });
    expect(pruned).to.deep.equal({ inner: { kind: 'Pod', metadata: { name: 'a' } } });
  });

  it('stops at a thousand errors', () => {
    const node = customNode(object({ list: { type: 'array', items: { type: 'string' } } }));
    expect(validateValue(node, { list: Array(100_000).fill(1) })).to.have.length(1000);
  });

  it('judges texts that are made to keep a matcher busy', () => {
    const long = (unit) => `${unit.repeat(Math.floor(4000 / unit.length))}\n`;
    for (const text of [long('a.'), long('a '), long('"a"'), `a@b ${long('(a)')}`, `a@b ${long('((a')}`]) {
      expect(hasFormat('email', text)).to.equal(false);
    }
    for (const format of ['duration', 'ipv4', 'cidr', 'mac', 'rgbcolor', 'byte', 'hostname']) {
      expect(hasFormat(format, `${'0'.repeat(1_000_000)}!`), format).to.equal(false);
    }
  });
});
