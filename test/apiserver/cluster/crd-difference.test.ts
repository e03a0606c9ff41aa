import { expect } from 'chai';
import { crdDifferences } from '../../../src/apiserver/cluster/crd-difference.js';

const TEXT = { type: 'string' };
const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
const object = (properties) => ({ type: 'object', properties });
const crd = (a, version = {}, spec = {}) => ({
  spec: {
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: object({ a }) }, ...version }],
    ...spec,
  },
});

describe("the differences between the cluster's CRD and the server's", () => {
  for (const [name, theirs, ours, expected] of [
    ['descriptions and bounds', crd(TEXT), crd({ ...TEXT, description: 'New.', maxLength: 1 }), []],
    ['a new field', crd(object({})), crd(object({ b: TEXT })), []],
    [
      'a missing field',
      crd(object({ constructor: TEXT })),
      crd(object({})),
      ['in v1, the server lacks .a.constructor'],
    ],
    [
      'the type of items',
      crd({ items: TEXT }),
      crd({ items: { type: 'integer' } }),
      ['in v1, .a[*] has another type on the server'],
    ],
    ['a default', crd(TEXT), crd({ ...TEXT, default: 'x' }), ['in v1, .a has another default on the server']],
    [
      'a new default',
      crd(object({})),
      crd(object({ b: { default: 0 } })),
      ['in v1, the server adds a default for .a.b'],
    ],
    ['null', crd({ ...TEXT, nullable: true }), crd(TEXT), ['in v1, .a lacks nullable on the server']],
    [
      'a schema for what was free',
      crd(OPEN),
      crd({ ...OPEN, ...object({ b: object({}) }) }),
      ['in v1, the server prunes .a.b'],
    ],
    ['status', crd(TEXT, { subresources: { status: {} } }), crd(TEXT), ['in v1, the subresource status differs']],
    ['a version', crd(TEXT), crd(TEXT, { served: false }), ['the server does not serve v1']],
    [
      'the scope',
      crd(TEXT),
      crd(TEXT, {}, { scope: 'Cluster' }),
      ['spec.scope is Namespaced in the cluster, and Cluster on the server'],
    ],
  ]) {
    it(`${expected.length > 0 ? 'include' : 'leave out'} ${name}`, () => {
      expect([...crdDifferences(theirs, ours)]).to.deep.equal(expected);
    });
  }
});
