import { expect } from 'chai';
import { useApiServers } from '../../support/api-server.js';

// What the twin can judge is in test/e2e/differential. These need a clock, an authorizer or a race.
describe('server-side apply', () => {
  const start = useApiServers();
  const pathIn = (version) => `/apis/library.example.com/${version}/namespaces/hall/shelves/poems`;
  const shelf = (spec, metadata = {}, version = 'v1') => ({
    apiVersion: `library.example.com/${version}`,
    kind: 'Shelf',
    metadata: { name: 'poems', ...metadata },
    spec: { title: 'Poems', ...spec },
  });
  const apply = (server, manager, object, query = '') =>
    server.patch(`${pathIn(object.apiVersion.split('/')[1])}?fieldManager=${manager}${query}`, object, {
      'content-type': 'application/apply-patch+yaml',
    });
  const managersOf = ({ body }) => body.metadata.managedFields.map(({ manager }) => manager);

  it('needs the permission to create only when it creates', async () => {
    let mayCreate = false;
    const authorize = (_user, { verb }) => ({ kind: verb !== 'create' || mayCreate ? 'allow' : 'no-opinion' });
    const server = await start({ authorizer: { authorize } });
    const refused = await apply(server, 'a', shelf({}));
    expect(refused.body.message).to.match(/"poems" is forbidden: User "tester" cannot create resource "shelves"/);
    expect((await server.get(pathIn('v1'))).code).to.equal(404);

    mayCreate = true;
    expect((await apply(server, 'a', shelf({}))).code).to.equal(201);
    mayCreate = false;
    expect((await apply(server, 'a', shelf({ curator: 'Ann' }))).code).to.equal(200);
  });

  it('keeps what each of many simultaneous appliers sent, and creates once', async () => {
    const server = await start();
    const names = Array.from({ length: 30 }, (_, index) => `m${index}`);
    const replies = await Promise.all(names.map((name) => apply(server, name, shelf({}, { labels: { [name]: 'x' } }))));
    expect(replies.map(({ code }) => code).sort()).to.deep.equal([...Array(29).fill(200), 201]);
    const stored = await server.get(pathIn('v1'));
    expect(stored.body.metadata.labels).to.have.keys(names);
    expect(managersOf(stored)).to.have.members(names);
  });

  it('takes no revision when the strategy undoes the only change', async () => {
    let seconds = 0;
    const server = await start({ now: () => new Date(++seconds * 1000) });
    await apply(server, 'a', shelf({ title: ' Poems ' }));
    const before = await apply(server, 'b', { ...shelf({}, { labels: { a: 'b' } }), spec: undefined });
    expect((await apply(server, 'a', shelf({ title: ' Poems ' }))).body).to.deep.equal(before.body);
  });

  it('removes a renamed field only when its owners in both versions have let go', async () => {
    const server = await start();
    await apply(server, 'new', shelf({ curator: 'Ann' }));
    await apply(server, 'old', shelf({ keeper: 'Ann' }, {}, 'v1beta1'));
    expect((await apply(server, 'new', shelf({}))).body.spec.curator).to.equal('Ann');
    expect((await apply(server, 'old', shelf({}, {}, 'v1beta1'))).body.spec).not.to.have.property('keeper');
  });

  it('gives a field its default again when it is no longer applied, with a manager in another version too', async () => {
    const server = await start();
    await apply(server, 'new', shelf({ capacity: 7 }));
    await apply(server, 'old', shelf({}, {}, 'v1beta1'));
    expect((await apply(server, 'new', shelf({}))).body.spec.capacity).to.equal(50);
  });

  it('refuses to remove a required field', async () => {
    const server = await start();
    await apply(server, 'a', shelf({ curator: 'Ann' }));
    await apply(server, 'b', shelf({ title: undefined, keeper: 'Ann' }, {}, 'v1beta1'));
    const { body } = await apply(server, 'a', shelf({ title: undefined }));
    expect(body.details.causes).to.deep.equal([
      { reason: 'FieldValueRequired', message: 'Required value', field: 'spec.title' },
    ]);
  });

  describe('with entries that a client or an older release wrote', () => {
    const entry = (manager, fieldsV1, version = 'v1') => ({
      manager,
      operation: 'Apply',
      apiVersion: `library.example.com/${version}`,
      fieldsType: 'FieldsV1',
      fieldsV1,
    });
    async function serverWith(spec, managedFields) {
      const server = await start();
      await apply(server, 'a', shelf(spec));
      return { server, reply: await server.patch(pathIn('v1'), { metadata: { managedFields } }) };
    }
    const title = { 'f:spec': { 'f:title': {} } };

    it('drops one in a version that is not served', async () => {
      const { reply } = await serverWith({}, [entry('gone', title, 'v0'), entry('kept', title)]);
      expect(managersOf(reply)).to.deep.equal(['kept']);
    });

    it('gives a map that has become atomic to the owner of one of its keys', async () => {
      const { server } = await serverWith({ authorSelector: { a: 'b' } }, [
        entry('old', { 'f:spec': { 'f:authorSelector': { 'f:a': {} } } }),
      ]);
      const { body } = await apply(server, 'new', shelf({ authorSelector: { a: 'b', c: 'd' } }));
      expect(body.message).to.equal('Apply failed with 1 conflict: conflict with "old": .spec.authorSelector');
    });

    it("reads a list's keys in any order and spacing", async () => {
      const periodicals = { 'k:{ "name": "Punch", "language": "en" }': { 'f:archived': {} } };
      const { server } = await serverWith({ periodicals: [{ name: 'Punch', archived: true }] }, [
        entry('old', { 'f:spec': { 'f:periodicals': periodicals } }),
      ]);
      const { body } = await apply(server, 'new', shelf({ periodicals: [{ name: 'Punch', archived: false }] }));
      expect(body.details.causes[0].field).to.equal('.spec.periodicals[language="en",name="Punch"].archived');
    });

    it('refuses more than 1,000', async () => {
      const { reply } = await serverWith(
        {},
        Array.from({ length: 1001 }, (_, index) => entry(`m${index}`, title)),
      );
      expect(reply.body.message).to.match(/metadata.managedFields: Too many: 1001: must have at most 1000 items$/);
    });
  });

  it('merges the oldest updaters beyond ten', async () => {
    let seconds = 0;
    const server = await start({ now: () => new Date(++seconds * 1000) });
    await apply(server, 'applier', shelf({}));
    let reply;
    for (const name of 'abcdefghijkl')
      reply = await server.patch(`${pathIn('v1')}?fieldManager=${name}`, { metadata: { labels: { [name]: 'x' } } });
    expect(managersOf(reply)).to.deep.equal(['applier', 'ancient-changes', ...'defghijkl']);
    expect(reply.body.metadata.managedFields[1].fieldsV1).to.deep.equal({
      'f:metadata': { 'f:labels': { '.': {}, 'f:a': {}, 'f:b': {}, 'f:c': {} } },
    });
  });

  it('merges 20,000 updaters that a client sends, and loses none of their fields', async () => {
    const server = await start();
    await apply(server, 'applier', shelf({}));
    const managedFields = Array.from({ length: 20_000 }, (_, index) => ({
      manager: `m${index}`,
      operation: 'Update',
      apiVersion: 'library.example.com/v1',
      fieldsType: 'FieldsV1',
      fieldsV1: { [`f:${index}`]: {} },
    }));
    const { body } = await server.patch(pathIn('v1'), { metadata: { managedFields } });
    const owned = body.metadata.managedFields.map(({ fieldsV1 }) => Object.keys(fieldsV1).length);
    expect(owned).to.deep.equal([19_991, ...Array(9).fill(1)]);
  });

  it('counts every conflict under a very long key, and shows the start of the first 1,000', async () => {
    const server = await start();
    const fields = (value) => Object.fromEntries(Array.from({ length: 2000 }, (_, index) => [index, value]));
    const holding = (value) => shelf({ extra: { ['k'.repeat(500_000)]: fields(value) } });
    await apply(server, 'a', holding(1));
    const { body } = await apply(server, 'b', holding(2));
    expect(body.message).to.match(/^Apply failed with 2000 conflicts: /);
    expect(body.details.causes).to.have.length(1000);
    expect(body.details.causes[0].field).to.equal(`.spec.extra.${'k'.repeat(500)}...`);
  });
});
