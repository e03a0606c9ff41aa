import { expect } from 'chai';
import { describeCases, refused, watchFromNow } from './cases.js';

const as = (kind, version = 'v1') => ({ accept: `application/json;as=${kind};v=${version};g=meta.k8s.io` });
const TABLE = as('Table');
const METADATA = as('PartialObjectMetadata');

const metadataOf = ({ metadata }) => ({ kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata });

const attaches =
  (query, attachment) =>
  async ({ session, shelves }) => {
    const stored = await session.ok(shelves.create('a'));
    const { rows } = await session.ok({ ...shelves.list(query), headers: TABLE });
    expect(rows).to.deep.equal([{ cells: ['a', 'Poems', 50, null, 'age'], object: attachment(stored) }]);
  };

describeCases('tables', {
  'attaches the metadata to a row by default': attaches('', metadataOf),
  'attaches the metadata for includeObject=Metadata': attaches('includeObject=Metadata', metadataOf),
  'attaches the object for includeObject=Object': attaches('includeObject=Object', (stored) => stored),
  'attaches nothing for includeObject=None': attaches('includeObject=None', () => null),
  'refuses another includeObject': refused(
    ({ shelves }) => ({ ...shelves.list('includeObject=x'), headers: TABLE }),
    '400 BadRequest',
    'includeObject',
  ),
  async 'heads the columns of an object and of its status, in both versions of Table'({ session, shelves }) {
    await session.ok(shelves.create('a'));
    for (const [name, version] of [
      ['a', 'v1'],
      ['a/status', 'v1beta1'],
    ]) {
      const table = await session.ok({ ...shelves.get(name), headers: as('Table', version) });
      expect(table.apiVersion).to.equal(`meta.k8s.io/${version}`);
      expect(table.columnDefinitions.map((column) => `${column.name} ${column.priority}`)).to.deep.equal([
        'Name 0',
        'Title 0',
        'Capacity 1',
        'Phase 0',
        'Age 0',
      ]);
    }
  },
  async 'pages a table, and shows an empty one'({ session, shelves }) {
    expect((await session.ok({ ...shelves.list(), headers: TABLE })).rows).to.deep.equal([]);
    for (const name of ['a', 'b']) await session.ok(shelves.create(name));
    const { metadata } = await session.ok({ ...shelves.list('limit=1'), headers: TABLE });
    const { rows } = await session.ok({ ...shelves.list(`continue=${metadata.continue}`), headers: TABLE });
    expect([metadata.remainingItemCount, rows.map(({ cells }) => cells[0])]).to.deep.equal([1, ['b']]);
  },
  async 'heads only the first event of a watch'(context) {
    const watch = await watchFromNow(context, '', TABLE);
    for (const name of ['a', 'b']) await context.session.ok(context.shelves.create(name));
    const tables = (await watch.take(2)).map(({ object }) => [
      object.columnDefinitions?.length,
      object.rows[0].cells[0],
    ]);
    expect(tables).to.deep.equal([
      [5, 'a'],
      [undefined, 'b'],
    ]);
  },
});

describeCases('other views', {
  async 'gives only the metadata on get, list, patch and watch'(context) {
    const { session, shelves } = context;
    const watch = await watchFromNow(context, '', METADATA);
    const expected = metadataOf(await session.ok(shelves.create('a')));
    expect(await session.ok({ ...shelves.get('a'), headers: METADATA })).to.deep.equal(expected);
    expect(await session.ok({ ...shelves.mergePatch('a', {}), headers: METADATA })).to.deep.equal(expected);
    expect(await session.ok({ ...shelves.list(), headers: as('PartialObjectMetadataList') })).to.deep.include({
      kind: 'PartialObjectMetadataList',
      items: [expected],
    });
    expect(await watch.next()).to.deep.equal({ type: 'ADDED', object: expected });
  },
  "refuses a list's metadata for one object": refused(
    ({ shelves }) => ({ ...shelves.get('a'), headers: as('PartialObjectMetadataList') }),
    '406 NotAcceptable',
    '',
  ),
  async 'compresses a large reply, if asked, and never a small one'({ session, shelves }) {
    await session.ok(shelves.create('small'));
    await session.ok(shelves.create('large', { title: 'T', notices: ['n'.repeat(140_000)] }));
    const encodings = [];
    for (const [name, encoding] of [
      ['large', 'gzip'],
      ['', 'gzip'],
      ['small', 'gzip'],
      ['large', 'identity'],
    ]) {
      encodings.push((await session.send({ ...shelves.get(name), headers: { 'accept-encoding': encoding } })).encoding);
    }
    expect(encodings).to.deep.equal(['gzip', 'gzip', undefined, undefined]);
  },
  async 'serves an object, a list and a failure as YAML'({ session, shelves }) {
    const stored = await session.ok(shelves.create('a', { title: 'yes', curator: '010' }));
    const inYaml = (request) => session.send({ ...request, headers: { accept: 'application/yaml' } });
    expect(await inYaml(shelves.get('a'))).to.deep.include({ mediaType: 'application/yaml', body: stored });
    expect((await inYaml(shelves.list())).body.items).to.deep.equal([stored]);
    expect(await inYaml(shelves.get('b'))).to.include({ code: 404, mediaType: 'application/yaml' });
  },
});
