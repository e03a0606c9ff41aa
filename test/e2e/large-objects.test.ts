import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'chai';
import { decodeDocument } from '../../src/machinery/protobuf/envelope.js';
import { kinds } from '../fixtures/apis/generated/index.js';
import { billOfMaterials, GROUP, shelf, shelvesIn } from '../fixtures/library-objects.js';
import { PROTOBUF } from '../support/protobuf.js';
import { patch, startWebhookServer } from '../support/webhook-server.js';
import { Authority, eventually, freshNamespace, plane } from './support/index.js';
import { mergePatch } from './support/restaurant.js';
import { libraryServer, useTwins } from './support/twin.js';

const POLICY = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules: [{ level: Request, verbs: [create] }]
`;
const WEBHOOKS = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations';

describe('an object of 30 MB, behind the aggregator', function () {
  this.timeout(600_000);
  useTwins();
  let dir, flags, namespace, shelves, webhooks;

  before('raise the limit, and add an audit log and a webhook', async () => {
    dir = await mkdtemp(join(tmpdir(), 'large-'));
    await writeFile(join(dir, 'policy.yaml'), POLICY);
    flags = ['--max-object-size=32Mi', `--audit-policy-file=${dir}/policy.yaml`, `--audit-log-path=${dir}/audit.log`];
    await libraryServer.restart(flags);
    namespace = await freshNamespace();
    shelves = shelvesIn(namespace);

    const authority = await Authority.create('webhook authority');
    webhooks = await startWebhookServer(await authority.issue({ commonName: 'webhooks', hosts: ['127.0.0.1'] }));
    webhooks.answers.set('count', ({ object: { spec } }) =>
      patch({ op: 'add', path: '/spec/curator', value: `counted ${spec.extra?.components.length}` }),
    );
    const webhook = {
      name: 'count.example.com',
      clientConfig: { url: webhooks.urlOf('count'), caBundle: Buffer.from(authority.cert).toString('base64') },
      rules: [{ apiGroups: [GROUP], apiVersions: ['v1'], operations: ['CREATE'], resources: ['shelves'] }],
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
      timeoutSeconds: 30,
    };
    await plane.client.requestOk(WEBHOOKS, { body: { metadata: { name: namespace }, webhooks: [webhook] } });
    await eventually(async () => {
      const probe = await plane.client.requestOk(`${shelves}?dryRun=All`, { body: shelf('probe') });
      expect(probe.spec).to.have.property('curator');
    });
  });

  after('put the server back', async () => {
    await plane.client.request(`${WEBHOOKS}/${namespace}`, { method: 'DELETE' });
    await plane.client.request(shelves, { method: 'DELETE' });
    await webhooks?.close();
    await libraryServer.restart();
    await rm(dir, { recursive: true });
  });

  it('is admitted, audited, watched, labelled, and read back whole after a restart', async () => {
    const extra = billOfMaterials(195_000);
    const watch = await plane.client.stream(`${shelves}?watch=true`);
    const created = await plane.client.request(shelves, { body: shelf('sbom', { extra }) });
    expect(created.status, created.body.message).to.equal(201);
    expect(created.body.spec.curator).to.equal('counted 195000');
    expect(created.bytes.length).to.be.above(30_000_000);
    expect((await watch.next()).object.spec.extra.components.length).to.equal(195_000);
    watch.close();
    await eventually(async () => {
      const last = JSON.parse((await readFile(join(dir, 'audit.log'), 'utf8')).trimEnd().split('\n').at(-1));
      expect(last.requestObject.spec.extra.components.length).to.equal(195_000);
    });
    expect((await mergePatch(`${shelves}/sbom`, { metadata: { labels: { scanned: 'yes' } } })).status).to.equal(200);

    await libraryServer.restart(flags);
    const { bytes } = await plane.client.request(`${shelves}/sbom`, { headers: { accept: PROTOBUF } });
    const { metadata, spec } = decodeDocument(kinds.Shelf.versions.find(({ name }) => name === 'v1').protobuf, bytes);
    expect(metadata.labels).to.deep.equal({ scanned: 'yes' });
    expect(isDeepStrictEqual(spec.extra, extra)).to.equal(true);
  });

  it('gets a 413 that names the flag once it is past the limit', async () => {
    const { status, body } = await plane.client.request(shelves, {
      body: shelf('more', { notices: ['x'.repeat(32 << 20)] }),
    });
    expect([status, body.message]).to.deep.equal([
      413,
      'Request entity too large: limit is 33554432 (set by --max-object-size)',
    ]);
  });
});
