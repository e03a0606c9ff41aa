import { readFile } from 'node:fs/promises';
import { expect } from 'chai';
import { load as loadYaml } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { scheme } from '../../fixtures/garden/apis/generated/index.js';
import { startWebhookServer } from '../../support/webhook-server.js';
import { useControlPlane } from '../support/cluster.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { Session } from './harness.js';
import { requestsFor } from './requests.js';

const GROUP = 'garden.example.com';
const TWIN = `twin.${GROUP}`;
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export const VERSIONS = ['v1', 'v2', 'v3'];

const V1_NAMES = { gardeners: 'hands', shed: 'hut' };
const LATER_NAMES = { hands: 'gardeners', hut: 'shed' };

/** A spec in any version, with the names of that one. */
export function specIn(version, spec) {
  const names = version === 'v1' ? V1_NAMES : LATER_NAMES;
  return spec && Object.fromEntries(Object.entries(spec).map(([name, value]) => [names[name] ?? name, value]));
}

/** The kit's twin converts with this server's code, and would share its mistakes. This one only renames. */
const convert = ({ objects, desiredAPIVersion: apiVersion }) => ({
  result: { status: 'Success' },
  convertedObjects: objects.map((object) => ({
    ...object,
    apiVersion,
    spec: specIn(apiVersion.split('/')[1], object.spec),
  })),
});

async function defineTwin(url) {
  const { spec } = loadYaml(await readFile(inCheckout('test/fixtures/garden/apis/generated/crds.yaml'), 'utf8'));
  const clientConfig = { url, caBundle: Buffer.from(plane.authorities.serving.cert).toString('base64') };
  const conversion = { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } };
  await plane.client.requestOk(CRDS, {
    body: { metadata: { name: `gardens.${TWIN}` }, spec: { ...spec, group: TWIN, conversion } },
  });
  for (const version of VERSIONS) await eventually(() => plane.client.requestOk(`/apis/${TWIN}/${version}/gardens`));
}

/** Call it in a `describe`. Gives a function that opens a Session, with the request builders of each version. */
export function useGardens() {
  let webhook, server;
  useControlPlane();
  before('serve gardens, here and as a CRD', async function () {
    this.timeout(0);
    webhook = await startWebhookServer(
      await plane.authorities.serving.issue({ commonName: TWIN, hosts: ['127.0.0.1'] }),
    );
    webhook.answers.set('convert', convert);
    await defineTwin(webhook.urlOf('convert'));
    const loader = inCheckout('node_modules/tsx/dist/loader.mjs');
    const command = [process.execPath, '--import', loader, inCheckout('test/fixtures/garden/server.ts')];
    server = await plane.startServer({ name: 'garden-apiserver', scheme, command });
  });
  after('remove both', async function () {
    this.timeout(0);
    await server?.remove();
    if (webhook === undefined) return;
    await plane.client.requestOk(`${CRDS}/gardens.${TWIN}`, { method: 'DELETE' });
    await eventually(async () => expect((await plane.client.request(`${CRDS}/gardens.${TWIN}`)).status).to.equal(404));
    await webhook.close();
  });
  return async () => {
    const namespace = await freshNamespace('gardens');
    const requestsIn = (version) =>
      requestsFor({ apiVersion: `${GROUP}/${version}`, kind: 'Garden', plural: 'gardens', namespace });
    return {
      session: new Session(namespace, [[GROUP, TWIN]]),
      ...Object.fromEntries(VERSIONS.map((version) => [version, requestsIn(version)])),
    };
  };
}
