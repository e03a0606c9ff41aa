import { buffer } from 'node:stream/consumers';
import { expect } from 'chai';
import { wireFields } from '../../../src/machinery/protobuf/wire-fields.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { BETA_SHELVES, GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import {
  acceptingMetadata,
  decodeDocument,
  encodeDocument,
  listOf,
  metaMessage,
  PROTOBUF,
} from '../../support/protobuf.js';

const SHELF = kinds.Shelf.versions.find(({ name }) => name === 'v1').protobuf;
const TYPE = { apiVersion: `${GROUP}/v1`, kind: 'Shelf' };
const SPEAKING = { accept: PROTOBUF, 'content-type': PROTOBUF };

describe('a protobuf client', () => {
  const start = useApiServers();
  let api;
  beforeEach(async () => (api = await start()));
  const statusIn = ({ bytes }) => decodeDocument(metaMessage('Status'), bytes);

  it('creates an object, and reads what a JSON client reads', async () => {
    const body = encodeDocument(SHELF, { ...TYPE, ...shelf('a', { tags: ['x'], extra: { deep: [1] } }) });
    const { code, headers, bytes } = await api.post(SHELVES, body, SPEAKING);
    expect([code, headers['content-type']]).to.deep.equal([201, PROTOBUF]);
    expect(decodeDocument(SHELF, bytes)).to.deep.equal((await api.get(`${SHELVES}/a`)).body);
  });

  it('lists more than fits in one piece, whole or as metadata', async () => {
    const notices = ['x'.repeat(1000)];
    await Promise.all(
      Array.from({ length: 15 }, async (_, batch) => {
        for (let index = 0; index < 15; index++) await api.post(SHELVES, shelf(`s${batch}-${index}`, { notices }));
      }),
    );
    const { items, ...head } = (await api.get(`${SHELVES}?limit=220`)).body;
    const whole = decodeDocument(listOf(SHELF), (await api.get(`${SHELVES}?limit=220`, SPEAKING)).bytes);
    expect({ ...whole, items: whole.items.map((item) => ({ ...TYPE, ...item })) }).to.deep.equal({ ...head, items });

    const { bytes } = await api.get(`${BETA_SHELVES}?limit=2`, acceptingMetadata('PartialObjectMetadataList'));
    expect(decodeDocument(listOf(metaMessage('PartialObjectMetadata')), bytes)).to.deep.include({
      kind: 'PartialObjectMetadataList',
      items: items.slice(0, 2).map(({ metadata }) => ({ metadata })),
    });
  });

  async function eventsOf(query) {
    const { upload, reply } = api.open('GET', `${SHELVES}?watch=1&${query}`, SPEAKING);
    upload.end();
    const { headers, stream } = await reply;
    expect(headers['content-type']).to.equal(`${PROTOBUF};stream=watch`);
    const events = [];
    for (let rest = await buffer(stream); rest.length > 0; rest = rest.subarray(4 + rest.readUInt32BE())) {
      const [type, object] = wireFields(rest.subarray(4, 4 + rest.readUInt32BE()));
      const message = String(type.value) === 'ERROR' ? metaMessage('Status') : SHELF;
      events.push([String(type.value), decodeDocument(message, [...wireFields(object.value)][0].value)]);
    }
    return events;
  }

  it('watches, with bookmarks and errors', async () => {
    const { body } = await api.post(SHELVES, shelf('a'));
    expect((await eventsOf('timeoutSeconds=1&allowWatchBookmarks=true')).at(0)).to.deep.equal(['ADDED', body]);
    await api.store.startEpoch();
    const [[type, { code }]] = await eventsOf(`resourceVersion=${body.metadata.resourceVersion}`);
    expect([type, code]).to.deep.equal(['ERROR', 410]);
  });

  it('deletes with options, and gets each Status as protobuf', async () => {
    await api.post(SHELVES, shelf('a'));
    const options = (more) =>
      encodeDocument(metaMessage('DeleteOptions'), { apiVersion: 'v1', kind: 'DeleteOptions', ...more });
    const remove = async (more) => statusIn(await api.delete(`${SHELVES}/a`, options(more), SPEAKING));
    expect(await remove({ preconditions: { uid: 'other' } })).to.include({ kind: 'Status', code: 409 });
    expect(await remove({ dryRun: ['All'] })).to.nested.include({ status: 'Success', 'details.name': 'a' });
    expect((await api.get(`${SHELVES}/a`)).code).to.equal(200);
  });

  it('is told what is wrong with a body', async () => {
    const messageFor = async (body) => statusIn(await api.post(SHELVES, body, SPEAKING)).message;
    expect(await messageFor('{}')).to.contain('protobuf must start with "k8s\\0"');
    expect(await messageFor(encodeDocument(SHELF, { ...TYPE, kind: 'Author' }))).to.contain('its kind is "Author"');
    const huge = encodeDocument(SHELF, { ...TYPE, ...shelf('a', { capacity: 2 ** 40 }) });
    expect(await messageFor(huge)).to.contain('spec.capacity must be <= 2147483647');
  });

  it('falls back to JSON for a version with no numbers, and for a Table', async () => {
    const typeFor = async (path, first) =>
      (await api.get(path, { accept: `${first}, application/json` })).headers['content-type'];
    expect(await typeFor(BETA_SHELVES, PROTOBUF)).to.equal('application/json');
    expect(await typeFor(SHELVES, `${PROTOBUF};as=Table;g=meta.k8s.io;v=v1`)).to.equal('application/json');
    expect((await api.get(BETA_SHELVES, SPEAKING)).code).to.equal(406);
    expect((await api.post(BETA_SHELVES, 'k8s\0', { 'content-type': PROTOBUF })).code).to.equal(415);
  });
});
