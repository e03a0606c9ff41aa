import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { namesIn, shelf, SHELVES, shelvesIn } from '../../fixtures/library-objects.js';
import { NOW, PROTOCOLS, useApiServers } from '../../support/api-server.js';

const as = (kind, version = 'v1') => `application/json;as=${kind};v=${version};g=meta.k8s.io`;
const TABLE = { accept: as('Table') };

describe('the form of a reply', () => {
  const start = useApiServers();
  let server, stored, elapsedMs;
  beforeEach(async () => {
    elapsedMs = 0;
    server = await start({ now: () => new Date(Date.parse(NOW) + elapsedMs) });
    stored = (await server.post(SHELVES, shelf('a', { books: [{ isbn: '1' }] }))).body;
  });

  for (const [path, accept, expected] of [
    [SHELVES, '*/*', 'library.example.com/v1 ShelfList'],
    [SHELVES, 'application/x-nonsense, application/*', 'library.example.com/v1 ShelfList'],
    [SHELVES, `${as('Table', 'v9')},${as('Table', 'v1beta1')},application/json`, 'meta.k8s.io/v1beta1 Table'],
    [SHELVES, `${as('Table')};q=0.5,application/json`, 'library.example.com/v1 ShelfList'],
    [SHELVES, as('PartialObjectMetadataList'), 'meta.k8s.io/v1 PartialObjectMetadataList'],
    [`${SHELVES}/a`, as('PartialObjectMetadata'), 'meta.k8s.io/v1 PartialObjectMetadata'],
    [`${SHELVES}/a/status`, as('Table'), 'meta.k8s.io/v1 Table'],
    [`${SHELVES}/a?watch=1`, '*/*', 'library.example.com/v1 Shelf'],
  ]) {
    it(`is ${expected} for ${accept} at ${path}`, async () => {
      const { body } = await server.get(path, { accept });
      expect(`${body.apiVersion} ${body.kind}`).to.equal(expected);
    });
  }

  it('is 406 when nothing fits, and then nothing is written', async () => {
    expect((await server.get(SHELVES, { accept: as('PartialObjectMetadata') })).code).to.equal(406);
    expect((await server.post(SHELVES, shelf('b'), { accept: 'application/x-nonsense' })).code).to.equal(406);
    expect(namesIn(await server.get(SHELVES))).to.deep.equal(['a']);
  });

  it('is a Table of the name, computed columns, marked fields and the age', async () => {
    elapsedMs = 239_000;
    const { body } = await server.get(SHELVES, TABLE);
    expect(body.columnDefinitions.map(({ name, format, priority }) => `${name}/${format}/${priority}`)).to.deep.equal([
      'Name/name/0',
      'Books//0',
      'Title//0',
      'Capacity//1',
      'Phase//0',
      'Age//0',
    ]);
    expect(body.metadata).to.deep.equal({ resourceVersion: stored.metadata.resourceVersion });
    expect(body.rows).to.deep.equal([
      {
        cells: ['a', 1, 'Poems', 50, null, '3m59s'],
        object: { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata: stored.metadata },
      },
    ]);
  });

  it('has in each row what includeObject asks for', async () => {
    const including = (what) => server.get(`${SHELVES}?includeObject=${what}`, TABLE);
    expect((await including('Object')).body.rows[0].object).to.deep.equal(stored);
    expect((await including('None')).body.rows[0].object).to.equal(null);
    expect((await including('Some')).code).to.equal(400);
  });

  it("names the columns in a watch's first event only", async () => {
    const watch = await server.watch(SHELVES, TABLE);
    await server.post(SHELVES, shelf('b'));
    expect(
      (await watch.take(2)).map(({ object }) => [object.rows[0].cells[0], object.columnDefinitions?.length]),
    ).to.deep.equal([
      ['a', 6],
      ['b', undefined],
    ]);
  });

  for (const path of [SHELVES, shelvesIn('empty'), `${SHELVES}/a`]) {
    it(`is indented at ${path}?pretty=true`, async () => {
      expect((await server.get(`${path}?pretty=true`)).text).to.equal(
        `${JSON.stringify((await server.get(path)).body, undefined, 2)}\n`,
      );
    });
  }

  for (const protocol of PROTOCOLS) {
    it(`is compressed over ${protocol} only when it is large and the client asks`, async () => {
      const client = await start({ protocol });
      for (const name of 'abcde') await client.post(SHELVES, shelf(name, { notices: ['x'.repeat(70_000)] }));
      const gzip = { 'accept-encoding': 'gzip' };
      const [plain, packed, small] = await Promise.all([
        client.get(SHELVES),
        client.get(SHELVES, gzip),
        client.get(`${SHELVES}/a`, gzip),
      ]);
      expect([plain, packed, small].map(({ headers }) => headers['content-encoding'])).to.deep.equal([
        undefined,
        'gzip',
        undefined,
      ]);
      expect(namesIn(plain).join('')).to.equal('abcde');
      expect(plain.headers['content-length']).to.equal(String(plain.bytes.length));
      expect(gunzipSync(packed.bytes).equals(plain.bytes)).to.equal(true);
    });

    it(`keeps each chunk whole over ${protocol}, though they share their memory`, async () => {
      const client = await start({ protocol });
      const notices = Array.from({ length: 200 }, (_, index) => String(1000 + index).repeat(5000));
      for (const text of notices) await client.post(SHELVES, shelf(`s${text.slice(0, 4)}`, { notices: [text] }));
      const [plain, packed] = await Promise.all([
        client.get(SHELVES),
        client.get(SHELVES, { 'accept-encoding': 'gzip' }),
      ]);
      for (const bytes of [plain.bytes, gunzipSync(packed.bytes)]) {
        const found = JSON.parse(bytes.toString()).items.map(({ spec }) => spec.notices[0]);
        expect(found.join() === notices.join()).to.equal(true);
      }
    });
  }
});
