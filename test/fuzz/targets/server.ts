// One input is a few requests to a server of its own on loopback, so that it can be replayed alone.
import assert from 'node:assert';
import { buffer } from 'node:stream/consumers';
import { encodeToken } from '../../../src/apiserver/registry/continue-token.js';
import { workerPools } from '../../../src/examples/workers/workers.js';
import { writeYaml } from '../../../src/machinery/codec/write-yaml.js';
import { restaurant } from '../../../src/restaurant/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { startApiServer } from '../../support/api-server.js';
import { PROTOBUF } from '../../support/protobuf.js';
import { maybeMutateJson, mutateJson, mutateText } from '../mutate.js';
import {
  ACCEPTS,
  FIELD_SELECTORS,
  JSON_PATCH,
  LABEL_SELECTORS,
  METADATA,
  OBJECT_HINTS,
  SHELF,
  shelfCodec,
  STRATEGIC_PATCH,
} from '../samples.js';
import { mutatedMessage } from './bodies.js';
import { loadCrd, mutateCrd, objectOf, someCrd } from './crds.js';

const APIS = {
  library: libraryApi,
  workers: { name: 'workers', version: '1', resources: workerPools },
  restaurant: { name: 'restaurant', version: '1', ...restaurant },
};
const RESTAURANT = 'restaurant.programming-kubernetes.info';
const REQUESTS_PER_INPUT = 16;

const post = (path, object) => ({ method: 'POST', path, type: 'application/json', body: JSON.stringify(object) });
const collectionOf = (apiVersion, plural, isNamespaced = true) =>
  `/apis/${apiVersion}/${isNamespaced ? 'namespaces/east/' : ''}${plural}`;

/** Each gives an API, and for each version a collection with a way to make its objects. */
const SUBJECTS = [
  function shelves() {
    const beta = { ...SHELF, apiVersion: 'library.example.com/v1beta1', spec: { ...SHELF.spec, curator: undefined } };
    const versions = [SHELF, beta].map((object) => ({
      path: collectionOf(object.apiVersion, 'shelves'),
      make: () => object,
      message: object === SHELF && shelfCodec.version.protobuf,
    }));
    return { api: 'library', versions };
  },
  function pizzas() {
    const specs = { v1alpha1: { toppings: ['ham', 'ham'] }, v1beta1: { toppings: [{ name: 'ham', quantity: 2 }] } };
    const versions = Object.entries(specs).map(([name, spec]) => ({
      path: collectionOf(`${RESTAURANT}/${name}`, 'pizzas'),
      make: () => ({ apiVersion: `${RESTAURANT}/${name}`, kind: 'Pizza', metadata: METADATA, spec }),
      message: restaurant.resources[0].kind.versions.find((version) => version.name === name).protobuf,
    }));
    const ham = { metadata: { name: 'ham' }, spec: { cost: 1 } };
    return {
      api: 'restaurant',
      versions,
      setUp: [post(collectionOf(`${RESTAURANT}/v1alpha1`, 'toppings', false), ham)],
    };
  },
  function pools() {
    const content = { kind: 'WorkerPool', metadata: METADATA, spec: { workers: 2, memory: '1Gi' } };
    const versions = ['workers.example.com/v1', 'fleet.example.org/v1'].map((apiVersion) => ({
      path: collectionOf(apiVersion, 'workerpools'),
      make: () => ({ apiVersion, ...content, status: { running: 1, selector: 'app=web' } }),
    }));
    return { api: 'workers', versions };
  },
  function customResources(dice) {
    const crd = someCrd(dice);
    const { group, names, scope } = crd.spec;
    const path = collectionOf(`${group}/v1`, names.plural, scope === 'Namespaced');
    return {
      crd: dice.chance(0.3) ? mutateCrd(dice, crd) : JSON.stringify(crd),
      versions: [{ path, make: () => objectOf(dice, crd) }],
      setUp: ['/openapi/v2', `/openapi/v3/apis/${group}/v1`].map((path) => ({ method: 'GET', path })),
    };
  },
];

const PARAMETERS = Object.entries({
  labelSelector: LABEL_SELECTORS,
  fieldSelector: FIELD_SELECTORS,
  continue: [encodeToken({ revision: 2, after: 'east/a' })],
  limit: ['1'],
  resourceVersion: ['0', '2'],
  resourceVersionMatch: ['Exact', 'NotOlderThan'],
  watch: ['true'],
  sendInitialEvents: ['true'],
  timeoutSeconds: ['60'],
  includeObject: ['Object', 'None'],
  fieldManager: ['ann'],
  fieldValidation: ['Strict', 'Warn'],
  dryRun: ['All'],
  gracePeriodSeconds: ['1'],
  propagationPolicy: ['Foreground'],
  pretty: ['true'],
});

const DELETE_OPTIONS = { gracePeriodSeconds: 1, propagationPolicy: 'Orphan', preconditions: {}, dryRun: ['All'] };
const SCALE = { apiVersion: 'autoscaling/v1', kind: 'Scale', metadata: { name: 'a' }, spec: { replicas: 2 } };

/** Short enough for a header. */
const mutateShort = (dice, text) => mutateText(dice, text).slice(0, 1000).toWellFormed();

function someRequest(dice, { path, make, message }) {
  const json = (valid) => mutateJson(dice, valid, OBJECT_HINTS);
  const part = dice.chance(0.7) ? '' : dice.pick(['/status', '/status', '/scale']);
  const item = `${path}/${dice.chance(0.05) ? encodeURIComponent(mutateShort(dice, 'a')) : 'a'}${part}`;
  const object = part === '/scale' ? SCALE : make();
  const another = { ...make(), metadata: { ...METADATA, name: `b${dice.below(100)}` } };
  const patch = (type, body, query = '') => ({
    method: 'PATCH',
    path: item + query,
    type: `application/${type}`,
    body,
  });
  const applying = `?fieldManager=${dice.pick(['ann', 'kubectl'])}&force=${dice.chance(0.7)}`;
  const request = dice.pick([
    () => ({ ...post(path), body: json(another) }),
    () => ({ ...post(path), type: 'application/yaml', body: mutateText(dice, writeYaml(another)) }),
    ...(message ? [() => ({ ...post(path), type: PROTOBUF, body: mutatedMessage(dice, message, another) })] : []),
    () => ({
      ...post(item),
      method: 'PUT',
      body: json({ ...object, metadata: { ...METADATA, resourceVersion: LATEST } }),
    }),
    () => patch('json-patch+json', json(dice.some(JSON_PATCH, 0.5))),
    () => patch('merge-patch+json', json(object)),
    () => patch('strategic-merge-patch+json', json(dice.pick([object, STRATEGIC_PATCH]))),
    () => patch('apply-patch+yaml', maybeMutateJson(dice, object, OBJECT_HINTS), applying),
    () => patch('apply-patch+yaml', json(object), applying),
    () => ({ ...post(dice.pick([path, item])), method: 'DELETE', body: json(DELETE_OPTIONS) }),
    () => ({ method: 'GET', path: dice.pick([path, path, item]) }),
  ])();
  const query = dice.some(PARAMETERS, request.method === 'GET' ? 0.15 : 0.02).map(([name, values]) => {
    const value = dice.pick(values);
    return `${name}=${encodeURIComponent(dice.chance(0.5) ? mutateShort(dice, value) : value)}`;
  });
  const accept = dice.chance(0.2) ? mutateShort(dice, dice.pick(ACCEPTS)).replace(/[^!-~]/g, '') : undefined;
  return { ...request, accept, path: [request.path, ...query].join('&').replace(/^([^?&]*)&/, '$1?') };
}

/** Stands for the object's resourceVersion, which a PUT needs and only the server knows. */
const LATEST = '<latest>';

/** Kubernetes answers these with a 5xx too. */
const AS_IN_KUBERNETES = [
  /^Timeout: Too large resource version/,
  /^failed to create typed patch object \(/,
  /^Internal error occurred: the spec replicas field .* does not exist$/s,
];

async function send(server, { method, path, type, accept, body }) {
  if (method === 'PUT') {
    const current = await server.get(path.split('?')[0]);
    body = body.replace(LATEST, current.body?.metadata?.resourceVersion);
  }
  const { upload, reply } = server.open(method, path, { 'content-type': type, accept });
  upload.end(body);
  const { code, stream } = await reply;
  if (code === 200 && path.includes('watch=')) return void stream.destroy();
  const text = (await buffer(stream)).toString();
  if (code < 500) return code;
  const message = text.startsWith('{')
    ? JSON.parse(text).message
    : text.replace(/^.*?(?=Timeout:|failed to|Internal e)/s, '');
  const cause = server.loggedErrors.at(-1)?.err?.stack ?? '';
  assert(
    AS_IN_KUBERNETES.some((pattern) => pattern.test(message)),
    `${code} ${message.slice(0, 300)}\nfor ${method} ${path}\n${cause}`,
  );
}

export const server = {
  weight: 14,
  generate(dice) {
    const { api, crd, versions, setUp = [] } = dice.pick(SUBJECTS)(dice);
    const mutated = dice.times(REQUESTS_PER_INPUT, () => someRequest(dice, dice.pick(versions)));
    // Whatever was stored must be readable in every version and format.
    const lists = versions.flatMap(({ path }) => ACCEPTS.map((accept) => ({ method: 'GET', path, accept })));
    return { api, crd, requests: [...setUp, post(versions[0].path, versions[0].make()), ...mutated, ...lists] };
  },
  async run({ api, crd, requests }) {
    const crds = crd && (await loadCrd(crd));
    if (crd && !crds) return false;
    const definition = APIS[api] ?? { name: 'crds', version: '1', resources: crds.resources() };
    const server = await startApiServer({ api: definition });
    try {
      for (const request of requests) await send(server, request);
      const [logged] = server.loggedErrors;
      assert(!logged, `the server logged an error: ${logged?.message}: ${logged?.err?.stack}`);
    } finally {
      await server.close();
    }
  },
  isRefusal: () => false,
};
