import { expect } from 'chai';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setAsideCommand } from '../../../../src/apiserver/commands/set-aside.js';
import { apply } from '../../../../src/testing/control-plane/apply.js';
import { kites, listOf, object, text, version } from '../../../fixtures/crds/kites.js';
import { startCrdServer } from '../../support/crd-server.js';
import { eventually, freshNamespace, plane, useControlPlane } from '../../support/index.js';
import { useScratchDirs } from '../../support/scratch.js';

/** Equally long, so that kubectl lines up its columns alike. */
const [OURS, THEIRS] = ['sky.served.test', 'sky.inetcd.test'];
const TABLE = { accept: 'application/json;as=Table;v=v1;g=meta.k8s.io' };
const AGGREGATED = { accept: 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList' };
const FREE_FORM = { 'x-kubernetes-preserve-unknown-fields': true };

const root = object(
  {
    metadata: object({ name: text({ maxLength: 20 }) }),
    spec: object(
      {
        colour: text({ description: 'As seen from below.', enum: ['red', 'blue'], default: 'red', example: 'red' }),
        count: { type: 'integer', format: 'int32', minimum: 0, exclusiveMinimum: true, title: 'Count' },
        size: { 'x-kubernetes-int-or-string': true },
        width: { 'x-kubernetes-int-or-string': true, anyOf: [{ minimum: 1 }, { pattern: '%$' }] },
        owner: object({ name: text() }, { nullable: true }),
        tags: listOf(text(), { 'x-kubernetes-list-type': 'set', maxItems: 3 }),
        notes: { type: 'object', additionalProperties: text() },
        open: { type: 'object', additionalProperties: true },
        data: object({ known: text() }, FREE_FORM),
        template: object({ spec: text() }, { 'x-kubernetes-embedded-resource': true }),
        anyTemplate: { type: 'object', 'x-kubernetes-embedded-resource': true, ...FREE_FORM },
      },
      {
        required: ['owner', 'count'],
        not: { required: ['size', 'width'] },
        'x-kubernetes-validations': [{ rule: 'self.count < 100', message: 'too many' }],
      },
    ),
    status: object({ count: { type: 'integer' } }),
  },
  { description: 'Something that flies on a line.' },
);

const DATA = {
  conditions: [
    { type: 'Up', status: 'False', tries: 1, final: false },
    { type: 'Ready', status: 'True', tries: 3, final: true, reason: 'a) "b"' },
  ],
  mixed: [{ a: 'x' }, { a: 1 }],
  'example.com/key': 'dotted',
  nested: { only: { deep: 'down' } },
  map: { z: '<b>', a: [1.5, null, true] },
  empty: [],
  nothing: null,
  numbers: [7, -2.75, 1234567.5, 0.00001, 12345678901],
  times: ['2001-02-03T04:05:06Z', 'soon', '', '2999-01-01T00:00:00+02:00'],
};

/** A path below `.data`, the column's type, and the cell. */
// prettier-ignore
const CELLS = [
  ['.conditions[?(@.type=="Ready")].status', 'string', 'True'],
  [".conditions[?(@.type == 'Ready')].status", 'string', 'True'],
  ['.conditions[?(@.type!="Up")].tries', 'integer', 3],
  ['.conditions[?(@.tries>1)].type', 'string', 'Ready'],
  ['.conditions[?(@.tries<=1)].type', 'string', 'Up'],
  ['.conditions[?(@.final==true)].type', 'string', 'Ready'],
  ['.conditions[?(@.reason)].type', 'string', 'Ready'],
  ['.conditions[?(@.reason=="a) \\"b\\"")].type', 'string', 'Ready'],
  ['.conditions[?(@.type=="None")].status', 'string', null],
  ['.conditions[?(@.type==Ready)].status', 'string', null],
  ['.conditions[?(@.type="Ready")].status', 'string', null],
  ['.mixed[?(@.a=="x")].a', 'string', null],
  ['.conditions[*].type', 'string', 'Up'],
  ['.conditions.*.type', 'string', 'Up'],
  ['.conditions[-1].type', 'string', 'Ready'],
  ['.conditions[-1:].type', 'string', 'Ready'],
  ['.conditions[1,0].type', 'string', 'Ready'],
  ['.conditions[0:5].type', 'string', null],
  ['.conditions[2].type', 'string', null],
  ['.conditions.type', 'string', null],
  ['.example\\.com/key', 'string', 'dotted'],
  ["['example\\.com/key']", 'string', 'dotted'],
  ["['example.com/key']", 'string', null],
  ['.nested.*.deep', 'string', 'down'],
  ['..deep', 'string', 'down'],
  ['.nested.only.deep}{.empty', 'string', 'down'],
  ['.constructor', 'string', null],
  ['.map', 'string', '{"a":[1.5,null,true],"z":"\\u003cb\\u003e"}'],
  ['.empty', 'string', '[]'],
  ['.empty[*]', 'string', null],
  ['.nothing', 'string', '<no value>'],
  ['.nothing', 'integer', null],
  ['.conditions[1].final', 'string', 'true'],
  ['.conditions[1].final', 'boolean', true],
  ['.conditions[1].status', 'boolean', null],
  ['.conditions[1].status', 'integer', null],
  ['.numbers[0]', 'number', 7],
  ['.numbers[1]', 'integer', -2],
  ['.numbers[2]', 'string', '1.2345675e+06'],
  ['.numbers[3]', 'string', '1e-05'],
  ['.numbers[4]', 'string', '12345678901'],
  ['.numbers[0]', 'date', null],
  ['.times[1]', 'date', '<invalid>'],
  ['.times[2]', 'date', '<unknown>'],
  ['.times[3]', 'date', '<invalid>'],
];

const crdsIn = (group) => [
  kites({
    group,
    names: { listKind: 'Swarm', singular: 'flyer', shortNames: ['kt'], categories: ['toys'] },
    versions: [
      version('v1', {
        root,
        subresources: { status: {}, scale: { specReplicasPath: '.spec.count', statusReplicasPath: '.status.count' } },
        selectableFields: [{ jsonPath: '.spec.colour' }, { jsonPath: '.spec.count' }],
        additionalPrinterColumns: [
          { name: 'Colour', type: 'string', jsonPath: '.spec.colour', description: 'Its colour.' },
          { name: 'Count', type: 'integer', format: 'int32', priority: 1, jsonPath: '.spec.count' },
          { name: 'Broken', type: 'string', jsonPath: '.spec[' },
          { name: 'After', type: 'string', jsonPath: '.spec.colour' },
        ],
      }),
      version('v1beta1', { deprecated: true }),
      version('v2alpha1', { deprecated: true, deprecationWarning: 'Do "not" use this.' }),
      version('zeta', { deprecated: true }),
      version('edge'),
      version('v0', { served: false }),
    ],
  }),
  kites({
    group,
    scope: 'Cluster',
    names: { kind: 'Gauge', plural: 'gauges' },
    versions: [
      version('v1', {
        root: { type: 'object', ...FREE_FORM },
        additionalPrinterColumns: [
          ...CELLS.map(([path, type], index) => ({ name: `c${index}`, type, jsonPath: `.data${path}` })),
          { name: 'Since', type: 'date', jsonPath: '.data.times[0]' },
        ],
      }),
    ],
  }),
];

const reversed = (group) => group.split('.').reverse().join('.');
const inOurs = (value) =>
  JSON.parse(JSON.stringify(value).replaceAll(THEIRS, OURS).replaceAll(reversed(THEIRS), reversed(OURS)));

/** Asks both, expects the same answer, and gives it. */
async function same(ask) {
  const [ours, theirs] = [await ask(OURS), await ask(THEIRS)];
  expect(inOurs(ours)).to.deep.equal(inOurs(theirs));
  return ours;
}

const get = (path, headers = {}) => plane.client.requestOk(path, { headers });
const byName = (a, b) => a.name.localeCompare(b.name);

/** Kubernetes' own words for the standard fields are not repeated here. */
const withoutStandardText = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    ['apiVersion', 'kind', 'metadata'].includes(key) && value.description
      ? { type: value.type, $ref: (value.$ref ?? value.allOf?.[0].$ref)?.replace(/_v\d$/, '') }
      : value,
  );

describe('a served CRD, beside the same CRD in kube-apiserver', () => {
  useControlPlane();
  const scratch = useScratchDirs();
  let server, namespace;
  const installed = [];
  const kitesIn = (group, name = 'v1') => `/apis/${group}/${name}/namespaces/${namespace}/kites`;
  const kubectl = (args, input = undefined) => plane.kubectl(['-n', namespace, ...args], { input });
  const kite = (group, name, spec) =>
    JSON.stringify({
      apiVersion: `${group}/v1`,
      kind: 'Kite',
      metadata: { name },
      spec: { owner: {}, count: 1, ...spec },
    });

  before(async function () {
    this.timeout(0);
    for (const crd of crdsIn(THEIRS)) installed.push(await apply(plane.client, crd));
    const file = join(scratch(), 'crds.json');
    await writeFile(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items: crdsIn(OURS) }));
    [server, namespace] = [await startCrdServer('served-crds', file), await freshNamespace()];
    for (const group of [OURS, THEIRS]) {
      const body = { apiVersion: `${group}/v1`, kind: 'Gauge', metadata: { name: 'wind' }, data: DATA };
      await eventually(() => plane.client.requestOk(`/apis/${group}/v1/gauges`, { body }));
      await eventually(() => plane.client.requestOk(kitesIn(group), { body: kite(group, 'first', {}) }));
    }
  });
  after(async () => {
    await server?.remove();
    for (const path of installed) await plane.client.requestOk(path, { method: 'DELETE' });
  });

  it('has its versions in the same order, whatever their names', async () => {
    const ask = (client, group) => client.requestOk(`/apis/${group}`);
    const { versions } = await same((group) => ask(group === OURS ? server.client : plane.client, group));
    expect(versions.map((each) => each.version)).to.deep.equal(['v1', 'v1beta1', 'v2alpha1', 'edge', 'zeta']);
  });

  for (const name of ['v1', 'edge']) {
    it(`lists the same resources in ${name}`, async () => {
      await same(async (group) => {
        const { resources } = await get(`/apis/${group}/${name}`);
        // It is a hash of the group, among other things.
        return resources.sort(byName).map((each) => ({ ...each, storageVersionHash: each.storageVersionHash?.length }));
      });
    });
  }

  it('is the same in aggregated discovery', async () => {
    const { items } = await get('/apis', AGGREGATED);
    const { versions } = await same((group) => items.find(({ metadata }) => metadata.name === group));
    expect(versions[0].resources[1]).to.deep.include({ singularResource: 'flyer', shortNames: ['kt'] });
  });

  it('names its lists by listKind', async () => {
    expect(await same(async (group) => (await get(kitesIn(group))).kind)).to.equal('Swarm');
  });

  it('warns of deprecated versions in the same words', async () => {
    const warningOf = (name) =>
      same(async (group) => (await plane.client.request(kitesIn(group, name))).headers.warning ?? null);
    expect(await warningOf('v1beta1')).to.equal(`299 - "${OURS}/v1beta1 Kite is deprecated; use ${OURS}/v1 Kite"`);
    expect(await warningOf('v2alpha1')).to.equal('299 - "Do \\"not\\" use this."');
    expect(await warningOf('edge')).to.equal(null);
  });

  it('finds the same cells by JSONPath', async () => {
    const [, ...cells] = await same(async (group) => (await get(`/apis/${group}/v1/gauges/wind`, TABLE)).rows[0].cells);
    expect(cells.pop()).to.match(/^\d+y$/);
    expect(CELLS.map(([path, type], index) => [path, type, cells[index]])).to.deep.equal(CELLS);
  });

  it('has the same columns, which end before one that does not parse, and are the age if none is given', async () => {
    const columnsOf = async (group, name) => (await get(kitesIn(group, name), TABLE)).columnDefinitions.slice(1);
    expect((await same((group) => columnsOf(group, 'v1'))).map(({ name }) => name)).to.deep.equal(['Colour', 'Count']);
    const headings = async (group) => (await columnsOf(group, 'edge')).map(({ name, type }) => [name, type]);
    expect(await same(headings)).to.deep.equal([['Age', 'date']]);
  });

  it('selects by the declared fields, and by no others', async () => {
    const select = (selector) =>
      same(async (group) => {
        const { body } = await plane.client.request(`${kitesIn(group)}?fieldSelector=${selector}`);
        return body.items?.map(({ metadata }) => metadata.name) ?? body.message;
      });
    expect(await select('spec.colour=red,spec.count=1')).to.deep.equal(['first']);
    expect(await select('spec.colour!=red')).to.deep.equal([]);
    expect(await select('spec.owner.name=a')).to.equal('field label not supported: spec.owner.name');
  });

  const operationsIn = (paths, group) =>
    Object.entries(paths)
      .filter(([path]) => path.includes(group))
      .flatMap(([path, item]) => Object.keys(item).map((method) => `${method} ${path}`))
      .sort();

  it('publishes the same schemas, operations and patch types as OpenAPI v3', async () => {
    await eventually(() =>
      same(async (group) => {
        const { paths, components } = await get(`/openapi/v3/apis/${group}/v1`);
        const schemaOf = (name) => withoutStandardText(components.schemas[`${reversed(group)}.v1.${name}`]);
        const { patch } = paths[`/apis/${group}/v1/gauges/{name}`];
        return {
          schemas: ['Kite', 'Gauge'].map(schemaOf),
          list: schemaOf('Swarm')['x-kubernetes-group-version-kind'],
          operations: operationsIn(paths, group),
          patchTypes: Object.keys(patch.requestBody.content).sort(),
        };
      }),
    );
  });

  it("has the same schemas and operations in the cluster's OpenAPI v2", async () => {
    await eventually(async () => {
      const { paths, definitions } = await get('/openapi/v2');
      await same((group) => ({
        schemas: ['Kite', 'Gauge'].map((name) => withoutStandardText(definitions[`${reversed(group)}.v1.${name}`])),
        operations: operationsIn(paths, group),
      }));
    });
  });

  it('is explained alike by kubectl', async () => {
    const { stdout } = await same((group) => kubectl(['explain', 'kites.spec', `--api-version=${group}/v1`]));
    expect(stdout).to.contain('As seen from below.');
  });

  it('is applied and printed alike by kubectl', async () => {
    const applying = (spec) => same((group) => kubectl(['apply', '-f', '-'], kite(group, 'second', spec)));
    expect((await applying({ tags: ['a', 'b'] })).stdout).to.contain('second created');
    expect(await applying({ tags: ['b'], colour: 'blue' })).to.include({ code: 0, stderr: '' });
    const { stdout } = await same((group) => kubectl(['get', `kt.${group}`, 'second', '-o', 'wide']));
    expect(stdout).to.equal('NAME     COLOUR   COUNT\nsecond   blue     1\n');
  });

  it('counts towards a quota', async () => {
    const [quotas, hard] = [`/api/v1/namespaces/${namespace}/resourcequotas`, { [`count/kites.${OURS}`]: '1' }];
    const quota = await plane.client.requestOk(quotas, { body: { metadata: { name: 'few' }, spec: { hard } } });
    await plane.client.requestOk(`${quotas}/few/status`, {
      method: 'PUT',
      body: { ...quota, status: { hard, used: hard } },
    });
    await eventually(async () => {
      const { text } = await plane.client.request(`${kitesIn(OURS)}?dryRun=All`, { body: kite(OURS, 'extra', {}) });
      expect(text).to.contain('exceeded quota: few');
    });
  });

  it('answers the set-aside command that is given its CRDs', async () => {
    const file = join(scratch(), 'crd.json');
    await writeFile(file, JSON.stringify(crdsIn(OURS)[0]));
    let printed = '';
    const terminal = { stdout: { write: (line) => (printed += line) } };
    const args = ['list', '--crd', file, '--kubeconfig', plane.admin.kubeconfig];
    await setAsideCommand({ name: 'a', version: '1', resources: [] }, terminal).parseAsync(args, { from: 'user' });
    expect(printed).to.equal('Nothing is set aside.\n');
  });
});
