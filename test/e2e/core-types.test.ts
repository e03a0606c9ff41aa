import { expect } from 'chai';
import { join } from 'node:path';
import { generateCore } from '../../hack/core/generate.js';
import { defineResource } from '../../src/apiserver/index.js';
import { differences } from '../../src/codegen/output.js';
import { coreDefinitions } from '../../src/core/generated/definitions.js';
import { canonicalQuantity, selectorToString } from '../../src/core/index.js';
import { coreNode } from '../../src/core/schemas.js';
import { encodeMessage } from '../../src/machinery/protobuf/encode.js';
import { decodeDocument, inEnvelope } from '../../src/machinery/protobuf/envelope.js';
import { startInProcessServer, startTwin } from '../../src/testing/index.js';
import { useScratchApis } from '../codegen/scratch-api.js';
import { WORKLOADS } from '../core/workloads.js';
import { freshNamespace, plane, useControlPlane } from './support/index.js';

const labels = { app: 'web' };
const container = (fields = {}) => ({ name: 'web', image: 'web', ...fields });
const templateOf = (fields = {}, pod = {}) => ({
  metadata: { labels },
  spec: { containers: [container(fields)], ...pod },
});

/** Each of them a Deployment takes. */
const TAKEN = {
  'what a Go client writes': {
    metadata: { labels, annotations: { note: 'kept' }, creationTimestamp: null },
    spec: {
      containers: [
        container({
          resources: {},
          ports: [{ containerPort: 80 }],
          livenessProbe: { grpc: { port: 80, service: null } },
        }),
      ],
      volumes: [
        { name: 'a', projected: { sources: null } },
        {
          name: 'b',
          ephemeral: {
            volumeClaimTemplate: {
              metadata: { labels, creationTimestamp: null },
              spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
            },
          },
        },
      ],
    },
  },
  'empty strings for enums': templateOf(
    { imagePullPolicy: '' },
    { tolerations: [{ key: 'a', operator: '', effect: '' }] },
  ),
  'required fields that may be zero': templateOf(
    {
      readinessProbe: { httpGet: { port: 'http', httpHeaders: [{ name: 'a' }] } },
      lifecycle: { preStop: { sleep: {} } },
    },
    {
      securityContext: { sysctls: [{ name: 'a.b' }] },
      affinity: { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1 }] } },
      imagePullSecrets: [{}],
      volumes: [
        { name: 'a', iscsi: { targetPortal: 'a', iqn: 'iqn.2001-04.com.example:a' } },
        { name: 'b', scaleIO: { gateway: 'a', system: 'a', volumeName: 'a' } },
      ],
    },
  ),
};

/** A Deployment takes these too, and no CRD with Kubernetes' list types and quantities can. */
const BEYOND_A_CRD = {
  'a fraction for a quantity': templateOf({ resources: { limits: { cpu: 0.5 } } }),
  'keys that repeat': templateOf(
    { env: [{ name: 'A' }, { name: 'A', value: '1' }], ports: [{ containerPort: 80 }, { containerPort: 80 }] },
    { imagePullSecrets: [{ name: 'a' }, { name: 'a' }], hostAliases: [{ ip: '10.0.0.1' }, { ip: '10.0.0.1' }] },
  ),
};

const REFUSED = {
  'no name': { template: templateOf({ name: undefined }) },
  'a value outside an enum': { template: templateOf({ imagePullPolicy: 'Sometimes' }) },
  'a bad quantity': { template: templateOf({ resources: { limits: { memory: '1GB' } } }) },
  'two containers of one name': { template: templateOf({}, { containers: [container(), container()] }) },
  'a broken rule': { template: templateOf({}, { containers: [...'abcd'].map((name) => container({ name })) }) },
  'a port twice, once by its default': { template: templateOf(), ports: [{ port: 1 }, { port: 1, protocol: 'TCP' }] },
  'a duration that Go cannot read': { template: templateOf(), timeout: '1d' },
};

describe('pizza-apiserver/core', () => {
  useControlPlane();

  it('is what hack/update-core makes of this kube-apiserver', async () => {
    expect(differences(await generateCore(plane.client))).to.deep.equal([]);
  });

  it('has no type that kube-apiserver would refuse in a CRD', async () => {
    // Each type once. Where it is used, it shows only what a list needs of its items.
    const written = (node, isWhole, keys = []) => {
      const { properties, required, items, additionalProperties, description: _text, ...keywords } = node.schema;
      const shown = Object.keys(properties ?? {}).filter((name) => isWhole || keys.includes(name));
      return {
        ...keywords,
        required: required?.filter((name) => shown.includes(name)),
        properties: properties && Object.fromEntries(shown.map((name) => [name, written(node.declared(name), false)])),
        items: items && written(node.items, false, keywords['x-kubernetes-list-map-keys']),
        additionalProperties: additionalProperties && written(node.values, false),
      };
    };
    const names = Object.keys(coreDefinitions).map((name) => name.split('.').at(-1));
    const properties = Object.fromEntries(names.map((name) => [name, written(coreNode(name), true)]));
    const schema = { openAPIV3Schema: { type: 'object', properties } };
    const spec = {
      group: 'core.example.com',
      scope: 'Cluster',
      names: { kind: 'Whole', plural: 'wholes' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    };
    const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All';
    const { status, body } = await plane.client.request(path, {
      body: { metadata: { name: 'wholes.core.example.com' }, spec },
    });
    expect(status, body.message).to.equal(201);
  });

  it('spells quantities as kubectl does', async () => {
    const amounts = [
      '0',
      '1',
      '+1',
      '-8',
      '01',
      '1.',
      '.5',
      '1.234',
      '1.500',
      '1000',
      '1024',
      '0.0000000001',
      '9'.repeat(19),
    ];
    const quantities = amounts
      .flatMap((amount) => ['', 'n', 'm', 'k', 'Ki', 'Gi', 'Ei', 'e3', 'E-4'].map((suffix) => amount + suffix))
      // Kubernetes drops the suffix past 1000E.
      .filter((quantity) => !/^9+k$/.test(quantity));
    const hard = `--hard=${quantities.map((quantity, index) => `q${index}=${quantity}`).join(',')}`;
    const { spec } = JSON.parse(
      await plane.kubectlOk(['create', 'quota', 'q', hard, '--dry-run=client', '-o', 'json']),
    );
    expect(quantities.map((quantity) => [quantity, canonicalQuantity(quantity)])).to.deep.equal(
      quantities.map((quantity, index) => [quantity, spec.hard[`q${index}`]]),
    );
  });

  it("spells a selector as a Deployment's scale does", async () => {
    const matchExpressions = [
      { key: 'tier', operator: 'NotIn', values: ['web', 'db'] },
      { key: 'canary', operator: 'DoesNotExist' },
      { key: 'app', operator: 'In', values: ['web'] },
    ];
    const selector = { matchLabels: labels, matchExpressions };
    const path = `/apis/apps/v1/namespaces/${await freshNamespace()}/deployments`;
    await plane.client.requestOk(path, {
      body: { metadata: { name: 'a' }, spec: { selector, template: templateOf() } },
    });
    const { status } = await plane.client.requestOk(`${path}/a/scale`);
    expect(selectorToString(selector)).to.equal(status.selector);
  });

  describe('in a kind with a pod template', () => {
    const scratch = useScratchApis();
    let server, twin, version, ours, custom, deployments;

    /** Requests to one collection. `more` is what each spec needs besides a template. */
    const side = (client, apiVersion, kind, namespace, more = {}) => {
      const path = `/apis/${apiVersion}/namespaces/${namespace}/${kind.toLowerCase()}s`;
      const object = (name, spec) => ({ apiVersion, kind, metadata: { name }, spec: { ...more, ...spec } });
      const patch = (name, type, body, query = '') =>
        client.request(`${path}/${name}${query}`, {
          method: 'PATCH',
          headers: { 'content-type': `application/${type}` },
          body,
        });
      return {
        path,
        object,
        patch,
        create: (name, spec) => client.request(path, { body: object(name, spec) }),
        tryOut: (spec, validation = 'Strict') =>
          client.request(`${path}?dryRun=All&fieldValidation=${validation}`, { body: object('a', spec) }),
        apply: (name, manager, spec) => patch(name, 'apply-patch+yaml', object(name, spec), `?fieldManager=${manager}`),
      };
    };

    before(async () => {
      const folder = scratch.create(WORKLOADS);
      const { kinds, scheme } = await scratch.load(folder);
      [version] = kinds.Workload.versions;
      server = await startInProcessServer({ name: 'apps', version: '1', resources: [defineResource(kinds.Workload)] });
      twin = await startTwin(plane, { scheme, crds: join(folder, 'generated/crds.yaml') });
      const namespace = await freshNamespace();
      ours = side(server.client, version.apiVersion, 'Workload', 'default');
      custom = side(plane.client, `${twin.groupFor('apps.example.com')}/v1`, 'Workload', namespace);
      deployments = side(plane.client, 'apps/v1', 'Deployment', namespace, { selector: { matchLabels: labels } });
    });

    after(async () => {
      await server?.stop();
      await twin?.stop();
      if (twin) await plane.kubectlOk(['delete', 'crd', `workloads.${twin.groupFor('apps.example.com')}`]);
    });

    const kubectl = (args, input?) => plane.kubectlOk(args, { kubeconfig: server.kubeconfig, input });

    for (const [name, template] of Object.entries(TAKEN)) {
      it(`takes ${name}, and keeps what its CRD keeps`, async () => {
        const replies = await Promise.all([ours, custom, deployments].map((each) => each.tryOut({ template })));
        for (const { status, text } of replies) expect(status, text).to.equal(201);
        expect(replies[0].body.spec).to.deep.equal(replies[1].body.spec);
        expect(replies[1].body.spec.template.metadata.labels).to.deep.equal(labels);
      });
    }

    for (const [name, template] of Object.entries(BEYOND_A_CRD)) {
      it(`takes ${name}, as a Deployment does and a CRD cannot`, async () => {
        const replies = await Promise.all([ours, deployments, custom].map((each) => each.tryOut({ template })));
        expect(replies.map(({ status }) => status)).to.deep.equal([201, 201, 422]);
      });
    }

    for (const [name, spec] of Object.entries(REFUSED)) {
      it(`refuses ${name}, as its CRD does`, async () => {
        const replies = await Promise.all([ours, custom].map((each) => each.tryOut(spec)));
        expect(replies.map(({ status }) => status)).to.deep.equal([422, 422]);
      });
    }

    it('prunes unknown fields at any depth, and keeps all of any metadata, as its CRD does', async () => {
      const metadata = { name: 'data', labels, finalizers: ['example.com/a'] };
      const spec = { template: templateOf({ colour: 'red' }), volume: { metadata: { ...metadata, colour: 'red' } } };
      for (const each of [ours, custom]) {
        expect((await each.tryOut(spec, 'Ignore')).body.spec).to.deep.equal({
          template: templateOf(),
          volume: { metadata },
        });
        expect((await each.tryOut(spec)).body.message)
          .to.contain('unknown field "spec.template.spec.containers[0].colour"')
          .and.contain('unknown field "spec.volume.metadata.colour"');
      }
    });

    it('merges applies by the keys of a Deployment, and records the same owners', async () => {
      const outcomes = [];
      for (const each of [ours, custom, deployments]) {
        const apply = (manager, fields) => each.apply('applied', manager, { template: templateOf(fields) });
        await apply('one', { env: [{ name: 'A' }], ports: [{ containerPort: 53 }], args: ['a'] });
        const { body } = await apply('two', { env: [{ name: 'B' }], ports: [{ containerPort: 53, protocol: 'UDP' }] });
        const [{ env, ports }] = body.spec.template.spec.containers;
        const owned = ['one', 'two'].map(
          (name) =>
            body.metadata.managedFields.find(({ manager }) => manager === name).fieldsV1['f:spec']['f:template'],
        );
        outcomes.push({ env, ports, owned, conflict: (await apply('two', { args: ['b'] })).body.message });
      }
      expect(outcomes[0].env).to.deep.equal([{ name: 'A' }, { name: 'B' }]);
      expect(outcomes[0].conflict).to.contain('.spec.template.spec.containers[name="web"].args');
      expect(outcomes).to.deep.equal([outcomes[2], outcomes[2], outcomes[2]]);
    });

    it('holds an applied fraction as a Pod does, with no conflict and no change when it comes again', async () => {
      const spec = { template: BEYOND_A_CRD['a fraction for a quantity'] };
      const first = await ours.apply('half', 'one', spec);
      expect(first.body.spec.template.spec.containers[0].resources.limits).to.deep.equal({ cpu: '500m' });
      expect((await ours.apply('half', 'one', spec)).body).to.deep.equal(first.body);
      expect((await ours.apply('half', 'two', spec)).status).to.equal(200);
    });

    it('merges a strategic patch as a Deployment does, also beside keys that repeat', async () => {
      const env = [{ name: 'A' }, { name: 'B', value: '1' }, { name: 'B', value: '2' }];
      const template = templateOf({ env, ports: [{ containerPort: 80 }] }, { volumes: [{ name: 'a', emptyDir: {} }] });
      const change = {
        containers: [
          { name: 'web', env: [{ name: 'A', $patch: 'delete' }], ports: [{ containerPort: 80, name: 'http' }] },
        ],
        volumes: [{ name: 'a', $retainKeys: ['name', 'nfs'], nfs: { server: 'a', path: '/' } }],
      };
      for (const each of [ours, deployments]) {
        await each.create('patched', { template });
        const { body } = await each.patch('patched', 'strategic-merge-patch+json', {
          spec: { template: { spec: change } },
        });
        const { containers, volumes } = body.spec.template.spec;
        expect(containers[0]).to.deep.include({
          env: env.slice(1),
          ports: [{ containerPort: 80, name: 'http', protocol: 'TCP' }],
        });
        expect(volumes).to.deep.equal([{ name: 'a', nfs: { server: 'a', path: '/' } }]);
      }
    });

    it("takes kubectl's own template through kubectl apply, which then leaves others' containers alone", async () => {
      const create = ['create', 'deployment', 'web', '--image=web', '--port=80', '--dry-run=client', '-o', 'json'];
      const { template } = JSON.parse(await plane.kubectlOk(create)).spec;
      const apply = () => kubectl(['apply', '-f', '-'], JSON.stringify(ours.object('web', { template })));
      expect(await apply()).to.equal('workload.apps.example.com/web created');
      const sidecar = { spec: { template: { spec: { containers: [container({ name: 'sidecar' })] } } } };
      await ours.patch('web', 'strategic-merge-patch+json', sidecar);
      template.spec.containers[0].image = 'web:2';
      expect(await apply()).to.equal('workload.apps.example.com/web configured');
      const { spec } = await server.client.requestOk(`${ours.path}/web`);
      const images = spec.template.spec.containers.map(({ name, image }) => `${name}=${image}`);
      expect(images).to.have.members(['web=web:2', 'sidecar=web']);
    });

    it('is explained by kubectl, down to a container', async () => {
      expect(await kubectl(['explain', 'workloads.spec.template.spec.containers']))
        .to.contain('FIELD: containers <[]Container>')
        .and.contain('kubectl explain pods.spec.containers')
        .and.match(/name\s+<string> -required-/);
    });

    it('is written and read as protobuf', async () => {
      const sent = ours.object('packed', {
        template: templateOf({ args: [] }),
        presets: { small: { limits: { cpu: 1 } } },
      });
      const type = 'application/vnd.kubernetes.protobuf';
      const body = inEnvelope(sent, encodeMessage(version.protobuf, sent));
      const { bytes } = await server.client.request(ours.path, {
        body,
        headers: { 'content-type': type, accept: type },
      });
      expect(decodeDocument(version.protobuf, bytes).spec).to.deep.equal(sent.spec);
    });
  });
});
