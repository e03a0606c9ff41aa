import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { selfSignedFiles } from '../../../../src/apiserver/certificates/self-signed.js';
import { base64 } from '../../../../src/apiserver/cluster/kubeconfig-text.js';
import { loadCrds } from '../../../../src/apiserver/index.js';
import { DEFAULT_OPTIONS } from '../../../../src/apiserver/server/options.js';
import { startServer } from '../../../../src/apiserver/server/server.js';
import { silentLogger } from '../../../../src/machinery/logger.js';
import { HttpsClient } from '../../../../src/testing/control-plane/https-client.js';
import { Teardown } from '../../../../src/testing/control-plane/teardown.js';
import { boatsCrd, startBoatsWebhook } from '../../../fixtures/boats.js';
import { loopback } from '../../../support/certificates.js';
import { eventually, plane } from '../../support/index.js';

export const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
export const freshGroup = () => `g${randomBytes(4).toString('hex')}.example.com`;
const CONTENT_TYPES = { merge: 'application/merge-patch+json', apply: 'application/apply-patch+yaml' };

/** In this process, with the cluster's admission rules. It is called directly, so the CRD can be installed beside it. */
export async function startOurs(crd, dir, { kubeconfig } = plane.admin) {
  const api = { name: 'boats', version: '1', resources: (await loadCrds(crd)).resources() };
  const place = { bindAddress: '127.0.0.1', securePort: 0, certDir: dir, storage: `level:${join(dir, 'store')}` };
  const within = { log: silentLogger, recent: undefined, signal: new AbortController().signal };
  const server = await startServer(api, { ...DEFAULT_OPTIONS, ...place, kubeconfig, shutdownDelayMs: 0 }, within);
  const ca = await readFile(selfSignedFiles(dir).certFile, 'utf8');
  const client = new HttpsClient({ port: server.port, ca, admin: plane.admin });
  await eventually(() => client.requestOk('/readyz'));
  return { client, close: () => server.close() };
}

/** Without what differs between any two servers. Entries made in one second have no order. */
export function comparable(value) {
  const manager = (entry) => JSON.stringify([entry.manager, entry.operation, entry.apiVersion, entry.subresource]);
  const unstable = [
    'uid',
    'resourceVersion',
    'time',
    'creationTimestamp',
    'deletionTimestamp',
    'description',
    'continue',
  ];
  const reviver = (key, part) => {
    if (key === 'managedFields') return part?.toSorted((a, b) => manager(a).localeCompare(manager(b)));
    return unstable.includes(key) ? undefined : part;
  };
  return JSON.parse(JSON.stringify(value ?? null), reviver);
}

/** One CRD on kube-apiserver and on this server, with one webhook for both if `options.hasWebhook`. */
export async function startPair({ hasWebhook = false, ...options } = {}) {
  const [teardown, group] = [new Teardown(), freshGroup()];
  const dir = await mkdtemp(join(tmpdir(), 'conversion-'));
  teardown.add(() => rm(dir, { recursive: true, force: true }));
  const webhook = await startBoatsWebhook(loopback);
  teardown.add(() => webhook.close());
  const clientConfig = hasWebhook ? { url: webhook.url, caBundle: base64(loopback.cert) } : undefined;
  const pathOf = (version, rest = '') => `/apis/${group}/${version}/namespaces/default/boats${rest}`;
  let ours;
  let revision = 0;

  async function define(changes = {}) {
    const crd = boatsCrd(group, { ...options, clientConfig, ...changes });
    // kube-apiserver has taken the CRD up once it shows this.
    const heading = `R${++revision}`;
    for (const version of crd.spec.versions) version.additionalPrinterColumns[0].name = heading;
    const headers = { 'content-type': CONTENT_TYPES.apply };
    await plane.client.requestOk(`${CRDS}/${crd.metadata.name}?fieldManager=test`, {
      method: 'PATCH',
      headers,
      body: crd,
    });
    await ours?.close();
    ours = await startOurs(crd, dir);
    for (const { name } of crd.spec.versions.filter(({ served }) => served)) {
      const table = () => plane.client.requestOk(pathOf(name), { headers: AS_TABLE });
      await eventually(async () => expect((await table()).columnDefinitions[1].name).to.equal(heading));
    }
  }
  teardown.add(async () => {
    webhook.tamper = undefined;
    await ours?.close();
    await plane.client.request(`${CRDS}/boats.${group}`, { method: 'DELETE' });
    await eventually(async () => expect((await plane.client.request(`${CRDS}/boats.${group}`)).status).to.equal(404));
  });
  await teardown.ifFails(define);

  /** `request` is a function of the client. */
  const onBoth = async (request) => ({ theirs: await request(plane.client), ours: await request(ours.client) });

  /** Both must answer alike. Gives our reply. */
  async function same(request, why = undefined) {
    const replies = await onBoth(request);
    const seen = ({ status, body }) => ({
      status,
      body: status < 400 ? comparable(body) : body?.details?.causes?.map(({ field }) => field).sort(),
    });
    expect(seen(replies.ours), `${why ?? ''} ours: ${replies.ours.text} theirs: ${replies.theirs.text}`).to.deep.equal(
      seen(replies.theirs),
    );
    return replies.ours;
  }

  function inVersion(version) {
    const object = (name, { metadata, ...content }) => ({
      apiVersion: `${group}/${version}`,
      kind: 'Boat',
      metadata: { name, ...metadata },
      ...content,
    });
    const patch = (type, rest, body) => (client) =>
      client.request(pathOf(version, rest), {
        method: 'PATCH',
        headers: { 'content-type': CONTENT_TYPES[type] },
        body,
      });
    return {
      path: (rest) => pathOf(version, rest),
      get:
        (rest, headers = {}) =>
        (client) =>
          client.request(pathOf(version, rest), { headers }),
      remove: (rest) => (client) => client.request(pathOf(version, rest), { method: 'DELETE' }),
      create:
        (name, content, query = 'fieldManager=maker') =>
        (client) =>
          client.request(pathOf(version, `?${query}`), { body: object(name, content) }),
      merge: (rest, body, manager = 'maker') => patch('merge', `/${rest}?fieldManager=${manager}`, body),
      apply: (name, content, query, subresource = '') =>
        patch('apply', `/${name}${subresource}?${query}`, object(name, content)),
      replace:
        (name, content, manager = 'maker') =>
        async (client) => {
          const found = await client.request(pathOf(version, `/${name}`));
          if (found.status !== 200) return found;
          return client.request(pathOf(version, `/${name}?fieldManager=${manager}`), {
            method: 'PUT',
            body: { ...found.body, ...content },
          });
        },
    };
  }

  return {
    group,
    webhook,
    define,
    onBoth,
    same,
    ok: async (request) => {
      const { status, body, text } = await same(request);
      expect(status, text).to.be.below(300);
      return body;
    },
    v1: inVersion('v1'),
    v2: inVersion('v2'),
    v1alpha1: inVersion('v1alpha1'),
    close: () => teardown.run(),
  };
}

export const AS_TABLE = { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1' };

/** Gives an object that holds a pair while the tests of the `describe` run. */
export function usePair(options = {}) {
  const pair = {};
  before(async function () {
    this.timeout(120_000);
    Object.assign(pair, await startPair(options));
  });
  afterEach(() => {
    if (pair.webhook) pair.webhook.tamper = undefined;
  });
  after(() => pair.close?.());
  return pair;
}
