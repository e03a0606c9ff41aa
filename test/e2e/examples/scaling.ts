import { expect } from 'chai';
import { inCheckout } from '../../../hack/checkout.js';
import { scheme } from '../../../src/examples/workers/apis/generated/index.js';
import { startTwin } from '../../../src/testing/twin/twin.js';
import { patch, startWebhookServer } from '../../support/webhook-server.js';
import { eventually, plane } from '../support/index.js';
import { mergePatch } from '../support/restaurant.js';

const GROUP = 'workers.example.com';
const WEBHOOKS = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations';
const ADMISSION = '/apis/admissionregistration.k8s.io/v1beta1';

export function describeScaling(scene) {
  const poolsIn = (group = GROUP) => `/apis/${group}/v1/namespaces/${scene.namespace}/workerpools`;
  const pool = (group = GROUP) => ({
    apiVersion: `${group}/v1`,
    kind: 'WorkerPool',
    metadata: { name: 'a' },
    spec: { workers: 2, memory: '1Gi' },
  });
  const workers = async () => (await plane.client.requestOk(`${poolsIn()}/a`)).spec.workers;

  describe('the scale subresource', () => {
    it('works with kubectl scale', async () => {
      await plane.client.requestOk(poolsIn(), { body: pool() });
      await scene.kubectl(`scale workerpools.${GROUP} a --replicas=3`);
      await scene.kubectl('scale workerpools.fleet.example.org a --current-replicas=3 --replicas=0');
      expect(await workers()).to.equal(0);
    });

    it("answers as a CRD's does", async () => {
      const twin = await startTwin(plane, {
        scheme,
        crds: inCheckout('src/examples/workers/apis/generated/crds.yaml'),
      });
      await twin.stop();
      const scale = (spec, metadata = {}) => ({
        apiVersion: 'autoscaling/v1',
        kind: 'Scale',
        metadata: { name: 'a', ...metadata },
        spec,
      });
      const [APPLY, MERGE] = ['apply-patch+yaml', 'merge-patch+json'].map((type) => ({
        'content-type': `application/${type}`,
      }));

      async function story(group) {
        const path = `${poolsIn(group)}/a`;
        await plane.client.requestOk(`${path}?fieldManager=ann`, {
          method: 'PATCH',
          body: pool(group),
          headers: APPLY,
        });
        await mergePatch(`${path}/status`, { status: { running: 1, selector: 'app=a' } });
        const steps = [
          ['GET', ''],
          ['PUT', 'fieldManager=bob&dryRun=All', scale({ replicas: 9 })],
          ['PATCH', 'fieldManager=cat', scale({ replicas: 5 }), APPLY],
          ['PUT', 'fieldManager=bob', scale({ replicas: 3 })],
          ['PUT', 'fieldManager=bob', scale({ replicas: 4 }, { resourceVersion: '1' })],
          ['PUT', 'fieldManager=bob', scale({ replicas: 4 }, { name: 'b' })],
          ['PUT', 'fieldManager=bob', scale({ replicas: -1 })],
          ['PATCH', 'fieldManager=bob', { spec: { replicas: 1 }, status: { replicas: 7 } }, MERGE],
          ['DELETE', ''],
        ];
        const outcomes = [];
        for (const [method, query, body, headers] of steps) {
          const reply = await plane.client.request(`${path}/scale?${query}`, { method, body, headers });
          const { metadata, spec } = await plane.client.requestOk(path);
          const owners = metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1['f:spec']?.['f:workers']);
          outcomes.push({
            code: reply.status,
            scale: reply.status === 200 && { ...reply.body, metadata: reply.body.metadata.name },
            parent: [
              spec,
              metadata.generation,
              owners.map(({ manager, operation, subresource }) => [manager, operation, subresource]),
            ],
          });
        }
        return outcomes;
      }
      expect(await story(GROUP)).to.deep.equal(await story(twin.groupFor(GROUP)));
    });

    // A CRD answers this with a 500, and forgets the manager of a zero: see docs/reference/api.md.
    it('gives the replicas to a manager that applies a zero by force', async () => {
      await plane.client.requestOk(`${poolsIn()}?fieldManager=ann`, { body: pool() });
      await plane.client.requestOk(`${poolsIn()}/a/scale?fieldManager=cat&force=true`, {
        method: 'PATCH',
        body: { apiVersion: 'autoscaling/v1', kind: 'Scale', metadata: { name: 'a' }, spec: { replicas: 0 } },
        headers: { 'content-type': 'application/apply-patch+yaml' },
      });
      const { metadata, spec } = await plane.client.requestOk(`${poolsIn()}/a`);
      const owners = metadata.managedFields.filter(({ fieldsV1 }) => fieldsV1['f:spec']?.['f:workers']);
      expect(spec.workers).to.equal(0);
      expect(owners.map(({ manager, subresource }) => [manager, subresource])).to.deep.equal([['cat', 'scale']]);
    });

    // On 1.34 a CRD cannot be compared: any mutation of its Scale fails.
    it('is mutated by a policy as a Scale, under either group', async () => {
      const metadata = { name: scene.namespace };
      const resourceRules = [
        {
          apiGroups: [GROUP],
          apiVersions: ['v1'],
          operations: ['UPDATE'],
          resources: ['workerpools/scale'],
        },
      ];
      const mutations = [
        {
          patchType: 'JSONPatch',
          jsonPatch: {
            expression: '[JSONPatch{op: "replace", path: "/spec/replicas", value: object.spec.replicas / 10}]',
          },
        },
        {
          patchType: 'ApplyConfiguration',
          applyConfiguration: { expression: 'Object{spec: Object.spec{replicas: object.spec.replicas + 2}}' },
        },
      ];
      const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': scene.namespace } };
      const specs = {
        mutatingadmissionpolicies: {
          reinvocationPolicy: 'Never',
          matchConstraints: { resourceRules, namespaceSelector },
          mutations,
        },
        mutatingadmissionpolicybindings: { policyName: metadata.name },
      };
      await plane.client.requestOk(poolsIn(), { body: pool() });
      for (const [plural, spec] of Object.entries(specs))
        await plane.client.requestOk(`${ADMISSION}/${plural}`, { body: { metadata, spec } });
      try {
        for (const group of [GROUP, 'fleet.example.org']) {
          await eventually(async () => {
            const { body } = await mergePatch(`${poolsIn(group)}/a/scale`, { spec: { replicas: 50 } });
            expect(body.spec?.replicas, `${group}: ${body.message}`).to.equal(7);
          });
        }
      } finally {
        for (const plural of Object.keys(specs))
          await plane.client.requestOk(`${ADMISSION}/${plural}/${metadata.name}`, { method: 'DELETE' });
      }
    });

    it('shows a webhook a Scale, and takes its patch', async () => {
      await plane.client.requestOk(poolsIn(), { body: pool() });
      const { serving } = plane.authorities;
      const hook = await startWebhookServer(await serving.issue({ commonName: 'hook', hosts: ['127.0.0.1'] }));
      hook.answers.set('cap', () => patch({ op: 'replace', path: '/spec/replicas', value: 7 }));
      const webhook = {
        name: 'cap.example.com',
        clientConfig: { url: hook.urlOf('cap'), caBundle: Buffer.from(serving.cert).toString('base64') },
        rules: [{ apiGroups: [GROUP], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['workerpools/scale'] }],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
      };
      await plane.client.requestOk(WEBHOOKS, { body: { metadata: { name: 'cap' }, webhooks: [webhook] } });
      try {
        await eventually(async () =>
          expect((await mergePatch(`${poolsIn()}/a/scale`, { spec: { replicas: 50 } })).body.spec.replicas).to.equal(7),
        );
        expect(hook.calls[0].request).to.deep.nested.include({
          kind: { group: 'autoscaling', version: 'v1', kind: 'Scale' },
          resource: { group: GROUP, version: 'v1', resource: 'workerpools' },
          'object.spec': { replicas: 50 },
        });
      } finally {
        await plane.client.requestOk(`${WEBHOOKS}/cap`, { method: 'DELETE' });
        await hook.close();
      }
    });
  });

  describe('custom.metrics.k8s.io', () => {
    it('has the real autoscaler scale a Deployment and a WorkerPool', async () => {
      await plane.client.requestOk(poolsIn(), {
        body: { ...pool(), metadata: { name: 'jobs' } },
      });
      await mergePatch(`${poolsIn()}/jobs/status`, { status: { running: 2, selector: 'app=jobs', queued: 40 } });
      const labels = { app: 'web' };
      const template = { metadata: { labels }, spec: { containers: [{ name: 'web', image: 'web' }] } };
      const deployment = {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name: 'web' },
        spec: { replicas: 2, selector: { matchLabels: labels }, template },
      };
      const object = {
        describedObject: { apiVersion: 'v1', kind: 'Service', name: 'jobs' },
        metric: { name: 'queue_length' },
        target: { type: 'AverageValue', averageValue: '10' },
      };
      const autoscaler = (apiVersion, kind, name) => ({
        apiVersion: 'autoscaling/v2',
        kind: 'HorizontalPodAutoscaler',
        metadata: { name },
        spec: { scaleTargetRef: { apiVersion, kind, name }, maxReplicas: 10, metrics: [{ type: 'Object', object }] },
      });
      await scene.kubectl(
        'create -f -',
        deployment,
        autoscaler('apps/v1', 'Deployment', 'web'),
        autoscaler(`${GROUP}/v1`, 'WorkerPool', 'jobs'),
      );
      await eventually(async () => {
        const { spec } = await plane.client.requestOk(`/apis/apps/v1/namespaces/${scene.namespace}/deployments/web`);
        expect([spec.replicas, (await plane.client.requestOk(`${poolsIn()}/jobs`)).spec.workers]).to.deep.equal([4, 4]);
      });
    });
  });
}
