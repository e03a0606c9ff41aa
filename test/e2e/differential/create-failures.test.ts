import { expect } from 'chai';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { asBuiltIn } from './allowances.js';
import { describeCases, expectRefusal, refused } from './cases.js';
import { kindsIn } from './requests.js';

const BAD_REQUEST = '400 BadRequest';
const INVALID = '422 Invalid';
const undecodable = [asBuiltIn({ ours: 400, twin: 422 })];
const withSpec =
  (spec) =>
  ({ shelves }) =>
    shelves.create('b', { title: 'T', ...spec });
const withMeta =
  (metadata) =>
  ({ shelves }) =>
    shelves.create('b', undefined, metadata);
const owner = (name, more) => ({ apiVersion: 'v1', kind: 'ConfigMap', name, uid: name, ...more });

describeCases('creates that fail', {
  'refuses a name that is taken': refused(
    ({ shelves }) => shelves.create('a'),
    '409 AlreadyExists',
    'shelves.library.example.com "a" already exists',
  ),
  async 'says when the name is taken by an object that is being deleted'({ session, shelves }) {
    await session.ok(shelves.create('a', undefined, { finalizers: ['x.io/f'] }));
    await session.ok(shelves.delete('a'));
    expectRefusal(await session.send(shelves.create('a')), '409 AlreadyExists', 'object is being deleted: shelves.');
  },
  'requires a name': refused(
    ({ shelves }) => shelves.create(),
    INVALID,
    'metadata.name: Required value: name or generateName is required',
    ['FieldValueRequired metadata.name'],
  ),
  async 'refuses a namespace that does not exist, and lists nothing there'({ session }) {
    const { shelves } = kindsIn('nowhere');
    expectRefusal(await session.send(shelves.create('a')), '404 NotFound', 'namespaces "nowhere" not found');
    expect((await session.ok(shelves.list())).items).to.deep.equal([]);
  },
  async 'refuses a namespace that is terminating'({ session }) {
    const namespace = await freshNamespace();
    const path = `/api/v1/namespaces/${namespace}`;
    const headers = { 'content-type': 'application/merge-patch+json' };
    await plane.client.requestOk(path, { method: 'PATCH', headers, body: { metadata: { finalizers: ['x.io/hold'] } } });
    await plane.client.requestOk(path, { method: 'DELETE' });
    const { shelves } = kindsIn(namespace);
    // Each side learns of the deletion from a watch.
    const outcome = await eventually(
      async () => {
        const attempt = await session.send(shelves.post(shelves.object('a'), 'dryRun=All'));
        expect(attempt.code).to.equal(403);
        return attempt;
      },
      { timeoutMs: 5000 },
    );
    expectRefusal(
      outcome,
      '403 Forbidden',
      `unable to create new content in namespace ${namespace} because it is being terminated`,
      ['NamespaceTerminating metadata.namespace'],
    );
  },
  'refuses a resourceVersion': refused(
    withMeta({ resourceVersion: '5' }),
    BAD_REQUEST,
    'resourceVersion should not be set on objects to be created',
  ),
  'refuses another namespace in the body': refused(
    withMeta({ namespace: 'default' }),
    BAD_REQUEST,
    'the namespace of the provided object does not match the namespace sent on the request',
  ),
  async 'drops the namespace of a cluster-scoped object'({ session, toppings }) {
    const { metadata } = await session.ok(
      toppings.post(toppings.object('basil', undefined, { namespace: 'default' }), 'dryRun=All'),
    );
    expect(metadata).not.to.have.property('namespace');
  },
  'refuses another apiVersion': refused(
    ({ shelves, betaShelves }) => shelves.post(betaShelves.object('b')),
    BAD_REQUEST,
    'the API version in the data (library.example.com/v1beta1) does not match the expected API version (library.example.com/v1)',
  ),
  'refuses another kind, as a built-in does': refused(
    ({ shelves }) => ({ ...shelves.post({ ...shelves.object('b'), kind: 'X' }), allow: undecodable }),
    BAD_REQUEST,
    'cannot be handled as a Shelf',
  ),
  async 'takes the kind and apiVersion from the URL, as a built-in does'({ session, shelves }) {
    const request = shelves.post({ metadata: { name: 'a' }, spec: { title: 'T' } });
    const shelf = await session.ok({ ...request, allow: [asBuiltIn({ ours: 201, twin: 400 })] });
    expect(shelf).to.include({ apiVersion: 'library.example.com/v1', kind: 'Shelf' });
  },
  'refuses broken JSON': refused(({ shelves }) => shelves.post('{"kind":'), BAD_REQUEST, 'Shelf'),
  'refuses an empty body': refused(({ shelves }) => shelves.post(''), BAD_REQUEST, 'Shelf'),
  'refuses a wrong JSON type, as a built-in does': refused(
    ({ shelves }) => ({ ...shelves.create('b', { title: 1 }), allow: undecodable }),
    BAD_REQUEST,
    'Shelf in version "v1" cannot be handled as a Shelf',
  ),
  'refuses a wrong JSON type in the metadata': refused(
    withMeta({ labels: { a: 1 } }),
    BAD_REQUEST,
    'Shelf in version "v1" cannot be handled as a Shelf',
  ),
  'refuses an unknown dryRun': refused(
    ({ shelves }) => shelves.post(shelves.object('b'), 'dryRun=x'),
    INVALID,
    'CreateOptions.meta.k8s.io "" is invalid: dryRun: Unsupported value: ["x"]: supported values: "All"',
    ['FieldValueNotSupported dryRun'],
  ),
  'refuses an unknown fieldValidation': refused(
    ({ shelves }) => shelves.post(shelves.object('b'), 'fieldValidation=x'),
    INVALID,
    'CreateOptions',
    ['FieldValueNotSupported fieldValidation'],
  ),
  'refuses a fieldManager over 128 bytes': refused(
    ({ shelves }) => shelves.post(shelves.object('b'), `fieldManager=${'m'.repeat(129)}`),
    INVALID,
    'CreateOptions',
    ['FieldValueTooLong fieldManager'],
  ),
});

describeCases('invalid metadata', {
  'refuses a name that is no subdomain': refused(withMeta({ name: 'A_b' }), INVALID, 'RFC 1123 subdomain', [
    'FieldValueInvalid metadata.name',
  ]),
  'refuses a name over 253 characters': refused(withMeta({ name: 'n'.repeat(254) }), INVALID, 'no more than 253', [
    'FieldValueInvalid metadata.name',
  ]),
  'refuses a label value over 63 characters': refused(
    withMeta({ labels: { a: 'v'.repeat(64) } }),
    INVALID,
    'no more than 63',
    ['FieldValueInvalid metadata.labels'],
  ),
  'refuses a label key that ends in a dash': refused(withMeta({ labels: { 'a-': 'v' } }), INVALID, 'name part', [
    'FieldValueInvalid metadata.labels',
  ]),
  'refuses annotations over 262,144 bytes, counting the keys': refused(
    withMeta({ annotations: { a: 'v'.repeat(262_144) } }),
    INVALID,
    '262144',
    ['FieldValueTooLong metadata.annotations'],
  ),
  'refuses both orphan and foregroundDeletion': refused(
    withMeta({ finalizers: ['orphan', 'foregroundDeletion'] }),
    INVALID,
    'cannot be both set',
    ['FieldValueInvalid metadata.finalizers'],
  ),
  'requires the four fields of an owner': refused(
    withMeta({ ownerReferences: [{}] }),
    INVALID,
    'must not be empty',
    ['apiVersion', 'kind', 'name', 'uid'].map((field) => `FieldValueInvalid metadata.ownerReferences.${field}`),
  ),
  'refuses two controllers': refused(
    withMeta({ ownerReferences: ['x', 'y'].map((name) => owner(name, { controller: true })) }),
    INVALID,
    'Only one reference can have Controller set to true',
    ['FieldValueInvalid metadata.ownerReferences'],
  ),
});

describeCases('invalid fields', {
  'gives every cause at once': refused(
    ({ shelves }) => shelves.create('b', { access: 'None', capacity: 0, curator: 'c'.repeat(64) }),
    INVALID,
    'Shelf.library.example.com "b" is invalid: [',
    [
      'FieldValueInvalid spec.capacity',
      'FieldValueNotSupported spec.access',
      'FieldValueRequired spec.title',
      'FieldValueTooLong spec.curator',
    ],
  ),
  'requires the spec': refused(({ shelves }) => shelves.create('b', null), INVALID, 'spec: Required value', [
    'FieldValueRequired spec',
  ]),
  'refuses a string that misses its pattern': refused(withSpec({ tags: ['A'] }), INVALID, "should match '^[a-z]+$'", [
    'FieldValueInvalid spec.tags[0]',
  ]),
  "refuses a value's first repeat in a set": refused(withSpec({ tags: ['a', 'a', 'a'] }), INVALID, 'Duplicate value', [
    'FieldValueDuplicate spec.tags[1]',
  ]),
  'refuses a repeated key': refused(withSpec({ books: [{ isbn: '1' }, { isbn: '1' }] }), INVALID, 'Duplicate value', [
    'FieldValueDuplicate spec.books[1].isbn',
  ]),
  'refuses two keys that repeat once defaulted': refused(
    withSpec({ periodicals: [{ name: 'n' }, { name: 'n', language: 'en' }] }),
    INVALID,
    'Duplicate value',
    ['FieldValueDuplicate spec.periodicals[1]'],
  ),
  'refuses too many items': refused(
    withSpec({ books: Array.from({ length: 51 }, (_, isbn) => ({ isbn: `${isbn}` })) }),
    INVALID,
    'at most 50 items',
    ['FieldValueTooMany spec.books'],
  ),
  "checks a map's values": refused(withSpec({ loans: { ann: { due: 'soon', renewals: -1 } } }), INVALID, 'date-time', [
    'FieldValueInvalid spec.loans.ann.renewals',
    'FieldValueTypeInvalid spec.loans.ann.due',
  ]),
  "names the field as the request's version does": refused(
    ({ betaShelves }) => betaShelves.create('b', { title: 'T', keeper: 'k'.repeat(64) }),
    INVALID,
    'spec.keeper',
    ['FieldValueTooLong spec.keeper'],
  ),
  "refuses a pizza's quantity over 100": refused(
    ({ pizzas }) => pizzas.create('b', { toppings: [{ name: 'tomato', quantity: 101 }] }),
    INVALID,
    'less than or equal to 100',
    ['FieldValueInvalid spec.toppings[0].quantity'],
  ),
});
