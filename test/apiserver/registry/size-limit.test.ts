import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { sizeLimitOf } from '../../../src/apiserver/registry/size-limit.js';
import { MemoryBackend } from '../../../src/apiserver/storage/backends/memory.js';
import { writeYaml } from '../../../src/machinery/codec/write-yaml.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { AUTHORS, billOfMaterials, failureIn, GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import { encodeDocument, PROTOBUF } from '../../support/protobuf.js';

const MIB = 1024 * 1024;
const A = `${SHELVES}/a`;
const TOO_LARGE = '413 RequestEntityTooLarge: Request entity too large:';
const typed = (type) => ({ 'content-type': type });
const AS_APPLY = typed('application/apply-patch+yaml');
const AS_JSON_PATCH = typed('application/json-patch+json');

const withLimit = (maxObjectBytes) => ({
  ...libraryApi,
  resources: [defineResource(kinds.Shelf, { maxObjectBytes }), defineResource(kinds.Author)],
});
const whole = (spec, metadata = {}) => ({ apiVersion: `${GROUP}/v1`, kind: 'Shelf', ...shelf('a', spec, metadata) });
const text = (mebibytes, letter = 'x') => letter.repeat(mebibytes * MIB);
const zeros = (count) => Array(count).fill(0);
const nested = (levels) => (levels === 0 ? 1 : { a: nested(levels - 1) });

describe('the size limit', () => {
  const start = useApiServers();

  it("is a kind's own, and the default for the others", async () => {
    const server = await start({ api: withLimit(5 * MIB) });
    expect((await server.post(SHELVES, whole({ notices: [text(4)] }))).code).to.equal(201);
    expect(failureIn(await server.post(SHELVES, whole({ notices: [text(5)] })))).to.equal(
      `${TOO_LARGE} limit is 5242880 (the maxObjectBytes of Shelf, which --max-object-size overrides)`,
    );
    expect(failureIn(await server.post(AUTHORS, { metadata: { name: 'a' }, spec: { notes: text(4) } }))).to.equal(
      `${TOO_LARGE} limit is 3145728 (the default, which --max-object-size overrides)`,
    );
  });

  it('is that of --max-object-size for every kind, whether that is higher or lower', async () => {
    const server = await start({ api: withLimit(8 * MIB), flags: { maxObjectBytes: 5 * MIB } });
    expect((await server.post(AUTHORS, { metadata: { name: 'a' }, spec: { notes: text(4) } })).code).to.equal(201);
    expect(failureIn(await server.post(SHELVES, whole({ notices: [text(6)] })))).to.equal(
      `${TOO_LARGE} limit is 5242880 (set by --max-object-size)`,
    );
  });

  for (const bytes of [1023, 64 * MIB + 1, 2000.5, NaN]) {
    it(`cannot be ${bytes} bytes`, () => {
      expect(() => sizeLimitOf(withLimit(bytes).resources[0], MIB)).to.throw(
        'the maxObjectBytes of Shelf must be a whole number of bytes from 1 KiB to 64 MiB',
      );
    });
  }

  it('refuses a body by its Content-Length, before any of it is sent', async () => {
    const { upload, reply } = (await start()).open('POST', SHELVES, { 'content-length': 3 * MIB + 1 });
    expect((await reply).code).to.equal(413);
    upload.destroy();
  });

  it('refuses a patch that would grow the object past it', async () => {
    const server = await start({ flags: { maxObjectBytes: 2000 } });
    await server.post(SHELVES, whole({ notices: ['x'.repeat(1000)] }));
    expect(failureIn(await server.patch(A, { spec: { extra: { a: 'x'.repeat(1000) } } }))).to.match(
      /^413 .* the object would take 2\d{3} bytes, and the limit is 2000 \(set by --max-object-size\)$/,
    );
  });

  describe('when it is raised', () => {
    const notices = [text(4, 'y')];
    const { protobuf } = kinds.Shelf.versions.find(({ name }) => name === 'v1');
    const replacement = ({ resourceVersion }) => whole({ notices }, { resourceVersion });

    for (const [name, write] of Object.entries({
      JSON: (server, live) => server.put(A, replacement(live)),
      YAML: (server, live) => server.put(A, writeYaml(replacement(live)), typed('application/yaml')),
      protobuf: (server, live) => server.put(A, encodeDocument(protobuf, replacement(live)), typed(PROTOBUF)),
      'a merge patch': (server) => server.patch(A, { spec: { notices } }),
      'a strategic merge patch': (server) =>
        server.patch(A, { spec: { notices } }, typed('application/strategic-merge-patch+json')),
      'a JSON patch': (server) =>
        server.patch(A, [{ op: 'add', path: '/spec/notices', value: notices }], AS_JSON_PATCH),
      'an apply': (server) => server.patch(`${A}?fieldManager=m`, writeYaml(whole({ notices })), AS_APPLY),
    })) {
      it(`takes 4 MiB as ${name}, and a watch gets it`, async () => {
        const server = await start({ api: withLimit(5 * MIB) });
        const { metadata } = (await server.post(SHELVES, whole({}))).body;
        const { take } = await server.watch(`${SHELVES}?resourceVersion=${metadata.resourceVersion}`);
        expect((await write(server, metadata)).code).to.equal(200);
        const [{ object }] = await take(1);
        expect(object.spec.notices[0] === notices[0]).to.equal(true);
      });
    }

    it('takes a large body for a subresource', async () => {
      const server = await start({ api: withLimit(5 * MIB) });
      const { body } = await server.post(SHELVES, whole({ notices }));
      const reply = await server.put(`${A}/status`, { ...body, status: { phase: 'Ready' } });
      expect([reply.code, reply.body.status]).to.deep.equal([200, { phase: 'Ready' }]);
    });

    it('lets aliases and copies stand for as much', async () => {
      const server = await start({ api: withLimit(10 * MIB) });
      const yaml = `metadata: {name: a}\nspec: {title: t, notices: [&big ${text(4)}, *big]}`;
      expect((await server.post(SHELVES, yaml, typed('application/yaml'))).code).to.equal(201);
      const copy = [
        { op: 'remove', path: '/spec/notices/0' },
        { op: 'copy', from: '/spec/notices/0', path: '/spec/notices/-' },
      ];
      expect((await server.patch(A, copy, AS_JSON_PATCH)).code).to.equal(200);
    });

    it('allows more values, in YAML too', async () => {
      const server = await start({ api: withLimit(6 * MIB) });
      const yaml = `metadata: {name: a}\nspec: {title: t, extra: {a: [${zeros(510_000).join()}]}}`;
      expect((await server.post(SHELVES, yaml, typed('application/yaml'))).code).to.equal(201);
      expect(failureIn(await server.patch(A, { spec: { extra: { a: zeros(524_288) } } }))).to.contain(
        'at most 524288 values',
      );
    });

    it('allows more depth, up to 200 levels', async () => {
      const deep = (levels) => whole({ extra: nested(levels - 2) });
      const server = await start({ api: withLimit(4.5 * MIB) });
      expect(failureIn(await server.post(SHELVES, deep(151)))).to.contain('may nest at most 150 levels');
      expect((await server.post(SHELVES, deep(150))).code).to.equal(201);

      const highest = await start({ api: withLimit(64 * MIB) });
      expect(failureIn(await highest.post(SHELVES, deep(201)))).to.contain('nested more than 200 levels');
      const { body } = await highest.post(SHELVES, deep(200));
      expect((await highest.put(A, { ...body, spec: { ...body.spec, title: 'New' } })).code).to.equal(200);
    });
  });

  it('bounds the number of values, for a create, an apply and a patch alike', async () => {
    const server = await start();
    const tooWide = `${TOO_LARGE} an object may hold at most 262144 values, which follows from its size limit (the default, which --max-object-size overrides)`;
    const wide = whole({ extra: { a: zeros(262_144) } });
    expect(failureIn(await server.post(SHELVES, wide))).to.equal(tooWide);
    expect(failureIn(await server.patch(`${A}?fieldManager=m`, wide, AS_APPLY))).to.equal(tooWide);

    expect((await server.post(SHELVES, whole({ extra: { a: zeros(262_044) } }))).code).to.equal(201);
    expect(failureIn(await server.patch(A, { spec: { extra: { b: zeros(100) } } }))).to.equal(tooWide);
    expect((await server.patch(A, { metadata: { labels: { a: 'b' } } })).code).to.equal(200);
  });

  it('holds a bill of materials of 2.7 MB and over 100,000 values by default', async () => {
    const { code, bytes } = await (await start()).post(SHELVES, whole({ extra: billOfMaterials(17_000) }));
    expect(code).to.equal(201);
    expect(bytes.length).to.be.within(2_500_000, 2_800_000);
  });

  describe('when it has been lowered below an object', () => {
    const finalizers = ['example.com/a', 'example.com/b'];
    async function overLimit() {
      const backend = new MemoryBackend();
      const first = await start({ backend, api: withLimit(8 * MIB) });
      const spec = { notices: [text(3)], extra: { a: zeros(400_000), deep: nested(120) } };
      expect((await first.post(SHELVES, whole(spec, { finalizers }))).code).to.equal(201);
      return start({ backend, flags: { maxObjectBytes: MIB } });
    }

    it('lets it be read and shrink, and not grow', async () => {
      const server = await overLimit();
      expect((await server.get(A)).body.spec.extra.a).to.have.length(400_000);
      expect((await server.patch(A, { spec: { title: 'Longer poems' } })).code).to.equal(413);
      expect((await server.patch(A, { spec: { notices: [text(2)] } })).code).to.equal(200);
      expect((await server.patch(A, { spec: { notices: [text(3)] } })).code).to.equal(413);
    });

    it('lets it be deleted, and lose its finalizers by update and by patch', async () => {
      const server = await overLimit();
      const { code, body } = await server.delete(A);
      expect(code).to.equal(200);
      const updated = { ...body, metadata: { ...body.metadata, finalizers: finalizers.slice(1) } };
      expect((await server.put(A, updated)).code).to.equal(200);
      expect((await server.patch(`${A}/status`, { status: { phase: 'Sorting' } })).code).to.equal(200);
      expect((await server.patch(A, { metadata: { finalizers: null } })).code).to.equal(200);
      expect((await server.get(A)).code).to.equal(404);
    });
  });
});
