import { expect } from 'chai';
import { describeCases, expectRefusal, refused, withMetadata } from './cases.js';

const CONFLICT = '409 Conflict';
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const applied = (kind, manager, spec, metadata) =>
  kind.apply('a', kind.object('a', spec, metadata), `fieldManager=${manager}`);
const applyingBody =
  (change) =>
  ({ shelves }) =>
    shelves.apply('a', { ...shelves.object('a'), ...change }, 'fieldManager=m');
const applyingMetadata =
  (metadata) =>
  ({ shelves }) =>
    applied(shelves, 'm', undefined, metadata);
const statusApplied = (shelves, manager, phase) =>
  shelves.apply('a/status', { ...shelves.object('a'), spec: undefined, status: { phase } }, `fieldManager=${manager}`);

const managersOf = ({ metadata }) => metadata.managedFields?.map(({ manager, operation }) => `${operation} ${manager}`);
const fieldsOf = ({ metadata }, name) => metadata.managedFields.find(({ manager }) => manager === name).fieldsV1;
const conflictsOn = (...fields) => fields.map((field) => `FieldManagerConflict ${field}`);

describeCases('applies that fail', {
  'requires a fieldManager': refused(
    ({ shelves }) => shelves.apply('a', shelves.object('a')),
    '422 Invalid',
    'fieldManager: Required value: is required for apply patch',
    ['FieldValueRequired fieldManager'],
  ),
  'requires a kind': refused(applyingBody({ kind: undefined }), '400 BadRequest', 'invalid object type: '),
  'refuses another apiVersion': refused(
    applyingBody({ apiVersion: 'library.example.com/v1beta1' }),
    '400 BadRequest',
    'invalid object type: ',
  ),
  'refuses managedFields': refused(
    applyingMetadata({ managedFields: [{ manager: 'x' }] }),
    '400 BadRequest',
    'metadata.managedFields must be nil',
  ),
  'takes a resourceVersion as a precondition': refused(
    applyingMetadata({ resourceVersion: '1' }),
    CONFLICT,
    'the object has been modified',
  ),
  'creates nothing through the status': refused(
    ({ shelves }) => shelves.apply('b/status', shelves.object('b'), 'fieldManager=m'),
    '404 NotFound',
    '"b" not found',
  ),
  'creates nothing that has a uid': refused(
    ({ shelves }) => shelves.apply('b', shelves.object('b', undefined, { uid: 'x' }), 'fieldManager=m'),
    CONFLICT,
    'uid',
  ),
  'names the version of an Update owner in a conflict': refused(
    ({ shelves }) => applied(shelves, 'm', { title: 'U' }),
    CONFLICT,
    'Apply failed with 1 conflict: conflict with "differential" using library.example.com/v1: .spec.title',
    conflictsOn('.spec.title'),
  ),
});

describeCases('server-side apply', {
  async 'creates a missing object, and owns exactly the fields that were sent'({ session, shelves }) {
    const sent = shelves.object(
      'a',
      { title: 'T', books: [{ isbn: '1' }], notices: ['n'] },
      { finalizers: ['x.io/f'], creationTimestamp: null },
    );
    const { code, body } = await session.send(
      shelves.apply('a', { ...sent, status: { phase: 'Ready' } }, 'fieldManager=m'),
    );
    expect(code).to.equal(201);
    expect(fieldsOf(body, 'm')).to.deep.equal({
      'f:metadata': { 'f:finalizers': { 'v:"x.io/f"': {} } },
      'f:spec': { 'f:title': {}, 'f:notices': {}, 'f:books': { 'k:{"isbn":"1"}': { '.': {}, 'f:isbn': {} } } },
    });
  },
  async 'shares an equal value, and removes a field when its last owner leaves it out'({ session, shelves }) {
    await session.ok(applied(shelves, 'base', { title: 'T' }));
    await session.ok(applied(shelves, 'x', { curator: 'Ann' }));
    // An apply that changes no value leaves its entry without a time, which sorts first.
    expect(managersOf(await session.ok(applied(shelves, 'y', { curator: 'Ann' })))).to.deep.equal([
      'Apply y',
      'Apply base',
      'Apply x',
    ]);
    const leave = (manager) =>
      shelves.apply('a', { ...shelves.object('a'), spec: undefined }, `fieldManager=${manager}`);
    expect((await session.ok(leave('x'))).spec.curator).to.equal('Ann');
    const last = await session.ok(leave('y'));
    expect([last.spec.curator, managersOf(last)]).to.deep.equal([undefined, ['Apply base']]);
  },
  async 'merges finalizers as a set and owners by uid'({ session, shelves }) {
    const metadata = (id) => ({
      finalizers: [`x.io/${id}`],
      ownerReferences: [{ apiVersion: 'v1', kind: 'Unknown', name: id, uid: id }],
    });
    await session.ok(applied(shelves, 'x', undefined, metadata('x')));
    const { finalizers, ownerReferences } = (await session.ok(applied(shelves, 'y', undefined, metadata('y'))))
      .metadata;
    expect([finalizers, ownerReferences.map(({ uid }) => uid)]).to.deep.equal([
      ['x.io/x', 'x.io/y'],
      ['x', 'y'],
    ]);
  },
  async 'changes neither resourceVersion nor time when repeated, and sorts entries by time'({ session, shelves }) {
    const first = await session.ok(applied(shelves, 'z'));
    await session.nextEra();
    expect(await session.ok(applied(shelves, 'z'))).to.deep.equal(first);
    await session.ok(shelves.mergePatch('a', { spec: { capacity: 9 } }, 'fieldManager=a'));
    expect(managersOf(await session.ok(applied(shelves, 'b', { curator: 'Ann' })))).to.deep.equal([
      'Apply z',
      'Apply b',
      'Update a',
    ]);
  },
  async 'lists every conflict, and takes the fields by force'({ session, shelves }) {
    const spec = (value) => ({ title: `${value}`, books: [{ isbn: '1', copies: value }] });
    await session.ok(applied(shelves, 'x', spec(1)));
    expectRefusal(
      await session.send(applied(shelves, 'y', spec(2))),
      CONFLICT,
      'Apply failed with 2 conflicts: conflicts with "x":\n- ',
      conflictsOn('.spec.books[isbn="1"].copies', '.spec.title'),
    );
    const forced = await session.ok(applied(shelves, 'y&force=true', spec(2)));
    expect(fieldsOf(forced, 'x')).to.deep.equal({
      'f:spec': { 'f:books': { 'k:{"isbn":"1"}': { '.': {}, 'f:isbn': {} } } },
    });
  },
  async 'names the subresource of a status owner in a conflict'({ session, shelves }) {
    await session.ok(applied(shelves, 'x'));
    await session.ok(statusApplied(shelves, 'x', 'Ready'));
    expectRefusal(
      await session.send(statusApplied(shelves, 'y', 'Sorting')),
      CONFLICT,
      'conflict with "x" with subresource "status": .status.phase',
      conflictsOn('.status.phase'),
    );
  },
  async 'lets another write take a field, under the start of its User-Agent'({ session, shelves }) {
    await session.ok(applied(shelves, 'x'));
    const patched = await session.ok({
      ...shelves.mergePatch('a', { spec: { title: 'U' } }),
      headers: { 'user-agent': 'tool/1.2 (x/y)' },
    });
    expect(managersOf(patched)).to.deep.equal(['Update tool']);
  },
  async 'keeps an entry for each version of an Update, and one for an Apply'({ session, shelves, betaShelves }) {
    await session.ok(applied(shelves, 'x'));
    await session.ok(applied(betaShelves, 'x'));
    await session.ok(shelves.mergePatch('a', { spec: { capacity: 9 } }, 'fieldManager=x'));
    const last = await session.ok(betaShelves.mergePatch('a', { spec: { keeper: 'Ann' } }, 'fieldManager=x'));
    expect(managersOf(last)).to.deep.equal(['Apply x', 'Update x', 'Update x']);
  },
  async 'merges the oldest of more than ten Update entries'({ session, shelves }) {
    await session.ok(applied(shelves, 'x'));
    for (const name of 'bcdefghijkl')
      await session.ok(shelves.mergePatch('a', { metadata: { labels: { [name]: '' } } }, `fieldManager=${name}`));
    expect(fieldsOf(await session.ok(shelves.get('a')), 'ancient-changes')['f:metadata']['f:labels']).to.have.keys(
      '.',
      'f:b',
      'f:c',
    );
  },
  async 'keeps, replaces and clears managedFields as a write asks'({ session, shelves }) {
    const [entry] = (await session.ok(applied(shelves, 'x'))).metadata.managedFields;
    const write = async (managedFields) =>
      managersOf(
        await session.ok(shelves.put('a', withMetadata(await session.ok(shelves.get('a')), { managedFields }))),
      );
    expect(await write([])).to.deep.equal(['Apply x']);
    expect(await write([{ ...entry, manager: 'y' }])).to.deep.equal(['Apply y']);
    expect(await write([{}])).to.equal(undefined);
    expect(managersOf(await session.ok(shelves.mergePatch('a', { spec: { title: 'U' } })))).to.equal(undefined);
    expectRefusal(
      await session.send(applied(shelves, 'x')),
      CONFLICT,
      '"before-first-apply"',
      conflictsOn('.spec.title'),
    );
  },
  async "finds a conflict in the owner's version"({ session, pizzas, alphaPizzas }) {
    await session.ok(applied(alphaPizzas, 'x'));
    const outcome = await session.send(applied(pizzas, 'y', { toppings: [{ name: 'tomato', quantity: 2 }] }));
    expectRefusal(outcome, CONFLICT, 'conflict with "x": .spec.toppings', conflictsOn('.spec.toppings'));
  },
  async 'lets an atomic list remove an item that is owned in another version'({ session, pizzas, alphaPizzas }) {
    await session.ok(applied(pizzas, 'x', { toppings: [{ name: 'tomato' }, { name: 'salami' }] }));
    expect((await session.ok(applied(alphaPizzas, 'y'))).spec.toppings).to.deep.equal(['tomato']);
  },
  async 'lets only kubectl take over from client-side apply, and rewrites its annotation'({ session, shelves }) {
    await session.ok(
      shelves.create('a', undefined, { annotations: { [LAST_APPLIED]: JSON.stringify(shelves.object('a')) } }),
    );
    expect((await session.send(applied(shelves, 'x', { title: 'U' }))).code).to.equal(409);
    const { metadata } = await session.ok(applied(shelves, 'kubectl', { title: 'U' }));
    expect(JSON.parse(metadata.annotations[LAST_APPLIED]).spec).to.deep.equal({ title: 'U' });
  },
});
