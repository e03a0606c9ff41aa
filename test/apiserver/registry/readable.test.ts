import { isUtf8 } from 'node:buffer';
import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { storeCodec } from '../../../src/apiserver/registry/stored/store-codec.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { BETA_SHELVES, failureIn, fieldsIn, GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import { decodeDocument, PROTOBUF } from '../../support/protobuf.js';

const HALF = '🍕'.slice(0, 1);
const A = `${SHELVES}/a`;
const typed = (type) => ({ 'content-type': `application/${type}` });
const whole = (object) => ({ apiVersion: `${GROUP}/v1`, kind: 'Shelf', ...object });
const nested = (depth) => (depth === 0 ? 1 : { a: nested(depth - 1) });
const depthOf = (value) => (value instanceof Object ? 1 + Math.max(0, ...Object.values(value).map(depthOf)) : 0);
const cutting = (version) => ({
  ...version,
  fromHub: (hub) => version.fromHub({ ...hub, spec: { ...hub.spec, curator: hub.spec.title.slice(0, 1) } }),
});
const entry = (more) => ({
  manager: 'm',
  operation: 'Update',
  apiVersion: `${GROUP}/v1`,
  fieldsType: 'FieldsV1',
  fieldsV1: { 'f:spec': { 'f:title': {} } },
  ...more,
});

describe('what a strict client could not read', () => {
  const start = useApiServers();
  const serve = (strategy = {}, { admission = [], kind = kinds.Shelf } = {}) =>
    start({ api: { name: 'library', version: '1.0.0', resources: [defineResource(kind, strategy)], admission } });

  describe('half a surrogate pair', () => {
    const spec = { curator: `a${HALF}`, translations: { [HALF]: '🍕' }, extra: { text: '\\ud83c' } };
    const mended = { curator: 'a\ufffd', translations: { '\ufffd': '🍕' }, extra: { text: '\\ud83c' } };
    const operations = Object.entries(spec).map(([name, value]) => ({ op: 'add', path: `/spec/${name}`, value }));

    for (const [road, send] of Object.entries({
      'an update': async (api) => api.put(A, { ...(await api.get(A)).body, spec: { title: 'T', ...spec } }),
      'a merge patch': (api) => api.patch(A, { spec }),
      'a strategic patch': (api) => api.patch(A, { spec }, typed('strategic-merge-patch+json')),
      'a JSON patch': (api) => api.patch(A, operations, typed('json-patch+json')),
    })) {
      it(`becomes U+FFFD in ${road}`, async () => {
        const api = await serve();
        await api.post(SHELVES, shelf('a'));
        await send(api);
        const [stored] = (await api.get(SHELVES)).body.items;
        expect(stored.spec).to.deep.include(mended);
        expect(stored.metadata.managedFields[0].fieldsV1['f:spec']['f:translations']).to.have.keys('.', 'f:\ufffd');
      });
    }

    it('becomes U+FFFD before validation, so that two list keys that become one are refused', async () => {
      const reply = await (
        await serve()
      ).post(SHELVES, shelf('a', { books: [{ isbn: '\ud83c' }, { isbn: '\ud83d' }] }));
      expect(fieldsIn(reply)).to.deep.equal(['spec.books[1].isbn']);
    });

    it('is refused in an apply, which is YAML', async () => {
      const reply = await (
        await serve()
      ).patch(`${A}?fieldManager=m`, whole(shelf('a', spec)), typed('apply-patch+yaml'));
      expect(failureIn(reply)).to.match(/^400 .*half a surrogate pair/);
    });

    it('becomes U+FFFD when a strategy cuts a string in two', async () => {
      const api = await serve({ prepare: ({ spec }) => void (spec.curator = spec.title.slice(0, 1)) });
      await api.post(SHELVES, shelf('a', { title: '🍕' }));
      expect((await api.get(SHELVES)).body.items[0].spec.curator).to.equal('\ufffd');
    });

    it('becomes U+FFFD when a conversion cuts a string in two', async () => {
      const versions = kinds.Shelf.versions.map((version) => (version.name === 'v1' ? version : cutting(version)));
      const api = await serve({}, { kind: { ...kinds.Shelf, versions } });
      await api.post(SHELVES, shelf('a', { title: '🍕' }));
      expect((await api.get(BETA_SHELVES)).body.items[0].spec.keeper).to.equal('\ufffd');
    });

    it('becomes U+FFFD in a refusal, in JSON and in protobuf', async () => {
      const api = await serve({ validate: () => [{ reason: 'FieldValueInvalid', field: 'spec', message: HALF }] });
      expect((await api.post(SHELVES, shelf('a'))).body.details.causes[0].message).to.equal('\ufffd');
      const { bytes } = await api.post(SHELVES, shelf('a'), { accept: PROTOBUF });
      const messages = { Status: [{ name: 'details', number: 5, type: { message: 'Details' } }] };
      messages.Details = [{ name: 'cause', number: 4, type: { message: 'Cause' } }];
      messages.Cause = [{ name: 'message', number: 2, type: 'string' }];
      expect(decodeDocument({ root: 'Status', messages }, bytes).details.cause.message).to.equal('\ufffd');
    });

    it('becomes U+FFFD in an object that an older release stored', () => {
      const stored = Buffer.from(JSON.stringify(whole(shelf('a', spec))));
      const revive = (bytes) =>
        storeCodec([defineResource(kinds.Shelf)]).revive(`${GROUP}/shelves/east/a`, bytes).bytes;
      const bytes = revive(stored);
      expect(JSON.parse(bytes).spec).to.deep.include(mended);
      expect(revive(bytes), 'the same Buffer, once nothing is left to mend').to.equal(bytes);
    });

    it('becomes U+FFFD when the conversion of a stored object cuts a string in two', () => {
      const kind = { ...kinds.Shelf, versions: kinds.Shelf.versions.map(cutting) };
      const stored = JSON.stringify({ ...whole(shelf('a', { title: '🍕' })), apiVersion: `${GROUP}/v1beta1` });
      const { bytes } = storeCodec([defineResource(kind)]).revive(`${GROUP}/shelves/east/a`, Buffer.from(stored));
      expect(JSON.parse(bytes).spec.curator).to.equal('\ufffd');
    });

    it('keeps its owner where it is the key of a list item', async () => {
      const api = await serve();
      const fieldsV1 = { 'f:spec': { 'f:books': { [`k:${JSON.stringify({ isbn: HALF })}`]: {} } } };
      await api.post(SHELVES, shelf('a', { books: [{ isbn: HALF }] }));
      const { body } = await api.patch(A, { metadata: { managedFields: [entry({ fieldsV1 })] } });
      expect(body.metadata.managedFields[0].fieldsV1['f:spec']['f:books']).to.have.keys('k:{"isbn":"\ufffd"}');
    });
  });

  it('replaces bytes that are not UTF-8, in a body and in the name of a manager', async () => {
    const api = await serve();
    const body = Buffer.from(JSON.stringify(shelf('a', { curator: '\xed\xa0\xbc' })), 'latin1');
    await api.post(`${SHELVES}?fieldManager=%ED%A0%BC`, body);
    const { bytes, body: list } = await api.get(SHELVES);
    const [{ spec, metadata }] = list.items;
    expect([isUtf8(bytes), spec.curator, metadata.managedFields[0].manager]).to.deep.equal([true, '���', '���']);
  });

  describe('a time', () => {
    for (const due of [
      '0000-06-01T00:00:00Z',
      '0001-01-01T00:00:00+01:00',
      '9999-12-31T23:59:59-01:00',
      '2030-01-01T00:00:00.0123456789Z',
    ]) {
      it(`is refused as ${due}`, async () => {
        const reply = await (await serve()).post(SHELVES, shelf('a', { loans: { ann: { due } } }));
        expect(fieldsIn(reply)).to.deep.equal(['spec.loans.ann.due']);
      });
    }

    it('is taken from the year 1 to the year 9999', async () => {
      const loans = { ann: { due: '0001-01-01T00:00:00Z' }, bob: { due: '9999-12-31T23:59:59.999999999Z' } };
      expect((await (await serve()).post(SHELVES, shelf('a', { loans }))).code).to.equal(201);
    });

    for (const time of ['0000-01-01T00:00:00+01:00', '9999-12-31T23:59:59-01:00', '9999-12-31T23:59:59Z']) {
      it(`makes a client's managedFields count for nothing as ${time}`, async () => {
        const api = await serve();
        const { metadata } = (await api.post(SHELVES, shelf('a'))).body;
        const { body } = await api.patch(A, { metadata: { managedFields: [entry({ time })] } });
        expect(body.metadata.managedFields).to.deep.equal(metadata.managedFields);
      });
    }

    it('is refused in the managedFields that admission writes', async () => {
      const mutate = ({ object }) => ({
        ...object,
        metadata: { ...object.metadata, managedFields: [entry({ time: 'noon' })] },
      });
      const api = await serve({}, { admission: [{ name: 'Careless', mutate }] });
      expect(fieldsIn(await api.post(SHELVES, shelf('a')))).to.deep.equal(['metadata.managedFields[0].time']);
    });

    it('is dropped from the managedFields that an older release stored', () => {
      const managedFields = [entry({ time: '+010000-01-01T00:59Z' }), entry({ time: '2030-01-01T00:00:00Z' })];
      const stored = Buffer.from(JSON.stringify(whole(shelf('a', {}, { managedFields }))));
      const { bytes } = storeCodec([defineResource(kinds.Shelf)]).revive(`${GROUP}/shelves/east/a`, stored);
      expect(JSON.parse(bytes).metadata.managedFields).to.deep.equal([entry(), managedFields[1]]);
    });
  });

  describe('a value that server code writes', () => {
    for (const floor of [1.5, 2 ** 31, '1', null]) {
      it(`is refused as ${JSON.stringify(floor)} in an Int32`, async () => {
        const api = await serve({ prepare: ({ spec }) => void (spec.location = { room: 'hall', floor }) });
        expect(failureIn(await api.post(SHELVES, shelf('a')))).to.include(
          'spec.location.floor in body must be of type int32',
        );
      });
    }

    it('is refused in a transaction too', async () => {
      const commit = (tx, { after }) => {
        const spec = { ...after.spec, capacity: 1.5 };
        if (after.metadata.name === 'a') tx.create(kinds.Shelf, { metadata: { name: 'b', namespace: 'east' }, spec });
      };
      expect(fieldsIn(await (await serve({ commit })).post(SHELVES, shelf('a')))).to.deep.equal(['spec.capacity']);
    });
  });

  describe('nesting', () => {
    it('stays within the 127 levels that Rust reads, in the deepest reply', async () => {
      const api = await serve();
      expect(depthOf(shelf('a', { extra: nested(98) }))).to.equal(100);
      expect((await api.post(SHELVES, shelf('a', { extra: nested(98) }))).code).to.equal(201);
      const { take } = await api.watch(`${SHELVES}?includeObject=Object`, {
        accept: 'application/json;as=Table;g=meta.k8s.io;v=v1',
      });
      expect(depthOf((await take(1))[0])).to.equal(109);
      expect(fieldsIn(await api.post(SHELVES, shelf('b', { extra: nested(99) })))).to.deep.equal(['spec']);
    });

    it("is bounded in a client's managedFields too", async () => {
      const deep = (depth) => (depth === 0 ? {} : { 'f:a': deep(depth - 1) });
      const managedFields = [entry({ fieldsV1: { 'f:other': deep(130) } })];
      expect(fieldsIn(await (await serve()).post(SHELVES, shelf('a', {}, { managedFields })))).to.deep.equal([
        'metadata',
      ]);
    });

    it('does not keep an object that an older release stored from losing its finalizer', async () => {
      const api = await serve();
      const { body } = await api.post(SHELVES, shelf('a', {}, { finalizers: ['a.io/b'] }));
      const deep = { ...body, spec: { ...body.spec, extra: nested(190) } };
      await api.store.transact((tx) => tx.put(`${GROUP}/shelves/east/a`, deep), {
        signal: new AbortController().signal,
      });
      await api.delete(A);
      expect((await api.patch(A, { metadata: { finalizers: null } })).code).to.equal(200);
      expect((await api.get(A)).code).to.equal(404);
    });
  });
});
