import { expect } from 'chai';
import { inCheckout } from '../../../hack/checkout.js';
import { compile } from '../../../hack/compile.js';
import { scheme as restaurant } from '../../../src/restaurant/apis/generated/index.js';
import { startControlPlane } from '../../../src/testing/control-plane/control-plane.js';
import { scheme as library } from '../../fixtures/apis/generated/index.js';
import { GROUP as LIBRARY, shelf } from '../../fixtures/library-objects.js';
import { eventually } from '../support/index.js';
import { CONTROL_PLANE_PROGRAMS, progress, usePrograms } from '../support/programs.js';
import { GROUP } from '../support/restaurant.js';
import { useScratchDirs } from '../support/scratch.js';
import { fed } from './support.js';

const PROTOBUF = 'application/com.github.proto-openapi.spec.v2@v1.0+protobuf';

const SERVED = {
  [`${GROUP}/v1alpha1`]: ['Pizza', 'PizzaList', 'Topping', 'ToppingList'],
  [`${GROUP}/v1beta1`]: ['Order', 'OrderList', 'Pizza', 'PizzaList', 'PizzaQuote'],
  [`${LIBRARY}/v1`]: ['Author', 'AuthorList', 'Shelf', 'ShelfList'],
  [`${LIBRARY}/v1beta1`]: ['Author', 'AuthorList', 'Shelf', 'ShelfList'],
};

const kindsIn = (definitions, apiVersion) =>
  Object.values(definitions)
    .flatMap((definition) => definition['x-kubernetes-group-version-kind'] ?? [])
    .filter(({ group, version }) => `${group}/${version}` === apiVersion)
    .map(({ kind }) => kind);

const referencesIn = (document) => [
  ...new Set(Array.from(JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g), ([, target]) => target)),
];

const danglingIn = (document) =>
  referencesIn(document).filter((target) => !target.split('/').reduce((node, key) => node?.[key], document));

/** kube-apiserver's own answers, v2's and v3's, between an APIService's creation and its first `Available`. */
const NOT_YET_AVAILABLE = [
  /failed to download \S+: failed to retrieve openAPI spec, http error: ResponseCode: 503, Body: service unavailable\n/,
  /loading OpenAPI spec for \\"[^"]+" failed with: Error, could not get list of group versions for APIService"/,
];

/** The test's own client hangs up as soon as it has a reply, at times before kube-apiserver's handler has returned. */
const CLIENT_HUNG_UP = /\] "(Timeout or abort while handling|Post-timeout activity)"/;

/** An entry of this log may run over several lines. */
const complaintsIn = (log) =>
  log
    .split(/^(?=[IWEF]\d{4} )/m)
    .filter((entry) => !entry.startsWith('I') && /openapi/i.test(entry) && !CLIENT_HUNG_UP.test(entry));

// A control plane of its own: these tests need the documents as they were before any server of ours, and a log that
// no other suite has filled by killing one.
describe("the cluster's OpenAPI, with the restaurant and the library merged in", () => {
  let plane, v2Before, v3Before, merged, earlyLog;
  usePrograms(...CONTROL_PLANE_PROGRAMS);
  after(() => plane?.stop());
  const scratchDir = useScratchDirs();
  const get = (path) => plane.client.requestOk(path);

  before('start a control plane, and then both servers', async function () {
    this.timeout(0);
    await compile(progress);
    plane = await startControlPlane({ dir: scratchDir() });
    v2Before = await get('/openapi/v2');
    v3Before = await get('/openapi/v3');
    const node = process.execPath;
    const tsx = inCheckout('node_modules/tsx/dist/loader.mjs');
    await Promise.all([
      plane.startServer({ name: 'restaurant', scheme: restaurant, command: [node, inCheckout('dist/main.js')] }),
      plane.startServer({
        name: 'library',
        scheme: library,
        command: [node, '--import', tsx, inCheckout('test/fixtures/library-server.ts')],
      }),
    ]);
    earlyLog = plane.kubeApiserver.log();
    await eventually(async () => {
      merged = await get('/openapi/v2');
      expect(Object.keys(SERVED).filter((each) => kindsIn(merged.definitions, each).length === 0)).to.deep.equal([]);
    });
  });

  for (const [apiVersion, kinds] of Object.entries(SERVED)) {
    it(`defines each kind of ${apiVersion} once in v2, and in v3`, async () => {
      expect(kindsIn(merged.definitions, apiVersion)).to.have.members(kinds);
      const v3 = await eventually(async () =>
        get((await get('/openapi/v3')).paths[`apis/${apiVersion}`].serverRelativeURL),
      );
      expect(kindsIn(v3.components.schemas, apiVersion)).to.have.members(kinds);
      expect(danglingIn(v3)).to.deep.equal([]);
    });
  }

  it('has no dangling reference in v2', () => {
    expect(referencesIn(merged)).to.include('definitions/io.k8s.api.core.v1.ConfigMap');
    expect(danglingIn(merged)).to.deep.equal([]);
  });

  it('serves v2 as protobuf too', async () => {
    const { status, text } = await plane.client.request('/openapi/v2', { headers: { accept: PROTOBUF } });
    expect(status).to.equal(200);
    expect([GROUP, LIBRARY].filter((group) => !text.includes(`/apis/${group}/`))).to.deep.equal([]);
  });

  // Our meta types differ from the built-in ones, so the aggregator gives ours a suffix such as `_v2`.
  it('leaves every built-in definition, path and parameter of v2 as it was', () => {
    for (const part of ['definitions', 'paths', 'parameters']) {
      const changed = Object.keys(v2Before[part]).filter(
        (name) => JSON.stringify(merged[part][name]) !== JSON.stringify(v2Before[part][name]),
      );
      expect(changed, part).to.deep.equal([]);
    }
  });

  it('lets no renamed copy of a meta type claim a kind, which would hide the built-in one', () => {
    const copies = Object.entries(merged.definitions).filter(([name]) => /_v\d+$/.test(name));
    expect(copies.map(([name]) => name)).to.include('io.k8s.apimachinery.pkg.apis.meta.v1.Status_v2');
    expect(copies.filter(([, copy]) => 'x-kubernetes-group-version-kind' in copy)).to.deep.equal([]);
  });

  it('leaves every built-in v3 document as it was', async () => {
    // Each entry holds its document's hash.
    expect(v3Before.paths['api/v1'].serverRelativeURL).to.contain('?hash=');
    expect((await get('/openapi/v3')).paths).to.deep.include(v3Before.paths);
  });

  describe('when kubectl validates a List against v2 by itself', () => {
    const apply = (...items) => plane.kubectl(['apply', '-f-'], fed({ apiVersion: 'v1', kind: 'List', items }));
    const configMap = (name, rest) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, ...rest });
    const shelfWith = (spec) => ({ apiVersion: `${LIBRARY}/v1`, kind: 'Shelf', ...shelf('poems', spec) });

    it('passes ConfigMaps', async () => {
      expect(await apply(configMap('a'), configMap('b', { data: { key: 'value' } }))).to.deep.equal({
        code: 0,
        stdout: 'configmap/a created\nconfigmap/b created\n',
        stderr: '',
      });
    });

    it('passes recursive fields, and free-form ones with nulls in them', async () => {
      const index = { heading: 'A', sections: [{ heading: 'B', sections: [{ heading: 'C' }] }] };
      const authors = ['text', 1, [true], { any: {} }].map((notes, count) => ({
        apiVersion: `${LIBRARY}/v1`,
        kind: 'Author',
        metadata: { name: `author-${count}` },
        spec: { notes },
      }));
      const extra = { deep: [1, { er: null }], nothing: null };
      expect(await apply(shelfWith({ index, extra }), ...authors)).to.include({ stderr: '', code: 0 });
    });

    it('catches an unknown field, in their kinds and in ours', async () => {
      expect((await apply(configMap('c', { typo: 1 }))).stderr).to.contain(
        'ValidationError(ConfigMap): unknown field "typo"',
      );
      expect((await apply(shelfWith({ typo: 1 }))).stderr).to.contain(
        'ValidationError(Shelf.spec): unknown field "typo"',
      );
    });
  });

  it("puts no complaint in kube-apiserver's log", () => {
    const expected = complaintsIn(earlyLog).filter((entry) => NOT_YET_AVAILABLE.some((form) => form.test(entry)));
    expect(complaintsIn(plane.kubeApiserver.log())).to.deep.equal(expected);
  });
});
