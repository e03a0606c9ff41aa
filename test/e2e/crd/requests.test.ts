import { expect } from 'chai';
import { mapValues } from '../../../src/machinery/scheme/copying.js';
import { exchange } from '../differential/transport.js';
import { freshNamespace, plane } from '../support/index.js';
import { Comparison, LATEST } from './compare.js';
import { FORMAT_SAMPLES } from './random/format-samples.js';
import { useCrdTwins } from './twins.js';

const GROUP = 'requests.example.com';
const TYPE = { apiVersion: `${GROUP}/v1`, kind: 'Crate' };
const FREE_FORM = { 'x-kubernetes-preserve-unknown-fields': true };
const [MERGE, APPLY, PROTOBUF] = ['merge-patch+json', 'apply-patch+yaml', 'vnd.kubernetes.protobuf'].map(
  (type) => `application/${type}`,
);

const spec = {
  type: 'object',
  properties: {
    count: { type: 'integer', format: 'int32' },
    tags: { type: 'object', additionalProperties: { type: 'string' } },
    formats: {
      type: 'object',
      properties: mapValues(Object.fromEntries(Object.keys(FORMAT_SAMPLES).map((name) => [name, name])), (format) => ({
        type: 'array',
        items: { type: 'string', format },
      })),
    },
    word: { type: 'string', pattern: '^(a+)+$' },
    pairs: {
      type: 'array',
      'x-kubernetes-list-type': 'set',
      items: { type: 'object', 'x-kubernetes-map-type': 'atomic', ...FREE_FORM },
    },
    inner: { type: 'object', 'x-kubernetes-embedded-resource': true, ...FREE_FORM },
    data: FREE_FORM,
  },
};
const metadata = {
  type: 'object',
  properties: { name: { type: 'string', maxLength: 30 }, generateName: { type: 'string', pattern: '^ok' } },
};
const status = { type: 'object', properties: { count: { type: 'integer' } } };
const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `crates.${GROUP}` },
  spec: {
    group: GROUP,
    names: { kind: 'Crate', plural: 'crates' },
    scope: 'Namespaced',
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        subresources: { status: {}, scale: { specReplicasPath: '.spec.count', statusReplicasPath: '.status.count' } },
        schema: { openAPIV3Schema: { type: 'object', properties: { metadata, spec, status } } },
      },
    ],
  },
};

const crate = (fields, meta) => ({ ...TYPE, metadata: { name: 'new', ...meta }, spec: fields });
const patch = (body, rest) => ({ method: 'PATCH', type: MERGE, path: '/a', body, ...rest });
const apply = (body) => patch(body, { type: APPLY, path: '/new?fieldManager=ann' });
const owner = (name) => ({ apiVersion: 'v1', kind: 'Pod', name, uid: name, controller: true });

/** Kubernetes would warn of every field of a version that it does not have. */
const IGNORING = '?fieldValidation=Ignore';

/** Each has the code that is expected, and a request below a collection that holds the object `a`. */
const CASES = {
  'a body with no kind': [400, { body: { ...crate({}), kind: undefined } }],
  'a body with no apiVersion': [400, { body: { ...crate({}), apiVersion: undefined } }],
  'a body of another kind': [422, { body: { ...crate({}), kind: 'Box' } }],
  'a body of another version': [400, { path: IGNORING, body: { ...crate({}), apiVersion: `${GROUP}/v2` } }],
  'a body with no metadata': [422, { body: TYPE }],
  'a value of the wrong type': [422, { body: crate({ count: '1', tags: [] }) }],
  'a label of the wrong type': [400, { body: crate({}, { labels: { a: 1 } }) }],
  'an int32 beyond 32 bits': [201, { body: crate({ data: 2 ** 60, tags: { a: null } }) }],
  'replicas beyond 32 bits': [422, { body: crate({ count: 2 ** 31 }) }],
  'unknown and repeated fields': [
    201,
    { body: JSON.stringify(crate({ z: 1, count: 1 }, { y: 1 })).replace('"z":1', '"count":2,"z":1') },
  ],
  'a name that the schema refuses': [422, { body: crate({}, { name: 'n'.repeat(31), generateName: 'no' }) }],
  'metadata that no kind may have': [
    422,
    { body: crate({}, { name: 'A_b', labels: { '-': '!' }, finalizers: ['a b'] }) },
  ],
  'owners that no object may have': [422, { body: crate({}, { ownerReferences: [owner('a'), owner('b'), {}] }) }],
  'finalizers with no path': [201, { body: crate({}, { finalizers: ['bare', 'example.com', 'kubernetes'] }) }],
  'every format': [422, { body: crate({ formats: FORMAT_SAMPLES }) }],
  'a text that would keep a backtracking matcher busy': [422, { body: crate({ word: `${'a'.repeat(100)}b` }) }],
  'a set of objects': [201, { body: crate({ pairs: [{ a: 1, b: 2 }, { a: 2 }] }) }],
  'a set that has an object twice': [
    422,
    {
      body: crate({
        pairs: [
          { a: 1, b: '<' },
          { b: '<', a: 1 },
        ],
      }),
    },
  ],
  'an embedded resource with odd metadata': [
    201,
    { body: crate({ inner: { apiVersion: 'v1', kind: 'Pod', metadata: { selfLink: 'x', x: 1, labels: {} } } }) },
  ],
  'a client that takes only protobuf': [406, { path: '/a', accept: PROTOBUF }],
  'a strategic merge patch': [415, patch({}, { type: 'application/strategic-merge-patch+json' })],
  'a strategic merge patch of the scale': [
    415,
    patch({}, { path: '/a/scale', type: 'application/strategic-merge-patch+json' }),
  ],
  'a patch of the kind': [422, patch({ kind: 'Box' })],
  'a patch of the version': [422, patch({ apiVersion: `${GROUP}/v2` }, { path: `/a${IGNORING}` })],
  'a patch that removes the kind': [422, patch({ kind: null })],
  'a patch with a label of the wrong type': [422, patch({ metadata: { labels: { a: 1 } } })],
  'a patch that leaves the replicas unset': [400, patch({ spec: {} }, { path: '/a/scale' })],
  'the scale of an object with no replicas': [500, { path: '/a/scale' }],
  'an update of the status': [
    200,
    {
      method: 'PUT',
      path: '/a/status',
      body: { ...crate({}, { name: 'a', resourceVersion: LATEST }), status: { count: 1 } },
    },
  ],
  'an apply with an unknown field': [500, apply(crate({ z: 1 }))],
  'an apply of another kind': [400, apply({ ...crate({}), kind: 'Box' })],
  'an unknown subresource': [404, { path: '/a/logs' }],
  'a delete of the status': [405, { method: 'DELETE', path: '/a/status' }],
  'a list': [200, {}],
};

describe("requests to a CRD's kind", () => {
  let collection;
  useCrdTwins('crd-requests', () => [crd]);
  beforeEach(async () => (collection = `/apis/${GROUP}/v1/namespaces/${await freshNamespace()}/crates`));

  for (const [name, [code, { path = '', ...request }]] of Object.entries(CASES)) {
    it(`answer ${name} with ${code}, as in etcd`, async () => {
      const comparison = new Comparison(GROUP);
      await comparison.send({ path: collection, body: crate({ tags: { a: 'b' } }, { name: 'a' }) });
      const { ours, twin, messages } = await comparison.send({ ...request, path: collection + path });
      expect(ours, messages.join('\n')).to.deep.equal(twin);
      expect(ours.code).to.equal(code);
    });
  }

  // kube-apiserver breaks the connection.
  it('refuse a protobuf body with 415', async () => {
    const { status } = await plane.client.request(collection, { body: 'k8s\0', headers: { 'content-type': PROTOBUF } });
    expect(status).to.equal(415);
  });

  it('refuse, by name, an integer that would be rounded', async () => {
    const body = JSON.stringify(crate({ data: 1 })).replace('"data":1', '"data":9007199254740993');
    const { status, text } = await plane.client.request(collection, { body });
    expect(status).to.equal(400);
    expect(text).to.contain('spec.data: the number 9007199254740993 is too large to be kept exactly');
  });

  it('take as many values as fit in etcd', async () => {
    const { ours, twin } = await new Comparison(GROUP).send({
      path: collection,
      body: crate({ data: Array(700_000).fill(0) }),
    });
    expect([ours.code, twin.code]).to.deep.equal([201, 201]);
  });

  it('take an object of nearly 32 MiB, and none larger', async function () {
    this.timeout(120_000);
    const send = (method, path, type, body) =>
      exchange({ method, path: collection + path, headers: { 'content-type': type }, payload: JSON.stringify(body) });
    const sized = (mebibytes) =>
      crate({ data: Array.from({ length: 1024 * mebibytes }, (_, id) => ({ id, text: 'x'.repeat(1000) })) });
    const large = sized(31);
    expect((await send('POST', '', 'application/json', large)).code).to.equal(201);
    const { body } = await send('PATCH', '/new/status', MERGE, { status: { count: 1 } });
    expect(body.status).to.deep.equal({ count: 1 });
    expect(JSON.stringify(body.spec) === JSON.stringify(large.spec)).to.equal(true);
    expect((await send('PATCH', '/new', MERGE, { spec: { tags: { a: 'x'.repeat(2 * 1024 * 1024) } } })).code).to.equal(
      413,
    );
  });
});
