import { expect } from 'chai';
import { plane } from '../support/index.js';
import { causesOf, useSessions } from './harness.js';
import { kindsIn } from './requests.js';

describe('where a built-in kind and a CRD differ, this server answers as the built-in does', () => {
  const openSession = useSessions();

  // A Service has what a Shelf has: an Int32, a map of strings and a list with keys.
  const service = {
    path: (namespace) => `/api/v1/namespaces/${namespace}/services`,
    spec: { clusterIP: 'None' },
    int32: (port) => ({ ports: [{ port }] }),
    map: 'selector',
  };
  const shelf = {
    path: (namespace) => kindsIn(namespace).shelves.path(),
    spec: { title: 'Poems' },
    int32: (capacity) => ({ capacity }),
    map: 'translations',
  };

  const post = (at, { spec }, more, top = {}) =>
    plane.client.request(at, { body: { ...top, metadata: { name: 'a' }, spec: { ...spec, ...more } } });
  async function patch(at, kind, body) {
    await post(at, kind);
    return plane.client.request(`${at}/a`, {
      method: 'PATCH',
      body,
      headers: { 'content-type': 'application/merge-patch+json' },
    });
  }
  const outcome = ({ status, body }) => [status, ...causesOf(body)];

  const cases = {
    'a body without kind or apiVersion': [[201], async (at, kind) => outcome(await post(at, kind))],
    'a wrong JSON type': [[400], async (at, kind) => outcome(await post(at, kind, kind.int32('x')))],
    'an Int32 beyond 32 bits': [[400], async (at, kind) => outcome(await post(at, kind, kind.int32(2 ** 31)))],
    'null in a map of strings': [
      { a: '' },
      async (at, kind) => (await post(at, kind, { [kind.map]: { a: null } })).body.spec[kind.map],
    ],
    'a patch that gives a wrong type': [
      [422, 'FieldValueInvalid patch'],
      async (at, kind) => outcome(await patch(at, kind, { spec: kind.int32('x') })),
    ],
    'a patch that changes apiVersion': [
      [422, 'FieldValueInvalid patch'],
      async (at, kind) => outcome(await patch(at, kind, { apiVersion: 'v9' })),
    ],
  };
  for (const [name, [expected, ask]] of Object.entries(cases)) {
    it(name, async () => {
      const { namespace } = await openSession();
      const answers = {
        builtIn: await ask(service.path(namespace), service),
        ours: await ask(shelf.path(namespace), shelf),
      };
      expect(answers).to.deep.equal({ builtIn: expected, ours: expected });
    });
  }

  it('and warns of an unknown member in a JSON patch, as both do', async () => {
    const session = await openSession();
    const { shelves } = kindsIn(session.namespace);
    await session.ok(shelves.create('a'));
    const { warnings } = await session.send(
      shelves.jsonPatch('a', [{ op: 'add', path: '/spec/curator', value: 'Ann', why: 'x' }]),
    );
    expect(warnings).to.deep.equal(['299 - "json patch unknown field \\"[0].why\\""']);
  });
});
