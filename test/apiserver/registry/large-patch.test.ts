import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { BETA_SHELVES, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';

const A = `${SHELVES}/a`;
const LABEL = { metadata: { labels: { a: 'b' } } };
const LABEL_PATCHES = {
  'application/merge-patch+json': LABEL,
  'application/strategic-merge-patch+json': LABEL,
  'application/json-patch+json': [{ op: 'add', path: '/metadata/labels', value: { a: 'b' } }],
};
const periodicals = Array.from({ length: 500 }, (_, index) => ({ name: `p${index}`, archived: true }));
const fieldsOf = ({ body }, name) => body.metadata.managedFields.find(({ manager }) => manager === name)?.fieldsV1;
const withShelves = (resource) => ({ ...libraryApi, resources: [resource, defineResource(kinds.Author)] });

describe('a patch that leaves most of an object alone', () => {
  const start = useApiServers();
  async function stocked(api = libraryApi) {
    const server = await start({ api });
    return { server, created: await server.post(`${SHELVES}?fieldManager=maker`, shelf('a', { periodicals })) };
  }

  for (const [type, patch] of Object.entries(LABEL_PATCHES)) {
    it(`converts the spec three times and copies it never, as ${type}`, async () => {
      const calls = [];
      const counting = (version, method) => (object) => {
        if (object.spec) calls.push(method);
        return version[method](object);
      };
      const versions = kinds.Shelf.versions.map((version) => ({
        ...version,
        ...Object.fromEntries(['toHub', 'fromHub', 'copy'].map((method) => [method, counting(version, method)])),
      }));
      const { server, created } = await stocked(withShelves(defineResource({ ...kinds.Shelf, versions })));
      calls.length = 0;
      const { body } = await server.patch(A, patch, { 'content-type': type });
      expect(calls).to.deep.equal(['toHub', 'toHub', 'fromHub']);
      expect([body.metadata.labels, body.metadata.generation]).to.deep.equal([{ a: 'b' }, 1]);
      expect(body.spec).to.deep.equal(created.body.spec);
    });
  }

  it('still stores, counts and validates what a strategy changes in place', async () => {
    const strategy = {
      prepare({ metadata, spec }) {
        if (metadata.labels) spec.periodicals[0].name = metadata.labels.first;
      },
    };
    const { server } = await stocked(withShelves(defineResource(kinds.Shelf, strategy)));
    const { body } = await server.patch(A, { metadata: { labels: { first: 'daily' } } });
    expect([body.spec.periodicals[0].name, body.metadata.generation]).to.deep.equal(['daily', 2]);
    expect((await server.patch(A, { metadata: { labels: { first: 'p1' } } })).code).to.equal(422);
  });

  for (const [manager, path] of [
    ['maker', A],
    ['other', A],
    ['other', `${BETA_SHELVES}/a`],
  ]) {
    it(`keeps the many fields that the maker owns, when ${manager} labels ${path}`, async () => {
      const { server, created } = await stocked();
      const patched = await server.patch(`${path}?fieldManager=${manager}`, LABEL);
      expect(fieldsOf(patched, 'maker')['f:spec']).to.deep.equal(fieldsOf(created, 'maker')['f:spec']);
      expect(fieldsOf(patched, manager)['f:metadata']).to.deep.equal({ 'f:labels': { '.': {}, 'f:a': {} } });
      const again = await server.patch(`${path}?fieldManager=${manager}`, LABEL);
      expect(again.body.metadata.resourceVersion).to.equal(patched.body.metadata.resourceVersion);
    });
  }

  it('takes from the maker the one field among them that it changes', async () => {
    const { server, created } = await stocked();
    const patched = await server.patch(`${A}?fieldManager=other`, { spec: { title: 'Plays' } });
    const { 'f:title': title, ...rest } = fieldsOf(created, 'maker')['f:spec'];
    expect(fieldsOf(patched, 'maker')).to.deep.equal({ 'f:spec': rest });
    expect(fieldsOf(patched, 'other')).to.deep.equal({ 'f:spec': { 'f:title': title } });
  });

  it("keeps those fields when the maker's entry is merged with other old ones", async () => {
    const { server, created } = await stocked();
    for (let n = 0; n < 10; n++)
      await server.patch(`${A}?fieldManager=other${n}`, { metadata: { labels: { [`l${n}`]: '' } } });
    expect(fieldsOf(await server.get(A), 'ancient-changes')['f:spec']).to.deep.equal(
      fieldsOf(created, 'maker')['f:spec'],
    );
  });
});
