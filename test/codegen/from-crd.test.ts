import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { load as loadYaml, YAML11_SCHEMA } from 'js-yaml';
import { inCheckout } from '../../hack/checkout.js';
import { defineResource } from '../../src/apiserver/index.js';
import { importCrds } from '../../src/codegen/from-crd/import-crds.js';
import { useApiServers } from '../support/api-server.js';
import { useScratchApis } from './scratch-api.js';
import { typeErrorsIn } from './type-check.js';

const FILE = inCheckout('test/fixtures/crds/ferries.yaml');
const FERRIES = '/apis/port.example.com/v1/ferries';

const readYaml = (path) => loadYaml(readFileSync(path, 'utf8'), { schema: YAML11_SCHEMA });

/** Stands for the package, which would take the compiler a second to read. */
const LIBRARY = ['types', 'scalars', 'condition']
  .map((name) => `export type * from ${JSON.stringify(inCheckout(`src/machinery/meta/${name}.js`))};`)
  .join('\n');

const text = { type: 'string' };
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });

/** Each version is its name, its schema's properties and its other fields. The first is stored. */
const buoys = (...versions) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'buoys.port.example.com' },
  spec: {
    group: 'port.example.com',
    scope: 'Cluster',
    names: { kind: 'Buoy', plural: 'buoys' },
    versions: versions.map(([name, properties, more], index) => ({
      name,
      served: true,
      storage: index === 0,
      schema: { openAPIV3Schema: object(properties) },
      ...more,
    })),
  },
});

/** Without what the library's own types add, and the order of `required`. */
const constraintsOf = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === 'description' || (key === 'x-kubernetes-list-type' && value === 'atomic')) return undefined;
    return key === 'required' ? value.toSorted() : value;
  });

describe('generate --from-crd', function () {
  this.timeout(60_000);
  const { create, load } = useScratchApis();
  const start = useApiServers();

  async function imported(source, { folder = create({ 'library.ts': LIBRARY }), overwrite = false } = {}) {
    const printed = [];
    const [library, core] = ['../library.js', inCheckout('src/core/generated/types.js')];
    await importCrds({ source, folder, overwrite, library, core, print: (line) => printed.push(line) });
    const read = (path) => readFileSync(join(folder, path), 'utf8');
    const notes = printed.filter((line) => line.startsWith('note: ')).map((line) => line.slice('note: '.length));
    return { folder, read, printed, notes, crd: () => readYaml(join(folder, 'generated/crds.yaml')) };
  }

  const serve = ({ scheme }) =>
    start({ api: { name: 'port', version: '1', resources: scheme.kinds.map((kind) => defineResource(kind)) } });

  let ferries, api;
  before(async () => {
    ferries = await imported(FILE);
    api = await load(ferries.folder);
  });

  it('writes types that generate the same CRD again', () => {
    const [original, generated] = [readYaml(FILE), ferries.crd()];
    expect(constraintsOf(generated)).to.deep.equal(constraintsOf(original));
    const site = ({ spec }) => spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.site;
    expect(site(generated).description).to.equal(site(original).description);
    expect(generated.spec.versions[0].additionalPrinterColumns[2].description).to.equal('How many it has.');
    expect(ferries.notes).to.deep.equal([]);
  });

  it("names types after their fields or descriptions, shares those that repeat, and uses Kubernetes' own", () => {
    const types = ferries.read('v1/types.ts');
    expect(Array.from(types.matchAll(/^export \w+ (\w+)/gm), ([, name]) => name).join(' ')).to.equal(
      'Ferry FerrySpec Home HomeName Harbour CallSign FareValue Radio Log FerryStatus',
    );
    for (const field of ['stops?: Harbour[]', 'refuge?: Harbour', 'crew?: LabelSelector', 'conditions?: Condition[]']) {
      expect(types).to.contain(`  ${field};`);
    }
    expect(typeErrorsIn(ferries.folder, [join(ferries.folder, 'generated/index.ts')])).to.deep.equal([]);
  });

  it("serves the CRD's rules and columns", async () => {
    const server = await serve(api);
    const post = (spec) => server.post(FERRIES, { metadata: { name: 'a' }, spec: { home: { name: 'b' }, ...spec } });
    expect((await post({ site: 'http://a' })).body.details.causes).to.deep.equal([
      { field: 'spec.site', reason: 'FieldValueForbidden', message: 'Forbidden: not */ @minimum b' },
    ]);
    const { body } = await post({});
    const ready = {
      type: 'Ready',
      status: 'True',
      reason: 'A',
      message: '',
      lastTransitionTime: '2030-01-01T00:00:00Z',
    };
    await server.put(`${FERRIES}/a/status`, { ...body, status: { conditions: [ready] } });
    const table = (await server.get(FERRIES, { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1' })).body;
    expect(table.columnDefinitions.map(({ name }) => name)).to.deep.equal(['Name', 'Sea worthy', 'Age', 'Decks']);
    expect(table.rows[0].cells).to.deep.equal(['a', 'True', '0s', 1]);
  });

  it('is a flag of the generate command, which then generates', () => {
    const project = create({ 'node_modules/.keep': '' });
    symlinkSync(inCheckout(), join(project, 'node_modules/pizza-apiserver'));
    execFileSync(process.execPath, [inCheckout('dist/main.js'), 'generate', '--from-crd', FILE], {
      cwd: project,
      stdio: 'pipe',
    });
    const read = (path) => readFileSync(join(project, 'src/apis', path), 'utf8');
    expect(read('v1/types.ts')).to.contain("import type { LabelSelector } from 'pizza-apiserver/core';");
    expect(read('generated/crds.yaml')).to.equal(ferries.read('generated/crds.yaml'));
  });

  it("replaces an author's types only when asked", async () => {
    const folder = create({ 'library.ts': LIBRARY, 'v1/types.ts': '// mine' });
    const error = await imported(FILE, { folder }).catch((thrown) => thrown);
    expect(error.message).to.contain('already has v1/types.ts: name a new folder, or give --overwrite');
    expect(readFileSync(join(folder, 'v1/types.ts'), 'utf8')).to.equal('// mine');
    expect((await imported(FILE, { folder, overwrite: true })).read('v1/types.ts')).to.equal(
      ferries.read('v1/types.ts'),
    );
  });

  it('removes the types of a version that the CRD lacks, unless there is code beside them', async () => {
    const files = { 'library.ts': LIBRARY, 'v9/types.ts': '// mine' };
    const { folder } = await imported(FILE, { folder: create(files), overwrite: true });
    expect(existsSync(join(folder, 'v9'))).to.equal(false);

    const withCode = create({ ...files, 'v9/defaults.ts': '// mine' });
    const error = await imported(FILE, { folder: withCode, overwrite: true }).catch((thrown) => thrown);
    expect(error.message).to.contain('v9, which holds your defaults.ts');
    expect(['v9/types.ts', 'v1'].map((path) => existsSync(join(withCode, path)))).to.deep.equal([true, false]);
  });

  it('writes once what versions share, gives each its own bounds, and leaves other fields to be converted', async () => {
    const light = object({ colour: text });
    const spec = (maxLength, more) => ({ spec: object({ light, label: { ...text, maxLength }, ...more }) });
    const { folder, read, crd, notes } = await imported(
      buoys(
        ['v2', spec(5, { depth: text })],
        ['v1', spec(undefined, { depth: text }), { deprecated: true }],
        ['v1beta1', spec(5, { fathoms: text })],
        ['v1alpha1', spec(5), { served: false }],
      ),
    );
    expect(notes).to.deep.equal(['Buoy: v1alpha1 is not served, and is left out']);
    expect(read('v1/types.ts')).to.contain("import type { Light } from '../hub/types.js';");
    expect(existsSync(join(folder, 'v1/conversions.ts'))).to.equal(false);
    expect(read('v1beta1/conversions.ts'))
      .to.contain("_from: Pick<v1beta1.BuoySpec, 'fathoms'>")
      .and.contain("): Pick<hub.BuoySpec, 'depth'> {");

    await load(folder);
    const facts = ({ name, storage, deprecated, schema }) => [
      name,
      storage,
      deprecated,
      schema.openAPIV3Schema.properties.spec.properties.label.maxLength,
    ];
    expect(crd().spec.versions.map(facts)).to.deep.equal([
      ['v2', true, undefined, 5],
      ['v1', false, true, undefined],
      ['v1beta1', false, undefined, 5],
    ]);
  });

  it('re-exports a kind that is the same in every version', async () => {
    const { read } = await imported(buoys(['v1', { a: text }], ['v2', { a: text }]));
    expect(read('v1/types.ts')).to.equal("/** @storageVersion */\nexport type { Buoy } from '../hub/types.js';\n");
  });

  it('keeps constraints that have no marker of their own, and says where the API will differ', async () => {
    const { folder, notes } = await imported(
      buoys([
        'v1',
        {
          metadata: object({ name: { ...text, maxLength: 3 } }),
          spec: object(
            {
              lit: { type: 'boolean', enum: [true] },
              tags: { type: 'object', additionalProperties: text, required: ['a'] },
              gap: { ...text, pattern: ' $', format: 'colour' },
              seen: { ...text, nullable: true },
            },
            {
              required: ['seen'],
              'x-kubernetes-validations': [{ rule: '!has(self.seen) // why\n || self.seen == "a  b"', message: 'm' }],
            },
          ),
          status: object({}),
        },
      ]),
    );
    expect(notes).to.deep.equal([
      'Buoy.status: it is now a subresource, so a write of the object itself leaves it as it is',
      'Buoy.spec.gap: the format colour is left out: Kubernetes does not check it',
      'Buoy.spec.seen: null now means absent, so the field is optional',
    ]);
    const server = await serve(await load(folder));
    const refusals = async (name, spec) =>
      (
        await server.post('/apis/port.example.com/v1/buoys?dryRun=All', { metadata: { name }, spec })
      ).body.details?.causes.map(({ field }) => field);
    expect(await refusals('abc', { lit: true, tags: { a: '' }, gap: 'a ', seen: 'a  b' })).to.equal(undefined);
    expect(await refusals('abc', { seen: null })).to.equal(undefined);
    expect(await refusals('abc', { lit: false, tags: {}, gap: 'a' })).to.include.members([
      'spec.lit',
      'spec.tags.a',
      'spec.gap',
    ]);
    expect(await refusals('abcd', { seen: 'a b' })).to.deep.equal(['<nil>', 'spec']);
  });

  it('refuses by path what types cannot say, and writes nothing', async () => {
    const folder = create({});
    const spec = object({ valueOf: text, list: { type: 'array', items: { ...text, nullable: true } } });
    const error = await imported(buoys(['v1', { spec }]), { folder }).catch((thrown) => thrown);
    expect(error.message.split('\n').slice(1)).to.deep.equal([
      'Buoy.spec.valueOf: a field cannot be named valueOf: every object inherits one',
      'Buoy.spec.list[*]: only a field can be nullable',
    ]);
    expect(existsSync(join(folder, 'v1'))).to.equal(false);
  });
});
