import * as x509 from '@peculiar/x509';
import { expect } from 'chai';
import { base64 } from '../../../../src/apiserver/cluster/kubeconfig-text.js';
import { apply } from '../../../../src/testing/control-plane/apply.js';
import { createServerIdentity } from '../../../../src/testing/control-plane/server-identity.js';
import { Teardown } from '../../../../src/testing/control-plane/teardown.js';
import { boatsCrd, startBoatsWebhook } from '../../../fixtures/boats.js';
import { certify, certifyCa, loopback } from '../../../support/certificates.js';
import { allow, patch, startWebhookServer } from '../../../support/webhook-server.js';
import { eventually, freshNamespace, plane, useControlPlane } from '../../support/index.js';
import { useScratchDirs } from '../../support/scratch.js';
import { comparable, CRDS, freshGroup, startOurs, usePair } from './pair.js';

describe("a CRD's conversion webhook, in a cluster,", () => {
  useControlPlane();
  const scratch = useScratchDirs();
  let teardown;
  beforeEach(() => (teardown = new Teardown()));
  afterEach(() => teardown.run());

  async function install(manifest) {
    const path = await apply(plane.client, manifest);
    teardown.add(() => plane.client.request(path, { method: 'DELETE' }));
  }
  const configuration = (type, name, webhook) => ({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: `${type}WebhookConfiguration`,
    metadata: { name },
    webhooks: [{ name: 'boats.example.com', sideEffects: 'None', admissionReviewVersions: ['v1'], ...webhook }],
  });

  describe('and an admission webhook of another version', () => {
    const pair = usePair({ hasWebhook: true });

    it('show and change the same objects as in kube-apiserver, even in a version that is not served', async () => {
      const admission = await startWebhookServer(loopback);
      teardown.add(() => admission.close());
      admission.answers.set('paint', () => patch({ op: 'add', path: '/spec/hull/colour', value: 'tar' }));
      admission.answers.set('look', () => allow());
      for (const [type, hook, version] of [
        ['Mutating', 'paint', 'v2'],
        ['Validating', 'look', 'v1alpha1'],
      ]) {
        const clientConfig = { url: admission.urlOf(hook), caBundle: base64(loopback.cert) };
        const rules = [
          { operations: ['CREATE', 'UPDATE'], apiGroups: [pair.group], apiVersions: [version], resources: ['boats'] },
        ];
        await install(configuration(type, pair.group, { clientConfig, rules }));
      }

      const { ours, theirs } = await pair.onBoth(async (client) => {
        await eventually(async () => {
          admission.calls.length = 0;
          await pair.v1.create('probe', { spec: { oars: 2 } }, 'dryRun=All')(client);
          expect(admission.calls).to.have.length(2);
        });
        admission.calls.length = 0;
        const created = await pair.v1.create('a', { spec: { oars: 2 }, status: { port: 'Leith' } })(client);
        const updated = await pair.v2.merge('a', { spec: { hull: { oars: 4, colour: 'red' } } })(client);
        const shown = admission.calls.map(({ request: { kind, requestKind, object, oldObject } }) => ({
          kind,
          requestKind,
          object,
          oldObject,
        }));
        return comparable({ created: created.body, updated: updated.body, shown });
      });
      expect(ours).to.deep.equal(theirs);
      expect(ours.created.spec).to.deep.equal({ colour: 'tar', oars: 2, sail: 'main' });
    });
  });

  describe('behind a Service, with no caBundle in the file,', () => {
    /** The server has only the rights that every aggregated server needs. */
    async function open(annotationsIn = () => undefined) {
      const [namespace, group] = [await freshNamespace(), freshGroup()];
      const account = await createServerIdentity(plane.client, plane.users, namespace);
      const spec = { type: 'ExternalName', externalName: 'localhost' };
      await install({ apiVersion: 'v1', kind: 'Service', metadata: { namespace, name: 'yard' }, spec });
      const webhook = await startBoatsWebhook(loopback);
      teardown.add(() => webhook.close());
      const service = { namespace, name: 'yard', port: webhook.port, path: '/convert' };
      const crd = boatsCrd(group, { clientConfig: { service }, annotations: annotationsIn(namespace) });
      const server = await startOurs(crd, scratch(), account);
      teardown.add(() => server.close());
      const body = { apiVersion: `${group}/v2`, kind: 'Boat', metadata: { generateName: 'b' }, spec: {} };
      const create = () => server.client.request(`/apis/${group}/v2/namespaces/default/boats`, { body });
      return {
        namespace,
        service,
        crd,
        create,
        converts: () => eventually(async () => expect((await create()).body).to.deep.include({ kind: 'Boat' })),
        /** Gives the webhook a certificate from a new authority, and gives that one's caBundle. */
        async rotate() {
          const issuer = await certifyCa('yard');
          const names = new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: `yard.${namespace}.svc` }]);
          webhook.setCertificate(await certify('yard-server', { issuer, extensions: [names] }));
          return base64(issuer.cert);
        },
        async grant(rules) {
          const [apiGroup, metadata] = ['rbac.authorization.k8s.io', { name: namespace }];
          const binding = {
            subjects: [{ kind: 'ServiceAccount', namespace, name: 'server' }],
            roleRef: { apiGroup, kind: 'ClusterRole', name: namespace },
          };
          await install({
            apiVersion: `${apiGroup}/v1`,
            kind: 'ClusterRole',
            metadata,
            rules: rules.map((rule) => ({ verbs: ['get'], ...rule })),
          });
          await install({ apiVersion: `${apiGroup}/v1`, kind: 'ClusterRoleBinding', metadata, ...binding });
        },
      };
    }

    it('is trusted by the caBundle of an admission webhook at the same Service and no other, through a rotation', async () => {
      const { namespace, service, create, converts, rotate } = await open();
      const publish = (caBundle, name) =>
        install(
          configuration('Validating', namespace, {
            clientConfig: { service: { ...service, name, path: '/admit' }, caBundle },
          }),
        );
      const first = await rotate();
      await publish(first, 'other');
      const { status, body } = await create();
      expect(status).to.equal(500);
      expect(body.message).to.match(/certificate.* set caBundle in the CRD's file, or give it the annotation/);
      await publish(first, 'yard');
      await converts();
      await publish(await rotate(), 'yard');
      await converts();
    });

    it('is trusted by the Secret of the Certificate that cert-manager would inject, and says what it may not read', async () => {
      const { namespace, create, converts, rotate, grant } = await open((own) => ({
        'cert-manager.io/inject-ca-from': `${own}/yard`,
      }));
      const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
      const versions = [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }];
      const spec = {
        group: 'cert-manager.io',
        scope: 'Namespaced',
        names: { kind: 'Certificate', plural: 'certificates' },
        versions,
      };
      await plane.client.requestOk(CRDS, { body: { metadata: { name: 'certificates.cert-manager.io' }, spec } });
      teardown.add(() => plane.client.request(`${CRDS}/certificates.cert-manager.io`, { method: 'DELETE' }));
      const body = {
        apiVersion: 'cert-manager.io/v1',
        kind: 'Certificate',
        metadata: { name: 'yard' },
        spec: { secretName: 'yard-tls' },
      };
      await eventually(() =>
        plane.client.requestOk(`/apis/cert-manager.io/v1/namespaces/${namespace}/certificates`, { body }),
      );
      await install({
        apiVersion: 'v1',
        kind: 'Secret',
        metadata: { namespace, name: 'yard-tls' },
        data: { 'ca.crt': await rotate() },
      });

      expect((await create()).body.message).to.match(/inject-ca-from: .*cannot get resource "certificates"/);
      await grant([
        { apiGroups: ['cert-manager.io'], resources: ['certificates'], resourceNames: ['yard'] },
        { apiGroups: [''], resources: ['secrets'], resourceNames: ['yard-tls'] },
      ]);
      await converts();
    });

    it('is trusted by the caBundle that an operator has put into the installed CRD', async () => {
      const { crd, converts, rotate, grant } = await open();
      await grant([
        {
          apiGroups: ['apiextensions.k8s.io'],
          resources: ['customresourcedefinitions'],
          resourceNames: [crd.metadata.name],
        },
      ]);
      const installed = structuredClone(crd);
      installed.spec.conversion.webhook.clientConfig.caBundle = await rotate();
      await install(installed);
      await converts();
    });
  });
});
