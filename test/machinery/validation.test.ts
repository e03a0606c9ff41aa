import { expect } from 'chai';
import { kinds as workers } from '../../src/examples/workers/apis/generated/index.js';
import { SchemaNode } from '../../src/machinery/scheme/schema.js';
import { validateObjectMeta } from '../../src/machinery/validation/object-meta.js';
import { validateBounds } from '../../src/machinery/validation/schema-bounds.js';
import { kinds } from '../fixtures/apis/generated/index.js';

const shown = (errors) => errors.map(({ field, reason }) => `${field} ${reason.replace('FieldValue', '')}`).join(', ');

describe('bounds', () => {
  const root = SchemaNode.of(kinds.Shelf.hubSchema);
  const shelf = (spec) => ({ metadata: {}, spec: { title: 't', access: 'Public', capacity: 1, ...spec } });
  const daily = { name: 'daily', language: 'en' };

  it("refuses a string that is too long for a pattern of JavaScript's to be run on", () => {
    const node = new SchemaNode(
      { type: 'object', properties: { a: { type: 'string', pattern: '^(?=a)(a|bc)*$' } } },
      {},
    );
    expect(validateBounds(node, { a: 'abc'.repeat(1000) }, undefined)).to.deep.equal([]);
    const [{ message }] = validateBounds(node, { a: 'abc'.repeat(10_000_000) }, undefined);
    expect(message).to.contain("a in body should be short enough to be checked against '^(?=a)(a|bc)*$'");
  });

  for (const [what, spec, expected] of [
    ['values at their bounds', { title: '📚'.repeat(100), capacity: 1000 }, ''],
    ['values below them', { title: '', capacity: 0 }, 'spec.title Invalid, spec.capacity Invalid'],
    ['values above them', { title: 'x'.repeat(101), capacity: 1001 }, 'spec.title TooLong, spec.capacity Invalid'],
    ['a value outside its enum', { access: 'All' }, 'spec.access NotSupported'],
    ['a set', { tags: ['a', 'a', 'B'] }, 'spec.tags[1] Duplicate, spec.tags[2] Invalid'],
    [
      'a list with two keys',
      { periodicals: [daily, { ...daily, language: 'de' }, daily] },
      'spec.periodicals[2] Duplicate',
    ],
    [
      'a long list',
      { books: Array.from({ length: 51 }, (_, isbn) => ({ isbn: `${isbn}`, copies: 1 })) },
      'spec.books TooMany',
    ],
    [
      'a day that does not exist',
      { loans: { ann: { due: '2030-02-30T00:00:00Z', renewals: 0 } } },
      'spec.loans.ann.due TypeInvalid',
    ],
    ['a recursive type', { index: { heading: 'a', sections: [{}] } }, 'spec.index.sections[0].heading Required'],
  ]) {
    it(`finds "${expected}" in ${what}`, () =>
      expect(shown(validateBounds(root, shelf(spec), undefined))).to.equal(expected));
  }

  const intOrString = { 'x-kubernetes-int-or-string': true };
  const quantity = SchemaNode.of(workers.WorkerPool.hubSchema).child('spec').child('memory').schema;
  for (const [what, schema, fitting, unfit] of [
    ['an IntOrString', intOrString, [2 ** 31 - 1, '5000000000'], [2 ** 31, 0.5]],
    ['a Quantity', quantity, [2 ** 40, '1e100'], [0.5, '1e99999999999999999999']],
    ['bytes', { type: 'string', format: 'byte' }, ['', 'aQ==', 'aGk=', 'aGkh'], ['aR==', 'aGl=', 'aQ']],
    [
      'a date',
      { type: 'string', format: 'date' },
      ['0001-01-01', '2000-02-29', '2024-02-29', '2026-12-31'],
      ['0000-01-01', '1900-02-29', '2026-02-29', '2026-04-31', '2026-13-01', '2026-00-01', '2026-01-00'],
    ],
  ]) {
    it(`takes as ${what} only what Go, Rust and Python can decode`, () => {
      const node = new SchemaNode({ type: 'object', properties: { v: schema } }, {});
      const fits = (v) => validateBounds(node, { v }, undefined).length === 0;
      expect([...fitting, ...unfit].filter(fits)).to.deep.equal(fitting);
    });
  }

  it('checks only what an update changes, following list items by key', () => {
    const [kept, added] = [
      { isbn: '1', copies: 0 },
      { isbn: '2', copies: 0 },
    ];
    const errors = validateBounds(
      root,
      shelf({ capacity: 0, books: [added, kept] }),
      shelf({ capacity: 0, books: [kept] }),
    );
    expect(shown(errors)).to.equal('spec.books[0].copies Invalid');
  });
});

describe('metadata validation', () => {
  const owner = { apiVersion: 'v1', kind: 'Pod', name: 'p', uid: 'u', controller: true };
  for (const [what, metadata, expected] of [
    [
      'values at their bounds',
      { name: 'a'.repeat(253), labels: { constructor: 'v'.repeat(63) }, annotations: { a: 'x'.repeat(262_143) } },
      '',
    ],
    ['a long name', { name: 'a'.repeat(254) }, 'metadata.name Invalid'],
    ['a long label', { labels: { a: 'v'.repeat(64) } }, 'metadata.labels Invalid'],
    ['large annotations', { annotations: { a: 'x'.repeat(262_144) } }, 'metadata.annotations TooLong'],
    ['both collector finalizers', { finalizers: ['orphan', 'foregroundDeletion'] }, 'metadata.finalizers Invalid'],
    ['two controllers', { ownerReferences: [owner, { ...owner, uid: 'v' }] }, 'metadata.ownerReferences Invalid'],
    ['an owner with no uid', { ownerReferences: [{ ...owner, uid: '' }] }, 'metadata.ownerReferences.uid Invalid'],
  ]) {
    it(`finds "${expected}" in ${what}`, () =>
      expect(shown(validateObjectMeta({ name: 'a', ...metadata }, undefined))).to.equal(expected));
  }
});
