import { expect } from 'chai';
import fc from 'fast-check';
import { refusingMalformed } from '../../src/machinery/codec/document.js';
import { badRequest, StatusError } from '../../src/machinery/errors/status.js';
import { parseJsonPatch } from '../../src/machinery/patch/json-patch.js';
import { parseStrategicPatch } from '../../src/machinery/patch/strategic/strategic-patch.js';
import { REF_PREFIX, SchemaNode } from '../../src/machinery/scheme/schema.js';
import { freshNamespace, plane, useControlPlane } from './support/index.js';

const named = (...names) => names.map((name) => ({ name }));
const finalizers = (...names) => names.map((name) => `example.com/${name}`);
const inPod = (spec) => ({ template: { spec } });
const inContainer = (fields) => inPod({ containers: [{ name: 'main', ...fields }] });
const remove = (name) => ({ name, $patch: 'delete' });

const POD_TEMPLATE = {
  metadata: { name: 'oracle', labels: { a: '1', b: '2' }, finalizers: finalizers(...'abcd') },
  ...inPod({
    containers: [{ name: 'main', image: 'main', args: ['x', 'y', 'z'], env: named(...'abcde') }],
    volumes: [{ name: 'data', emptyDir: {} }],
    nodeSelector: { disk: 'ssd' },
  }),
};

const secretVolume = { name: 'data', secret: { secretName: 's' } };
const STRATEGIC_CASES = {
  'an empty patch': [200, {}],
  'a null patch': [200, null],
  'a list for a patch': [400, []],
  'a null field': [200, { metadata: { labels: { a: null, c: '3' } } }],
  'nulls in a new map': [200, { metadata: { annotations: { a: null, b: '1' } } }],
  'a list with no strategy': [200, inContainer({ args: ['q'] })],
  'a new item': [200, inContainer({ env: named('x') })],
  'items in another order': [200, inContainer({ env: named('d', 'x', 'b') })],
  'an item named twice': [200, inContainer({ env: [{ name: 'x', value: '1' }, ...named('a', 'x')] })],
  'a deleted item': [200, inContainer({ env: [remove('b'), remove('x')] })],
  'a replaced list': [200, inContainer({ env: [...named('x', 'a'), { $patch: 'replace' }] })],
  'a replaced map': [200, inPod({ nodeSelector: { $patch: 'replace', zone: 'a' } })],
  'a replaced map that is absent': [200, { metadata: { annotations: { $patch: 'replace', a: '1' } } }],
  'a deleted map': [200, inPod({ nodeSelector: { $patch: 'delete' } })],
  '$patch: merge in a map': [400, inPod({ nodeSelector: { $patch: 'merge' } })],
  '$patch: merge in a list': [400, inContainer({ env: [{ $patch: 'merge' }] })],
  'an item with no merge key': [400, inContainer({ env: [{ value: '1' }] })],
  'retained keys': [200, inPod({ volumes: [{ ...secretVolume, $retainKeys: ['name', 'secret'] }] })],
  'a key that is set but not retained': [400, inPod({ volumes: [{ ...secretVolume, $retainKeys: ['name'] }] })],
  'an order alone': [200, inContainer({ '$setElementOrder/env': named('e', 'a') })],
  'an order, with one item swapped for another': [
    200,
    inContainer({ '$setElementOrder/env': named('x', 'e'), env: [...named('x'), remove('a')] }),
  ],
  'items against their order': [400, inContainer({ '$setElementOrder/env': named('a', 'b'), env: named('b', 'a') })],
  'an order that is no list': [400, inContainer({ '$setElementOrder/env': 1 })],
  'an order for no field': [400, inContainer({ $setElementOrder: [] })],
  'merged values': [200, { metadata: { finalizers: finalizers('c', 'x', 'a') } }],
  'deleted values': [200, { metadata: { '$deleteFromPrimitiveList/finalizers': finalizers('b', 'x') } }],
  'values deleted from a list with no strategy': [200, inContainer({ '$deleteFromPrimitiveList/args': ['y'] })],
  'an unknown field': [200, inPod({ unheardOf: { a: [1] } })],
};

const ARGS = '/template/spec/containers/0/args';
const LABELS = '/metadata/labels';
const JSON_CASES = {
  'a null patch': [200, null],
  'an object for a patch': [400, {}],
  'a number for an operation': [400, [1]],
  'a number for a path': [400, [{ op: 'add', path: 1 }]],
  'a null operation': [422, [null]],
  'an unknown operation': [422, [{ op: 'swap', path: ARGS }]],
  'no path': [422, [{ op: 'remove' }]],
  'no value': [200, [{ op: 'add', path: ARGS }]],
  'an addition at the root': [422, [{ op: 'add', path: '', value: {} }]],
  'text before the first slash': [200, [{ op: 'remove', path: `x${LABELS}/a` }]],
  'an escaped slash': [200, [{ op: 'add', path: `${LABELS}/example.com~1a`, value: '1' }]],
  'a missing key replaced': [200, [{ op: 'replace', path: `${LABELS}/x`, value: '1' }]],
  'a missing key tested for null': [200, [{ op: 'test', path: `${LABELS}/x`, value: null }]],
  'a missing key copied': [200, [{ op: 'copy', from: `${LABELS}/x`, path: ARGS }]],
  'a missing key moved': [422, [{ op: 'move', from: `${LABELS}/x`, path: ARGS }]],
  'a missing key removed': [422, [{ op: 'remove', path: `${LABELS}/x` }]],
  'a missing parent': [422, [{ op: 'add', path: '/metadata/annotations/a', value: '1' }]],
  'a move into itself': [422, [{ op: 'move', from: '/template', path: '/template/spec' }]],
  'too many operations': [413, Array(10_001).fill({ op: 'test', path: '/x', value: null })],
};

/** Kubernetes wraps each reference in an `allOf`. */
function unwrapReference(key, value) {
  if (key === '$ref' && typeof value === 'string') return REF_PREFIX + value.split('/').at(-1);
  return value?.allOf ? { ...value, ...value.allOf[0] } : value;
}

/** Such a test makes 300 requests, each on a connection of its own. */
const RANDOM_PATCHES_TIMEOUT_MS = 180_000;

describe('patches, against a built-in kind on a real kube-apiserver', () => {
  useControlPlane();
  let path, live, root;

  before(async () => {
    const collection = `/api/v1/namespaces/${await freshNamespace()}/podtemplates`;
    live = await plane.client.requestOk(collection, { body: POD_TEMPLATE });
    path = `${collection}/oracle?dryRun=All`;
    const { text } = await plane.client.request('/openapi/v3/api/v1');
    const definitions = JSON.parse(text, unwrapReference).components.schemas;
    root = SchemaNode.of({ root: 'io.k8s.api.core.v1.PodTemplate', definitions });
  });

  const parsers = { 'strategic-merge': (patch) => parseStrategicPatch(patch, root), json: parseJsonPatch };

  function outcomeOf({ status, body }) {
    if (status !== 200) return { code: status === 500 ? 400 : status };
    return { code: 200, object: { ...body, metadata: { ...body.metadata, managedFields: undefined } } };
  }

  /** The result goes through a PUT, to get the defaults and the validation that the real patch gets. */
  async function ourOutcome(type, patch) {
    try {
      const body = refusingMalformed(() => parsers[type](patch), badRequest)(structuredClone(live));
      return outcomeOf(await plane.client.request(path, { method: 'PUT', body }));
    } catch (error) {
      if (error instanceof StatusError) return { code: error.code };
      throw error;
    }
  }

  /** Gives the code that both agree on. */
  async function compare(type, patch) {
    const headers = { 'content-type': `application/${type}-patch+json` };
    const body = JSON.stringify(patch);
    const [ours, theirs] = await Promise.all([
      ourOutcome(type, JSON.parse(body)),
      plane.client.request(path, { method: 'PATCH', headers, body }),
    ]);
    expect(ours, body.slice(0, 1000)).to.deep.equal(outcomeOf(theirs));
    return ours.code;
  }

  async function countSuccesses(type, patches) {
    let successes = 0;
    for (const patch of patches) if ((await compare(type, patch)) === 200) successes++;
    return successes;
  }

  for (const [type, cases] of Object.entries({ 'strategic-merge': STRATEGIC_CASES, json: JSON_CASES })) {
    for (const [name, [code, patch]] of Object.entries(cases)) {
      it(`${type}: answers ${code} to ${name}`, async () => expect(await compare(type, patch)).to.equal(code));
    }
  }

  it('strategic-merge: leaves items in the same order after random patches', async function () {
    this.timeout(RANDOM_PATCHES_TIMEOUT_MS);
    const names = fc.shuffledSubarray([...'abcdewxyz']);
    const edits = fc.record({ order: names, set: names, deleted: names, isOrdered: fc.boolean() });
    const patches = fc.tuple(edits, edits).map(([env, values]) => {
      const setBy = ({ order, set, isOrdered }) => (isOrdered ? order.filter((name) => set.includes(name)) : set);
      // Kubernetes picks at random between setting and deleting the same value.
      const deletedValues = values.deleted.filter((name) => !values.set.includes(name));
      return {
        metadata: {
          finalizers: finalizers(...setBy(values)),
          '$setElementOrder/finalizers': values.isOrdered ? finalizers(...values.order) : undefined,
          '$deleteFromPrimitiveList/finalizers': values.isOrdered ? finalizers(...deletedValues) : undefined,
        },
        ...inContainer({
          env: [...setBy(env).map((name) => ({ name, value: 'set' })), ...env.deleted.slice(0, 3).map(remove)],
          '$setElementOrder/env': env.isOrdered ? named(...env.order) : undefined,
        }),
      };
    });
    expect(await countSuccesses('strategic-merge', fc.sample(patches, { seed: 1, numRuns: 150 }))).to.equal(150);
  });

  it('json: reads list indexes in the same way in random patches', async function () {
    this.timeout(RANDOM_PATCHES_TIMEOUT_MS);
    const index = fc.oneof(fc.integer({ min: -5, max: 4 }), fc.constantFrom(0, 1, -1, '-', '01', '+1', '-0', 'x'));
    const item = index.map((step) => `${ARGS}/${step}`);
    const op = fc.constantFrom('add', 'remove', 'replace', 'move', 'copy', 'test');
    const operation = fc.record({ op, path: item, from: item, value: fc.constantFrom('x', 'z') });
    const patches = fc.sample(fc.array(operation, { minLength: 1, maxLength: 2 }), { seed: 1, numRuns: 150 });
    expect(await countSuccesses('json', patches)).to.be.above(40);
  });
});
