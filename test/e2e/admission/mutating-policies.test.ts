import { expect } from 'chai';
import { toTwin } from '../../../src/testing/twin/conversion-webhook.js';
import { Session } from '../differential/harness.js';
import { kindsIn, LIBRARY } from '../differential/requests.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { twinGroups, useTwins } from '../support/twin.js';
import { keysOf } from './policies-support.js';

const API = '/apis/admissionregistration.k8s.io/v1beta1';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';

const merging = (expression) => ({ patchType: 'ApplyConfiguration', applyConfiguration: { expression } });
const spec = (fields) => merging(`Object{spec: Object.spec{${fields}}}`);
const patching = (...operations) => ({
  patchType: 'JSONPatch',
  jsonPatch: { expression: `[${operations.map((fields) => `JSONPatch{${fields}}`).join(', ')}]` },
});
const appending = (text) => spec(`title: object.spec.title + ${text}`);
const BROKEN = spec('title: object.spec.missing');
// No ConfigMaps: once its last policy with those has gone, kube-apiserver never sees another, and a later test needs them.
const PARAMS = { apiVersion: `${toTwin(LIBRARY)}/v1`, kind: 'Author' };
const byParam = (paramRef) => ({
  paramKind: PARAMS,
  mutations: [spec('translations: {params.metadata.name: params.spec.penName}')],
  binding: { paramRef: { parameterNotFoundAction: 'Deny', ...paramRef } },
});

/** Each policy is about the shelves that have its name as their label `case`. */
const POLICIES = {
  owner: { mutations: [merging('Object{metadata: Object.metadata{labels: {"owner": request.userInfo.username}}}')] },
  lists: {
    mutations: [spec('books: [Object.spec.books{isbn: "2", copies: 5}, Object.spec.books{isbn: "3"}], tags: ["b"]')],
  },
  patch: {
    mutations: [
      patching(
        'op: "add", path: "/metadata/labels/" + jsonpatch.escapeKey("a.io/b"), value: "c"',
        'op: "add", path: "/spec/notices", value: ["quiet"]',
        'op: "add", path: "/spec/location", value: Object.spec.location{room: "attic", floor: 3}',
        'op: "copy", from: "/spec/title", path: "/spec/curator"',
        'op: "remove", path: "/spec/capacity"',
      ),
      appending('string(object.spec.capacity)'),
      patching('op: "add", path: "/spec/unknown", value: 1'),
    ],
  },
  test: {
    mutations: [
      patching('op: "add", path: "/spec/curator", value: "ann"', 'op: "test", path: "/spec/title", value: "Odes"'),
      appending('"!"'),
    ],
  },
  'test-null': {
    mutations: [
      patching('op: "test", path: "/spec/curator", value: null', 'op: "add", path: "/spec/curator", value: "ann"'),
    ],
  },
  variables: {
    variables: [{ name: 'title', expression: 'object.spec.title' }],
    mutations: [spec('title: variables.title + "1"'), spec('title: variables.title + "2"')],
  },
  namespace: { mutations: [spec('curator: namespaceObject.metadata.name')] },
  conditions: {
    matchConditions: [{ name: 'odes', expression: 'object.spec.title == "Odes"' }],
    mutations: [appending('"!"')],
  },
  again: { reinvocationPolicy: 'IfNeeded', mutations: [appending('"!"')] },
  beta: { rules: { apiVersions: ['v1beta1'] }, mutations: [spec('keeper: object.apiVersion.split("/")[1]')] },
  exact: { rules: { apiVersions: ['v1beta1'] }, matchPolicy: 'Exact', mutations: [appending('"!"')] },
  named: byParam({ name: 'de' }),
  selected: byParam({ selector: { matchLabels: { language: 'yes' } } }),
  optional: byParam({ name: 'absent', parameterNotFoundAction: 'Allow' }),
  bereft: byParam({ name: 'gone' }),
  ignore: { failurePolicy: 'Ignore', mutations: [BROKEN, spec('notices: ["a"]'), appending('"!"')] },
  title: { mutations: [spec('title: "Given"')] },
  status: {
    rules: { resources: ['shelves/status'] },
    mutations: [
      merging('Object{spec: Object.spec{title: "Lost"}, status: Object.status{pages: oldObject.spec.capacity}}'),
    ],
  },
  fail: { mutations: [BROKEN, spec('curator: object.spec.absent')] },
  atomic: { mutations: [spec('authorSelector: {"a": "b"}')] },
  undeclared: { mutations: [spec('colour: "red"')] },
  misnamed: { mutations: [merging('Object{spec: Object.status{title: "a"}}')] },
  mistyped: { mutations: [spec('capacity: "many"')] },
  copy: { mutations: [spec('extra: object.spec.extra')] },
  'null-field': { mutations: [spec('notices: null')] },
  'null-label': { mutations: [merging('Object{metadata: Object.metadata{labels: {"case": null}}}')] },
  keyless: { mutations: [spec('books: [Object.spec.books{copies: 1}]')] },
  astray: { mutations: [patching('op: "add", path: "/spec/location/room", value: "attic"')] },
  'test-astray': { mutations: [patching('op: "test", path: "/spec/location/room", value: "attic"')] },
  'bad-condition': { matchConditions: [{ name: 'c', expression: 'object.spec.missing == 1' }], mutations: [BROKEN] },
  required: byParam({ name: 'absent' }),
  'unknown-kind': { ...byParam({ name: 'any' }), paramKind: { apiVersion: 'example.com/v1', kind: 'Nothing' } },
  'sent-status': {
    mutations: [
      patching('op: "add", path: "/status/pages", value: 3'),
      spec('curator: object.status.phase + string(object.status.pages)'),
    ],
  },
  'sent-spec': {
    rules: { resources: ['shelves/status'], apiVersions: ['v1beta1'] },
    mutations: [merging('Object{status: Object.status{pages: object.spec.capacity}}')],
  },
  fraction: { failurePolicy: 'Ignore', mutations: [spec('capacity: 2.5')] },
  huge: { failurePolicy: 'Ignore', mutations: [spec('capacity: 99999999999')] },
  'patched-fraction': { mutations: [patching('op: "add", path: "/spec/capacity", value: 2.5')] },
  mended: { mutations: [spec('capacity: 2.5'), spec('capacity: int(object.spec.capacity * 2.0)')] },
  'lost-fraction': { mutations: [merging('Object{status: Object.status{pages: 2.5}}')] },
  'namespace-fields': {
    mutations: [spec(`title: ${keysOf('namespaceObject')}, curator: ${keysOf('namespaceObject.metadata')}`)],
  },
  invalid: { mutations: [spec('capacity: 0')] },
};

describe('MutatingAdmissionPolicy, for a shelf and for the twin', () => {
  useTwins();
  const created = [];
  let session, shelves;
  const nameOf = (name) => `${session.namespace}-${name}`;
  const shelf = (name, fields = {}, labels = {}) =>
    shelves.object(name, { title: 'Poems', ...fields }, { labels: { case: name, ...labels } });
  const dryRun = (...args) => shelves.post(shelf(...args), 'dryRun=All');

  async function add(path, body) {
    await plane.client.requestOk(path, { body });
    created.push(`${path}/${body.metadata.name}`);
  }
  async function install([name, { rules, matchPolicy, binding, ...policy }]) {
    const metadata = { name: nameOf(name) };
    const apiGroups = [LIBRARY, twinGroups.get(LIBRARY)];
    const matchConstraints = {
      resourceRules: [{ apiGroups, apiVersions: ['*'], operations: ['*'], resources: ['shelves'], ...rules }],
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': session.namespace } },
      objectSelector: { matchLabels: { case: name } },
      matchPolicy,
    };
    await add(`${API}/mutatingadmissionpolicies`, {
      metadata,
      spec: { reinvocationPolicy: 'Never', matchConstraints, ...policy },
    });
    await add(`${API}/mutatingadmissionpolicybindings`, { metadata, spec: { policyName: metadata.name, ...binding } });
  }
  const untilTitled = (title) =>
    eventually(async () => {
      for (const side of [session.ours, session.twin]) {
        const { body } = await side.send(dryRun('last'));
        expect(body.spec?.title, body.message).to.equal(title);
      }
    });

  before('install the policies', async () => {
    session = new Session(await freshNamespace('mutating'));
    ({ shelves } = kindsIn(session.namespace));
    for (const [name, penName] of Object.entries({ de: 'Gedichte', fr: 'Poèmes' })) {
      await add(`/apis/${PARAMS.apiVersion}/authors`, {
        ...PARAMS,
        metadata: { name, labels: { language: 'yes' } },
        spec: { penName },
      });
    }
    const metadata = { name: nameOf('params') };
    await add(`${RBAC}/clusterroles`, {
      metadata,
      rules: [{ apiGroups: [toTwin(LIBRARY)], resources: ['authors'], verbs: ['list', 'watch'] }],
    });
    await add(`${RBAC}/clusterrolebindings`, {
      metadata,
      roleRef: { kind: 'ClusterRole', name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', namespace: 'library-apiserver', name: 'server' }],
    });
    await Promise.all(Object.entries(POLICIES).map(install));
    // Both sides see changes in order, so once this one bites, so do all before it.
    await install(['last', { mutations: [appending('"!"')] }]);
    await untilTitled('Poems!');
    await eventually(() => session.ok(dryRun('named')));
  });
  after('remove the policies', async () => {
    for (const path of created) await plane.client.requestOk(path, { method: 'DELETE' });
    await untilTitled('Poems');
  });

  const MUTATED = [
    [
      'merges lists by their keys, and defaults what it adds',
      'lists',
      { books: [{ isbn: '1' }, { isbn: '2', title: 'Odes' }], tags: ['a'] },
      {
        books: [
          { isbn: '1', copies: 1 },
          { isbn: '2', title: 'Odes', copies: 5 },
          { isbn: '3', copies: 1 },
        ],
        tags: ['a', 'b'],
      },
    ],
    [
      'applies a JSON patch, and defaults before the next mutation',
      'patch',
      { capacity: 7 },
      { title: 'Poems50', curator: 'Poems', notices: ['quiet'], location: { room: 'attic', floor: 3 } },
    ],
    ['skips a patch whose test fails', 'test', {}, { title: 'Poems!' }],
    ['applies a patch whose test holds', 'test', { title: 'Odes' }, { title: 'Odes!', curator: 'ann' }],
    ['skips a patch that tests a missing key for null', 'test-null', {}, {}],
    ['keeps a null in free-form data', 'copy', { extra: { a: null } }, { extra: { a: null } }],
    ['works out variables anew for each mutation', 'variables', {}, { title: 'Poems12' }],
    ['runs when its conditions hold', 'conditions', { title: 'Odes' }, { title: 'Odes!' }],
    ['does not run when one is false', 'conditions', {}, {}],
    ['runs twice with IfNeeded', 'again', {}, { title: 'Poems!!' }],
    ['works in an equivalent version', 'beta', {}, { curator: 'v1beta1' }],
    ['leaves another version alone, if the match must be exact', 'exact', {}, {}],
    ['takes a named param', 'named', {}, { translations: { de: 'Gedichte' } }],
    ['runs for each selected param', 'selected', {}, { translations: { de: 'Gedichte', fr: 'Poèmes' } }],
    ['does not run without an optional param', 'optional', {}, {}],
    ['goes on after failures that are ignored', 'ignore', {}, { title: 'Poems!' }],
    ['lets a later mutation mend a fraction in an integer', 'mended', {}, { capacity: 5 }],
    ['may put a fraction in an integer that is discarded', 'lost-fraction', {}, {}],
    [
      "sees the namespace's fields",
      'namespace-fields',
      {},
      { title: 'metadata spec status', curator: 'creationTimestamp labels name resourceVersion uid' },
    ],
    ['supplies a required field', 'title', { title: undefined }, { title: 'Given' }],
  ];
  for (const [title, name, sent, expected] of MUTATED) {
    it(title, async () => {
      const body = await session.ok(dryRun(name, sent));
      expect(body.spec).to.deep.equal({ title: 'Poems', access: 'Public', capacity: 50, ...expected });
    });
  }

  it('sees the namespace', async () => {
    expect((await session.ok(dryRun('namespace'))).spec.curator).to.equal(session.namespace);
  });

  it('replaces a forged label on every kind of write, owns nothing, and lets a delete pass', async () => {
    const forged = shelf('owner', {}, { owner: 'forged' });
    const writes = [
      shelves.post(shelf('owner')),
      shelves.mergePatch('owner', { metadata: { labels: { owner: 'forged' } }, spec: { capacity: 2 } }),
      shelves.apply('owner', forged, 'fieldManager=ann&force=true'),
      shelves.get('owner'),
    ];
    const bodies = [];
    for (const write of writes) bodies.push(await session.ok(write));
    expect(bodies.map(({ metadata }) => metadata.labels.owner)).to.deep.equal(Array(4).fill('admin'));
    expect(JSON.stringify(bodies[0].metadata.managedFields)).not.to.include('owner');
    await session.ok(shelves.delete('owner'));
  });

  it('looks at no condition and no param on a delete', async () => {
    await session.ok(shelves.post(shelf('conditions')));
    await session.ok(shelves.delete('conditions'));

    const author = `/apis/${PARAMS.apiVersion}/authors`;
    await plane.client.requestOk(author, { body: { ...PARAMS, metadata: { name: 'gone' }, spec: { penName: 'a' } } });
    const untilDryRunGets = (code) =>
      eventually(async () => {
        for (const side of [session.ours, session.twin]) {
          const probe = shelves.object('probe', undefined, { labels: { case: 'bereft' } });
          expect((await side.send(shelves.post(probe, 'dryRun=All'))).code).to.equal(code);
        }
      });
    await untilDryRunGets(201);
    await session.ok(shelves.post(shelf('bereft')));
    await plane.client.requestOk(`${author}/gone`, { method: 'DELETE' });
    await untilDryRunGets(403);
    await session.ok(shelves.delete('bereft'));
  });

  it('changes only the status on a write to the status', async () => {
    await session.ok(shelves.post(shelf('status')));
    const body = await session.ok(shelves.mergePatch('status/status', { status: { phase: 'Ready' } }));
    expect([body.spec.title, body.status]).to.deep.equal(['Poems', { phase: 'Ready', pages: 50 }]);
  });

  it('sees and edits a status that is sent with the object, which is then discarded', async () => {
    const sent = { ...shelf('sent-status'), status: { phase: 'Ready', pages: -1 } };
    for (const write of [
      shelves.post(sent, 'dryRun=All'),
      shelves.apply('sent-status', sent, 'fieldManager=ann&dryRun=All'),
    ]) {
      const body = await session.ok(write);
      expect([body.spec.curator, body.status]).to.deep.equal(['Ready3', undefined]);
    }
  });

  it('sees a spec that is sent to the status, though it is invalid', async () => {
    await session.ok(shelves.post(shelf('sent-spec')));
    const body = await session.ok(shelves.mergePatch('sent-spec/status', { spec: { title: null, capacity: 0 } }));
    expect([body.spec.title, body.spec.capacity, body.status]).to.deep.equal(['Poems', 50, { pages: 0 }]);
  });

  for (const name of ['fraction', 'huge', 'patched-fraction']) {
    it(`gets 422 for a number that does not fit an int32 (${name})`, async () => {
      for (const side of [session.ours, session.twin]) {
        const { code, body } = await side.send(dryRun(name));
        expect(code, body.message).to.equal(422);
        expect(body.message).to.include('spec.capacity');
      }
    });
  }

  it('has its result validated', async () => {
    expect((await session.send(dryRun('invalid'))).code).to.equal(422);
  });

  const UNTYPED = 'error applying patch: failed to convert patch object to typed object: ';
  const DENIED = [
    ['each expression that fails', 'fail', 'resulted in error: no such key: missing'],
    ['a condition that fails', 'bad-condition', 'resulted in error: no such key: missing'],
    ['an atomic value', 'atomic', 'may not mutate atomic arrays, maps or structs: .spec.authorSelector'],
    ['an undeclared field', 'undeclared', `${UNTYPED}.spec.colour: field not declared in schema`],
    ['a required param that is missing', 'required', 'failed to configure binding: no params found'],
    [
      'an unknown param kind',
      'unknown-kind',
      'failed to configure policy: failed to find resource referenced by paramKind',
    ],
  ];
  for (const [title, name, why] of DENIED) {
    it(`denies ${title}, in the same words`, async () => {
      const [ours, twin] = await Promise.all([session.ours.send(dryRun(name)), session.twin.send(dryRun(name))]);
      expect(ours.body).to.deep.equal(twin.body);
      expect(ours.code).to.equal(403);
      expect(ours.body.message).to.include(why);
    });
  }

  const DENIED_IN_OWN_WORDS = [
    ["a type name that is not the field's", 'misnamed', 'type mismatch'],
    ['a value of the wrong type', 'mistyped', UNTYPED],
    ['a field that is null', 'null-field', `${UNTYPED}.spec.notices: `],
    ["a null among a map's values", 'null-label', `${UNTYPED}.metadata.labels.case: `],
    ['a list item with no key', 'keyless', UNTYPED],
    ['a patch of a path that is not there', 'astray', 'JSON Patch: '],
    ['a test of a path that is not there', 'test-astray', 'JSON Patch: '],
  ];
  for (const [title, name, why] of DENIED_IN_OWN_WORDS) {
    it(`denies ${title}`, async () => {
      expect((await session.send(dryRun(name))).code).to.equal(403);
      for (const side of [session.ours, session.twin]) {
        const { message } = (await side.send(dryRun(name))).body;
        expect(message)
          .to.include(`policy '${nameOf(name)}' with binding '${nameOf(name)}' denied request: `)
          .and.include(why);
      }
    });
  }
});
