import { expect } from 'chai';
import { BETA_SHELVES, failureIn, fieldsIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { NOW, useApiServers } from '../../support/api-server.js';

const A = `${SHELVES}/a`;
const CONFLICT = '409 Conflict: Operation cannot be fulfilled on shelves.library.example.com "a":';
const MODIFIED = `${CONFLICT} the object has been modified; please apply your changes to the latest version and try again`;
const INVALID = '422 Invalid: Shelf.library.example.com "a" is invalid:';

describe('update and merge patch', () => {
  const start = useApiServers();
  let server, stored;
  beforeEach(async () => {
    server = await start();
    stored = (await server.post(SHELVES, shelf('a', { tags: ['x', 'y'] }, { labels: { old: '1' } }))).body;
  });
  const withMetadata = (metadata) => ({ ...stored, metadata: { ...stored.metadata, ...metadata } });

  it('replaces the object, and keeps the fields that the server owns', async () => {
    const { resourceVersion, uid } = stored.metadata;
    const sent = shelf(
      'a',
      { title: 'Plays' },
      { resourceVersion, generation: 9, creationTimestamp: '2000-01-01T00:00:00Z' },
    );
    const { body } = await server.put(A, sent);
    expect(body.spec).to.deep.equal({ title: 'Plays', access: 'Public', capacity: 50 });
    const { managedFields, ...metadata } = body.metadata;
    expect(metadata).to.deep.equal({
      name: 'a',
      namespace: 'east',
      uid,
      creationTimestamp: NOW,
      generation: 2,
      resourceVersion: String(Number(resourceVersion) + 1),
    });
  });

  it('never creates', async () => {
    expect((await server.put(`${SHELVES}/b`, shelf('b'))).code).to.equal(404);
    expect((await server.patch(`${SHELVES}/b`, shelf('b'))).code).to.equal(404);
  });

  it('merges maps, replaces lists, removes on null and defaults again, in the version of the URL', async () => {
    await server.patch(`${BETA_SHELVES}/a`, {
      metadata: { labels: { old: null, new: '2' } },
      spec: { keeper: 'Ann', tags: ['z'], capacity: null },
    });
    const { body } = await server.get(A);
    expect(body.metadata.labels).to.deep.equal({ new: '2' });
    expect(body.spec).to.deep.equal({ title: 'Poems', curator: 'Ann', access: 'Public', capacity: 50, tags: ['z'] });
  });

  for (const [what, path, patch, generation] of [
    ['the spec', A, { spec: { capacity: 2 } }, 2],
    ['a label', A, { metadata: { labels: { b: 'c' } } }, 1],
    ['the status', `${A}/status`, { status: { phase: 'Ready' } }, 1],
  ]) {
    it(`has generation ${generation} after a change of ${what}`, async () => {
      const { metadata } = (await server.patch(path, patch)).body;
      expect([metadata.generation, metadata.resourceVersion - stored.metadata.resourceVersion]).to.deep.equal([
        generation,
        1,
      ]);
    });
  }

  for (const [what, write] of [
    ['the same object', () => server.put(A, stored)],
    ['an empty patch', () => server.patch(A, {})],
    ['what the strategy undoes', () => server.patch(A, { spec: { title: ' Poems ' } })],
    ['empty annotations', () => server.patch(A, { metadata: { annotations: {} } })],
    ['a status sent to the object', () => server.patch(A, { status: { phase: 'Ready' } })],
    ['a spec sent to the status', () => server.patch(`${A}/status`, shelf('a', { capacity: 0 }))],
  ]) {
    it(`writes nothing for ${what}`, async () => {
      expect((await write()).body).to.deep.equal(stored);
      expect(String(server.store.revision)).to.equal(stored.metadata.resourceVersion);
    });
  }

  it('replaces the status through its subresource, where it is validated, and keeps it through other writes', async () => {
    expect(fieldsIn(await server.put(`${A}/status`, { ...stored, status: { pages: -1 } }))).to.deep.equal([
      'status.pages',
    ]);
    await server.put(`${A}/status`, { ...stored, status: { pages: 3 } });
    await server.patch(A, { spec: { capacity: 2 }, status: null });
    expect((await server.get(`${A}/status`)).body.status).to.deep.equal({ pages: 3 });
  });

  it('shows the new generation and the old resourceVersion on a dry run', async () => {
    const { body } = await server.patch(`${A}?dryRun=All`, { spec: { capacity: 2 } });
    expect(body.metadata).to.deep.equal({ ...stored.metadata, generation: 2 });
    expect((await server.get(A)).body).to.deep.equal(stored);
  });

  it('applies all of 60 concurrent patches', async () => {
    const keys = Array.from({ length: 60 }, (_, index) => `k${index}`);
    const replies = await Promise.all(keys.map((key) => server.patch(A, { metadata: { labels: { [key]: '' } } })));
    expect(replies.map(({ code }) => code)).to.deep.equal(Array(60).fill(200));
    expect((await server.get(A)).body.metadata.labels).to.have.keys('old', ...keys);
  });

  it('lets one of several concurrent replacements win', async () => {
    const replies = await Promise.all(['x', 'y', 'z'].map((title) => server.put(A, { ...stored, spec: { title } })));
    expect(replies.map(({ code }) => code).sort()).to.deep.equal([200, 409, 409]);
  });

  it('refuses patches that would grow the object past 3 MiB', async () => {
    const grow = (key) => server.patch(A, { spec: { extra: { [key]: 'x'.repeat(1_600_000) } } });
    expect([(await grow('a')).code, (await grow('b')).code]).to.deep.equal([200, 413]);
    expect((await server.get(A)).body.spec.extra).to.have.keys('a');
  });

  for (const [what, write, failure] of [
    [
      'no resourceVersion',
      () => server.put(A, shelf('a')),
      '422 Invalid: shelves.library.example.com "a" is invalid: metadata.resourceVersion: Invalid value: 0: must be specified for an update',
    ],
    ['a stale resourceVersion', () => server.put(A, withMetadata({ resourceVersion: '1' })), MODIFIED],
    ['a stale resourceVersion in a patch', () => server.patch(A, { metadata: { resourceVersion: '1' } }), MODIFIED],
    [
      'another name',
      () => server.patch(A, { metadata: { name: 'b' } }),
      '400 BadRequest: the name of the object (b) does not match the name on the URL (a)',
    ],
    [
      'another uid',
      () => server.put(A, withMetadata({ uid: 'x' })),
      `${CONFLICT} Precondition failed: UID in precondition: x, UID in object meta: UID`,
    ],
    [
      'another uid in a patch',
      () => server.patch(A, { metadata: { uid: 'x' } }),
      `${INVALID} metadata.uid: Invalid value: "x": field is immutable`,
    ],
    [
      'a deletionTimestamp',
      () => server.put(A, withMetadata({ deletionTimestamp: NOW })),
      `${INVALID} metadata.deletionTimestamp: Invalid value: "${NOW}": field is immutable`,
    ],
    [
      'a patch that is a list',
      () => server.patch(A, []),
      '400 BadRequest: error decoding patch: a merge patch must be an object',
    ],
    [
      'a patch of the wrong type',
      () => server.patch(A, { spec: 1 }),
      `422 Invalid:  "" is invalid: patch: Invalid value: {"spec":1}: spec must be object, and is 1`,
    ],
  ]) {
    it(`refuses ${what}`, async () => {
      expect(failureIn(await write()).replace(stored.metadata.uid, 'UID')).to.equal(failure);
      expect((await server.get(A)).body).to.deep.equal(stored);
    });
  }
});
