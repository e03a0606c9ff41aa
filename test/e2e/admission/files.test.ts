import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import {
  BINDING,
  FLAWS,
  flawed,
  MUTATING_BINDING,
  MUTATING_POLICY,
  POLICY,
  SOUND,
  WEBHOOKS,
} from '../../apiserver/admission/config/manifests.js';
import { loopback } from '../../support/certificates.js';
import { allow, startWebhookServer } from '../../support/webhook-server.js';
import { eventually, freshNamespace, plane, server } from '../support/index.js';
import { GROUP, order, ordersIn, pizza, pizzasIn, useRestaurant } from '../support/restaurant.js';

const V1 = 'apiserver.config.k8s.io/v1';

describe('admission from files', () => {
  useRestaurant();

  it('takes and refuses the objects that kube-apiserver does', async () => {
    const refusalOf = async (object) => {
      // The control plane serves mutating policies in an earlier version, of the same shape.
      const body = {
        ...object,
        apiVersion: object.apiVersion + (object.kind.startsWith('MutatingAdmissionPolicy') ? 'beta1' : ''),
      };
      const plural = `${body.kind.toLowerCase().replace(/y$/, 'ie')}s`;
      const { status, body: reply } = await plane.client.request(
        `/apis/${body.apiVersion}/${plural}?dryRun=All&fieldValidation=Strict`,
        { body },
      );
      expect(status).to.be.oneOf([201, 400, 422]);
      return status === 201 ? undefined : reply.message;
    };
    for (const object of SOUND) expect(await refusalOf(object), object.kind).to.equal(undefined);
    for (const flaw of FLAWS) expect(await refusalOf(flawed(flaw)), flaw.problem).to.be.a('string');
  });

  describe('in a running server', () => {
    let dir, hooks, namespace;
    const write = (name, ...objects) => writeFile(join(dir, name), objects.map((object) => dump(object)).join('---\n'));
    const create = (name) => plane.client.request(`${pizzasIn(namespace)}?dryRun=All`, { body: pizza(name) });

    before(async () => {
      [dir, hooks, namespace] = await Promise.all([
        mkdtemp(join(tmpdir(), 'admission-')),
        startWebhookServer(loopback),
        freshNamespace(),
      ]);
      hooks.answers.set('check', () => allow());
      const clientConfig = { url: hooks.urlOf('check'), caBundle: btoa(loopback.cert) };
      for (const name of ['webhooks', 'validating', 'mutating']) await mkdir(join(dir, name));
      await write('webhooks/a.yaml', { ...WEBHOOKS, webhooks: [{ ...WEBHOOKS.webhooks[0], clientConfig }] });
      await write('validating/a.yaml', POLICY, BINDING);
      await write('mutating/a.yaml', MUTATING_POLICY, MUTATING_BINDING);
      await write('kubeconfig', { users: [{ name: `127.0.0.1:${hooks.port}`, user: { token: 'abc' } }] });
      const plugin = (name, kind, settings) => ({ name, configuration: { apiVersion: V1, kind, ...settings } });
      const from = (name) => ({ staticManifestsDir: join(dir, name) });
      const plugins = [
        plugin('ValidatingAdmissionWebhook', 'WebhookAdmissionConfiguration', {
          ...from('webhooks'),
          kubeConfigFile: join(dir, 'kubeconfig'),
        }),
        plugin('ValidatingAdmissionPolicy', 'ValidatingAdmissionPolicyConfiguration', from('validating')),
        plugin('MutatingAdmissionPolicy', 'MutatingAdmissionPolicyConfiguration', from('mutating')),
        plugin('ResourceQuota', 'ResourceQuotaConfiguration', {
          limitedResources: [{ apiGroup: GROUP, resource: 'orders', matchContains: ['count/'] }],
        }),
      ];
      await write('admission.yaml', { apiVersion: V1, kind: 'AdmissionConfiguration', plugins });
      await server.restart([`--admission-control-config-file=${join(dir, 'admission.yaml')}`]);
    });
    after(async () => {
      await server.restart();
      await Promise.all([hooks.close(), rm(dir, { recursive: true })]);
    });

    it('calls a webhook with its credentials, and applies a mutating policy', async () => {
      const { status, body } = await create('plain');
      expect([status, body.metadata.labels]).to.deep.equal([201, { owner: 'admin' }]);
      expect(hooks.calls.map(({ headers }) => headers.authorization)).to.deep.equal(['Bearer abc']);
    });

    it('refuses a limited resource in a namespace with no quota on it', async () => {
      await plane.client.requestOk(pizzasIn(namespace), { body: pizza('ordered') });
      const place = () => plane.client.request(`${ordersIn(namespace)}?dryRun=All`, { body: order('a', 'ordered', 1) });
      expect((await place()).body.message).to.contain(`insufficient quota to consume: count/orders.${GROUP}`);
      const body = { metadata: { name: 'q' }, spec: { hard: { [`count/orders.${GROUP}`]: '5' } } };
      await plane.client.requestOk(`/api/v1/namespaces/${namespace}/resourcequotas`, { body });
      await eventually(async () => expect((await place()).status).to.equal(201));
    });

    it('enforces a policy, and follows its file', async () => {
      expect((await create('banned')).body.message).to.contain(
        "ValidatingAdmissionPolicy 'p.static.k8s.io' with binding 'p.static.k8s.io' denied request",
      );
      const validations = [{ expression: "object.metadata.name != 'plain'" }];
      await write('validating/a.yaml', { ...POLICY, spec: { ...POLICY.spec, validations } }, BINDING);
      await eventually(async () => expect((await create('banned')).status).to.equal(201));
      expect((await create('plain')).status).to.equal(422);
    });

    it('follows the failurePolicy for an error that only shows in an object', async () => {
      const validations = [{ expression: "object.metadata.name == 'missing' ? object.missing == 1 : false" }];
      const spec = { ...POLICY.spec, failurePolicy: 'Ignore', validations };
      await write('validating/a.yaml', { ...POLICY, spec }, BINDING);
      await eventually(async () => expect((await create('other')).status).to.equal(422));
      expect((await create('missing')).status).to.equal(201);
    });
  });
});
