import { expect } from 'chai';
import { asBuiltIn, erraticMethod } from './allowances.js';
import { describeCases, expectRefusal, refused, withMetadata } from './cases.js';
import { kindsIn } from './requests.js';

const BAD_REQUEST = '400 BadRequest';
const CONFLICT = '409 Conflict';
const INVALID = '422 Invalid';
const MISSING = ['404 NotFound', 'shelves.library.example.com "b" not found'];
const STALE = [
  CONFLICT,
  'Operation cannot be fulfilled on shelves.library.example.com "a": the object has been modified; please apply your changes to the latest version and try again',
];
const OTHER_NAME = [BAD_REQUEST, 'the name of the object (b) does not match the name on the URL (a)'];
const REJECTED = [INVALID, ''];
const UNKNOWN_PATH = ['404 NotFound', 'the server could not find the requested resource'];
const NOT_ALLOWED = ['405 MethodNotAllowed', 'the server does not allow this method on the requested resource'];
const TOO_LARGE = '413 RequestEntityTooLarge';

const putWith =
  (metadata) =>
  ({ shelves, stored }) =>
    shelves.put('a', withMetadata(stored, metadata));
const patchWith =
  (metadata) =>
  ({ shelves }) =>
    shelves.mergePatch('a', { metadata });
const deleteWith =
  (options) =>
  ({ shelves }) =>
    shelves.delete('a', options);
const misdirected = (build) => refused((context) => ({ ...build(context), allow: [erraticMethod] }), ...NOT_ALLOWED);

describeCases('updates and patches that fail', {
  'does not get a missing object': refused(({ shelves }) => shelves.get('b'), ...MISSING),
  'refuses a name that no object can have': refused(
    ({ shelves }) => shelves.get('a%25b'),
    BAD_REQUEST,
    'Name parameter invalid: "a%b"',
  ),
  'refuses an unparsable resourceVersion on get': refused(
    ({ shelves }) => shelves.get('a', 'resourceVersion=x'),
    BAD_REQUEST,
    'resource version',
  ),
  'does not create on update': refused(
    ({ shelves }) => shelves.put('b', shelves.object('b', undefined, { resourceVersion: '1' })),
    ...MISSING,
  ),
  'does not patch a missing object': refused(({ shelves }) => shelves.mergePatch('b', {}), ...MISSING),
  'requires a resourceVersion on update': refused(
    putWith({ resourceVersion: undefined }),
    INVALID,
    'metadata.resourceVersion: Invalid value: 0: must be specified for an update',
    ['FieldValueInvalid metadata.resourceVersion'],
  ),
  'refuses an update with a stale resourceVersion': refused(putWith({ resourceVersion: '1' }), ...STALE),
  'refuses a patch with a stale resourceVersion': refused(patchWith({ resourceVersion: '1' }), ...STALE),
  'refuses an update with another name': refused(putWith({ name: 'b' }), ...OTHER_NAME),
  'refuses a patch with another name': refused(patchWith({ name: 'b' }), ...OTHER_NAME),
  'refuses an update with another uid': refused(
    putWith({ uid: 'x' }),
    CONFLICT,
    'Precondition failed: UID in precondition: x, UID in object meta: ',
  ),
  'refuses a patch with another uid': refused(
    patchWith({ uid: 'x' }),
    INVALID,
    'metadata.uid: Invalid value: "x": field is immutable',
    ['FieldValueInvalid metadata.uid'],
  ),
  'refuses to set deletionTimestamp': refused(
    putWith({ deletionTimestamp: '2020-01-01T00:00:00Z' }),
    INVALID,
    'field is immutable',
    ['FieldValueInvalid metadata.deletionTimestamp'],
  ),
  async 'refuses a new finalizer during deletion'({ session, shelves }) {
    await session.ok(shelves.create('a', undefined, { finalizers: ['x.io/f'] }));
    await session.ok(shelves.delete('a'));
    const outcome = await session.send(shelves.mergePatch('a', { metadata: { finalizers: ['x.io/f', 'x.io/g'] } }));
    expectRefusal(outcome, INVALID, 'found new finalizers []string{"x.io/g"}', [
      'FieldValueForbidden metadata.finalizers',
    ]);
  },
  'refuses an unparsable merge patch': refused(
    ({ shelves }) => shelves.mergePatch('a', '{'),
    BAD_REQUEST,
    'error decoding patch: ',
  ),
  'refuses a merge patch that is a list': refused(
    ({ shelves }) => shelves.mergePatch('a', []),
    BAD_REQUEST,
    'error decoding patch: ',
  ),
  'refuses a JSON patch that is an object': refused(
    ({ shelves }) => shelves.jsonPatch('a', {}),
    BAD_REQUEST,
    'error decoding patch: ',
  ),
  'refuses a JSON patch whose test fails': refused(
    ({ shelves }) => shelves.jsonPatch('a', [{ op: 'test', path: '/spec/title', value: 'x' }]),
    ...REJECTED,
  ),
  'refuses a JSON patch that removes a missing path': refused(
    ({ shelves }) => shelves.jsonPatch('a', [{ op: 'remove', path: '/spec/curator' }]),
    ...REJECTED,
  ),
  async 'lets a JSON patch test a missing key for null, and replace it'({ session, shelves }) {
    await session.ok(shelves.create('a'));
    const path = '/spec/curator';
    const { spec } = await session.ok(
      shelves.jsonPatch('a', [
        { op: 'test', path, value: null },
        { op: 'replace', path, value: 'Ann' },
      ]),
    );
    expect(spec.curator).to.equal('Ann');
  },
  'refuses force without apply': refused(
    ({ shelves }) => shelves.mergePatch('a', {}, 'force=true'),
    INVALID,
    'PatchOptions.meta.k8s.io "" is invalid: force: Forbidden: may not be specified for non-apply patch',
    ['FieldValueForbidden force'],
  ),
});

describeCases('deletes that fail', {
  'does not delete a missing object': refused(({ shelves }) => shelves.delete('b'), ...MISSING),
  'holds to a uid precondition': refused(
    deleteWith({ preconditions: { uid: 'x' } }),
    CONFLICT,
    'Operation cannot be fulfilled on Shelf.library.example.com "a": the UID in the precondition (x) does not match the UID in record',
  ),
  'holds to a resourceVersion precondition': refused(
    deleteWith({ preconditions: { resourceVersion: '1' } }),
    CONFLICT,
    'the ResourceVersion in the precondition (1) does not match the ResourceVersion in record',
  ),
  'refuses options that are broken JSON': refused(deleteWith('{'), BAD_REQUEST, 'DeleteOptions'),
  'refuses options of another kind': refused(deleteWith({ apiVersion: 'v1', kind: 'X' }), BAD_REQUEST, 'DeleteOptions'),
  'refuses an unknown policy': refused(
    deleteWith({ propagationPolicy: 'x' }),
    INVALID,
    'DeleteOptions.meta.k8s.io "" is invalid: propagationPolicy: ',
    ['FieldValueNotSupported propagationPolicy'],
  ),
  'refuses a policy beside orphanDependents': refused(
    deleteWith({ propagationPolicy: 'Orphan', orphanDependents: true }),
    INVALID,
    'DeleteOptions',
    ['FieldValueInvalid propagationPolicy'],
  ),
});

describeCases('requests that fit no endpoint', {
  'knows no other resource': refused(
    ({ shelves }) => ({ path: `${shelves.path()}x`, allow: [asBuiltIn({ ours: 404, twin: 404 })] }),
    ...UNKNOWN_PATH,
  ),
  'knows no other subresource': refused(
    ({ shelves }) => ({ ...shelves.get('a/x'), allow: [asBuiltIn({ ours: 404, twin: 404 })] }),
    ...UNKNOWN_PATH,
  ),
  'refuses POST on an item': misdirected(({ shelves }) => ({ path: shelves.path('a'), body: shelves.object('a') })),
  'refuses PUT on a collection': misdirected(({ shelves, stored }) => shelves.put('', stored)),
  'refuses POST across namespaces': misdirected(() => kindsIn('').shelves.create('b')),
  'refuses DELETE across namespaces': misdirected(() => kindsIn('').shelves.delete('', undefined, 'dryRun=All')),
  'refuses when no type is acceptable': refused(
    ({ shelves }) => ({ ...shelves.get('a'), headers: { accept: 'text/html' } }),
    '406 NotAcceptable',
    'only the following media types are accepted: ',
  ),
  "refuses one object's metadata for a list": refused(
    ({ shelves }) => ({
      ...shelves.list(),
      headers: { accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1' },
    }),
    '406 NotAcceptable',
    '',
  ),
  'refuses a body over 3 MiB': refused(
    ({ shelves }) => shelves.post(' '.repeat(3 * 1024 * 1024 + 1)),
    TOO_LARGE,
    'Request entity too large: limit is 3145728',
  ),
  'refuses over 10,000 JSON patch operations': refused(
    ({ shelves }) => shelves.jsonPatch('a', Array(10_001).fill({ op: 'test', path: '/kind', value: 'Shelf' })),
    TOO_LARGE,
    '10000',
  ),
  'refuses an unknown Content-Type': refused(
    ({ shelves }) => ({ ...shelves.create('b'), type: 'text/plain' }),
    '415 UnsupportedMediaType',
    'the body of the request was in an unknown format - accepted media types include: ',
  ),
  'refuses a patch that is labelled plain JSON': refused(
    ({ shelves }) => ({ ...shelves.mergePatch('a', {}), type: 'application/json' }),
    '415 UnsupportedMediaType',
    'application/merge-patch+json',
  ),
  async 'reads a POST without Content-Type as JSON'({ session, shelves }) {
    expect((await session.send({ ...shelves.create('a'), type: null })).code).to.equal(201);
  },
  async 'merges finalizers and owners in a strategic patch, as a built-in does'({ session, shelves }) {
    const owner = (uid) => ({ apiVersion: 'v1', kind: 'Unknown', name: uid, uid });
    await session.ok(
      shelves.create('a', undefined, { finalizers: ['x.io/f', 'x.io/g'], ownerReferences: [owner('x'), owner('y')] }),
    );
    const patch = {
      metadata: {
        '$deleteFromPrimitiveList/finalizers': ['x.io/f'],
        finalizers: ['x.io/h'],
        ownerReferences: [{ $patch: 'delete', uid: 'x' }],
      },
    };
    const { metadata } = await session.ok({
      ...shelves.strategicPatch('a', patch),
      allow: [asBuiltIn({ ours: 200, twin: 415 })],
    });
    expect(metadata.finalizers).to.have.members(['x.io/g', 'x.io/h']);
    expect(metadata.ownerReferences).to.deep.equal([owner('y')]);
  },
});
