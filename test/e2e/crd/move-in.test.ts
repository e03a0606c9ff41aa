import { expect } from 'chai';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectToCluster } from '../../../src/apiserver/cluster/connect.js';
import { inBatches } from '../../../src/apiserver/registry/in-batches.js';
import { apply } from '../../../src/testing/control-plane/apply.js';
import { allow, deny, startWebhookServer } from '../../support/webhook-server.js';
import {
  Authority,
  eventually,
  freshNamespace,
  plane,
  programs,
  useControlPlane,
  usePrograms,
} from '../support/index.js';
import { useScratchDirs } from '../support/scratch.js';
import {
  ADMISSION,
  API_SERVICES,
  crdOf,
  CRDS,
  get,
  inEtcd,
  leftovers,
  patch,
  PATIENT,
  post,
  remove,
  removeGroups,
  seed,
  startConverter,
  startLoad,
  startMoveServer,
  versionOf,
  withoutRevision,
} from './move-rig.js';

const NAMES = ['large', 'hooked', 'converted', 'killed', 'crashed', 'late', 'undone', 'unfit'];
const GROUPS = Object.fromEntries(NAMES.map((name) => [name, `${name}.in.example.com`]));
const base64 = (text) => Buffer.from(text).toString('base64');

describe('crd move-in', function () {
  this.timeout(240_000);
  useControlPlane();
  usePrograms(programs.kubeControllerManager);
  const scratchDir = useScratchDirs();
  const cleanups = [];
  let server, collector, converter, keyPair, crds;

  const moveIn = (group, ...flags) => server.runOk('move-in', group, '--yes', ...flags);
  const serviceOf = async (group, version = 'v1') =>
    (await get(`${API_SERVICES}/${version}.${group}`)).spec.service?.name;
  const statusOf = (group) => server.client.requestOk(`/apis/move.${group}/v1/moves/${group}`);
  const untilPhase = (group, phase) =>
    eventually(async () => expect((await statusOf(group)).in?.phase).to.equal(phase), PATIENT);
  async function load(seeded, options) {
    const running = await startLoad(seeded, options);
    cleanups.push(running.close);
    return running;
  }
  async function install(path, body) {
    await post(path, body);
    cleanups.push(() => remove(`${path}/${body.metadata.name}`));
  }
  async function refusal(group, ...flags) {
    const { code, stdout, stderr } = await server.run('move-in', group, '--yes', ...flags);
    expect(code, stdout).to.equal(1);
    return stdout + stderr;
  }
  async function expectMoved(group, seeded, running) {
    await running.stop();
    await seeded.expectUnchanged();
    await seeded.expectNothingCollected();
    expect(await serviceOf(group)).to.equal('api');
    await eventually(async () => expect(await leftovers(group)).to.deep.equal([]));
    expect(await inEtcd(group)).to.deep.equal([]);
  }

  before(async () => {
    keyPair = await plane.authorities.serving.issue({ commonName: 'hook', hosts: ['127.0.0.1'] });
    converter = await startConverter(keyPair);
    const clientConfig = {
      url: `https://127.0.0.1:${converter.address().port}`,
      caBundle: base64(plane.authorities.serving.cert),
    };
    crds = [
      ...NAMES.filter((name) => name !== 'converted').map((name) => crdOf(GROUPS[name])),
      crdOf(GROUPS.large, 'Wind', { scope: 'Cluster' }),
      crdOf(GROUPS.converted, 'Kite', {
        versions: [versionOf('v1'), versionOf('v1beta1', { number: { type: 'integer' } })],
        conversion: { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } },
      }),
    ];
    for (const crd of crds) await post(CRDS, crd);
    server = await startMoveServer('move-in', scratchDir(), crds);
    // One that is running would take half a minute to notice the CRDs.
    await (await plane.startControllerManager()).kill();
    collector = await plane.startControllerManager();
  });
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0)) await cleanup();
  });
  after(async () => {
    await collector?.kill();
    await removeGroups(Object.values(GROUPS));
    await server?.remove();
    converter?.close().closeAllConnections();
  });

  describe('with a group that is too large to list again during the pause', () => {
    const group = GROUPS.large;
    let seeded;

    it('keeps every object and write, and empties etcd', async () => {
      seeded = await seed(group);
      const client = await connectToCluster(plane.admin.kubeconfig);
      cleanups.push(() => client.close());
      const path = `/apis/${group}/v1/winds`;
      await inBatches([...Array(2001).keys()], (index) => {
        const body = { apiVersion: `${group}/v1`, kind: 'Wind', metadata: { name: `wind-${index}` } };
        return client.send({ method: 'POST', path, body, timeoutMs: 60_000 });
      });
      const winds = (await get(path)).items;
      // It is invalid from here on.
      const versions = [versionOf('v1', { count: { type: 'integer' }, colour: { type: 'string', enum: ['blue'] } })];
      const { spec, metadata } = await patch(`${CRDS}/kites.${group}`, { spec: { versions } });
      const running = await load(seeded);

      const output = await moveIn(group);
      expect(output).to.match(
        /^Plan: move large.*\nChecks:\n.*\nCopying.*\nSwitching.*\nComparing.*\nEmptying.*\nMoved/s,
      );
      const crd = await get(`${CRDS}/kites.${group}`);
      expect([crd.spec, crd.metadata.uid]).to.deep.equal([spec, metadata.uid]);
      expect(crd.metadata.managedFields.map(({ manager }) => manager)).not.to.include('crd-move');
      await expectMoved(group, seeded, running);
      expect((await get(path)).items.map(withoutRevision)).to.deep.equal(winds.map(withoutRevision));
      expect(await inEtcd(group, 'winds')).to.deep.equal([]);
    });

    it("answers etcd's resourceVersions with 410 and 409, and issues higher ones", async () => {
      const { kites, revision, before } = seeded;
      const watch = await plane.client.stream(`${kites}?watch=true&resourceVersion=${revision}`);
      expect((await watch.next()).object.code).to.equal(410);
      watch.close();
      const path = `${kites}/${before[0].metadata.name}`;
      expect((await plane.client.request(path, { method: 'PUT', body: before[0] })).status).to.equal(409);
      expect(Number((await get(path)).metadata.resourceVersion)).to.be.above(Number(revision));
    });

    it('stays with the server, and in discovery and OpenAPI, when the CRDs are applied again', async () => {
      const input = JSON.stringify({
        apiVersion: 'v1',
        kind: 'List',
        items: crds.filter(({ spec }) => spec.group === group),
      });
      await plane.kubectlOk(['apply', '--server-side', '--force-conflicts', '-f', '-'], { input });
      expect(await plane.kubectlOk(['-n', seeded.namespace, 'get', `kites.${group}`, 'owner'])).to.contain('owner');
      expect(await plane.kubectlOk(['explain', 'kites.spec', `--api-version=${group}/v1`])).to.contain('colour');
      expect((await get('/openapi/v2')).definitions).to.have.property('com.example.in.large.v1.Kite');
      expect(await moveIn(group)).to.contain('already');
    });

    it('takes a version that a later CRD adds, once the server has it', async () => {
      const newer = crdOf(group, 'Kite', { versions: [versionOf('v1'), versionOf('v2')] });
      await patch(`${CRDS}/kites.${group}`, { spec: newer.spec });
      await eventually(() => get(`${API_SERVICES}/v2.${group}`));
      expect(await refusal(group)).to.contain('the server does not serve v2');

      const items = crds.map((crd) => (crd.metadata.name === newer.metadata.name ? newer : crd));
      await writeFile(server.crdFile, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
      await server.restart();
      await moveIn(group);
      await eventually(() => get(`${seeded.kites.replace('/v1/', '/v2/')}/owner`), PATIENT);
    });
  });

  it('waits for writes that a slow webhook holds up, and keeps the emptying from admission', async () => {
    const group = GROUPS.hooked;
    const seeded = await seed(group);
    const hooks = await startWebhookServer(keyPair);
    cleanups.push(hooks.close);
    hooks.answers.set('hook', async ({ name, operation, requestResource }) => {
      if (requestResource.version !== 'v1') return deny({ message: 'not for deletion' });
      // Until the move has changed the CRD, and then past the second that kube-apiserver waits anyway.
      if (name === 'slow' && operation === 'CREATE') await untilFenced().then(() => sleep(2000));
      return allow();
    });
    const untilFenced = () => eventually(() => get(`${API_SERVICES}/zz-etcd.${group}`), PATIENT);
    const webhook = {
      name: 'hook.example.com',
      clientConfig: { url: hooks.urlOf('hook'), caBundle: base64(plane.authorities.serving.cert) },
      rules: [{ apiGroups: [group], apiVersions: ['v1'], resources: ['kites'], operations: ['*'] }],
      sideEffects: 'None',
      timeoutSeconds: 30,
      admissionReviewVersions: ['v1'],
    };
    await install(`${ADMISSION}/validatingwebhookconfigurations`, { metadata: { name: group }, webhooks: [webhook] });
    const running = await load(seeded);
    await eventually(() => expect(hooks.calls).not.to.be.empty);

    await server.killAt('Copying', 'move-in', group, '--yes');
    const slow = post(seeded.kites, seeded.kite('slow'));
    const output = await moveIn(group);
    expect(output).to.contain('pass over zz-etcd: hook.example.com').and.not.to.contain('carried over');
    expect((await get(`${seeded.kites}/slow`)).metadata.uid).to.equal((await slow).metadata.uid);
    expect((await get(`${ADMISSION}/validatingwebhookconfigurations/${group}`)).webhooks[0]).not.to.have.property(
      'matchConditions',
    );
    await expectMoved(group, seeded, running);
  });

  it('moves objects of an older stored version through the conversion webhook, and gives that back', async () => {
    const group = GROUPS.converted;
    const [crd, namespace] = [`${CRDS}/kites.${group}`, await freshNamespace('move')];
    const kites = (version) => `/apis/${group}/${version}/namespaces/${namespace}/kites`;
    const { spec } = await get(crd);
    const storeIn = async (version, name) => {
      await patch(crd, {
        spec: { versions: spec.versions.map((each) => ({ ...each, storage: each.name === version })) },
      });
      await eventually(async () => expect((await get(crd)).status.storedVersions).to.include(version));
      await post(kites('v1'), { apiVersion: `${group}/v1`, kind: 'Kite', metadata: { name }, spec: { count: 7 } });
    };
    await storeIn('v1beta1', 'old');
    await storeIn('v1', 'new');
    const inBoth = async () =>
      (await Promise.all(['v1', 'v1beta1'].map((version) => get(kites(version))))).flatMap(({ items }) =>
        items.map(withoutRevision),
      );
    const before = await eventually(inBoth);
    expect(before.map((kite) => kite.spec)).to.deep.equal([{ count: 7 }, { count: 7 }, { number: 7 }, { number: 7 }]);

    await moveIn(group);
    expect(await inBoth()).to.deep.equal(before);
    expect([await serviceOf(group), await serviceOf(group, 'v1beta1')]).to.deep.equal(['api', 'api']);
    const after = await get(crd);
    expect([after.spec, after.metadata.annotations]).to.deep.equal([spec, undefined]);
  });

  it('can be killed at each step and run again, while the group is served', async () => {
    const group = GROUPS.killed;
    const seeded = await seed(group);
    const running = await load(seeded);
    const killAt = (text) => server.killAt(text, 'move-in', group, '--yes').then(running.expectServed);
    for (const text of ['Checks:', 'Copying', 'Switching']) await killAt(text);
    expect(await refusal(group, '--abandon')).to.contain('run this again to finish');
    await killAt('Comparing');

    const leases = '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases';
    await install(leases, {
      metadata: { name: 'another', labels: { 'apiserver.kubernetes.io/identity': 'kube-apiserver' } },
    });
    await killAt('for every kube-apiserver to end its old watches');
    await remove(`${leases}/another`);
    await killAt('Emptying');
    await moveIn(group);
    await expectMoved(group, seeded, running);
  });

  it('carries late writes to etcd over, and stops at those that conflict', async () => {
    const group = GROUPS.late;
    const { kites, kite, namespace } = await seed(group);
    await server.killAt('Switching', 'move-in', group, '--yes');
    await untilPhase(group, 'compared');
    const spare = kites.replace('/v1/', '/zz-etcd/');
    const inSpare = (name) => ({ ...kite(name), apiVersion: `${group}/zz-etcd` });
    const { metadata } = await post(spare, inSpare('created'));
    await patch(`${spare}/owner`, { spec: { count: 1 } });
    await patch(`${spare}/held`, { spec: { count: 2 } });
    await patch(`${kites}/held`, { spec: { count: 3 } });
    await remove(`${spare}/applied`);

    const owner = await plane.users.withCertificate('kite-owner');
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'all', namespace } };
    await apply(plane.client, { ...rbac, kind: 'Role', rules: [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }] });
    const [roleRef, subjects] = [{ kind: 'Role', name: 'all' }, [{ kind: 'User', name: owner.name }]];
    await apply(plane.client, { ...rbac, kind: 'RoleBinding', roleRef, subjects });
    await eventually(() => plane.client.requestOk(kites, { as: owner }));
    const asOwner = async (path, body) => (await plane.client.request(path, { as: owner, body })).status;
    expect(await asOwner(spare, inSpare('unchecked'))).to.equal(403);
    expect(await asOwner(`/apis/move.${group}/v1/moves/${group}/in/finish`, {})).to.equal(403);
    expect(await asOwner(`/apis/move.${group}/v1/namespaces/${namespace}/moves/${group}/in/finish`, {})).to.equal(404);

    expect(await refusal(group))
      .to.contain('2 late writes to etcd carried over')
      .and.to.contain(`${namespace}/held: was written both in etcd and on the server`)
      .and.to.contain(`${namespace}/applied: was deleted in etcd`);
    expect((await get(`${spare}/held`)).spec.count).to.equal(2);
    await moveIn(group, '--discard-conflicts');
    expect((await get(`${kites}/created`)).metadata.uid).to.equal(metadata.uid);
    const counts = await Promise.all(
      ['owner', 'held', 'applied'].map(async (name) => (await get(`${kites}/${name}`)).spec.count),
    );
    expect(counts).to.deep.equal([1, 3, 0]);
    expect(await inEtcd(group)).to.deep.equal([]);
  });

  it('gives the group back to etcd if the switch fails, and can then be abandoned', async () => {
    const group = GROUPS.undone;
    const seeded = await seed(group);
    const quota = `/api/v1/namespaces/${seeded.namespace}/resourcequotas`;
    const usage = await plane.client.stream(`${quota}?watch=true&resourceVersion=0`);
    cleanups.push(usage.close);
    await post(quota, { metadata: { name: 'kites' }, spec: { hard: { [`count/kites.${group}`]: '10000' } } });
    await eventually(async () => expect((await get(`${quota}/kites`)).status.used).to.exist, PATIENT);
    const rule = { apiGroups: ['apiextensions.k8s.io'], apiVersions: ['*'], resources: ['*'], operations: ['UPDATE'] };
    const validations = [{ expression: `request.userInfo.username != '${server.account.name}'`, message: 'hands off' }];
    const metadata = { name: group };
    await install(`${ADMISSION}/validatingadmissionpolicies`, {
      metadata,
      spec: { matchConstraints: { resourceRules: [rule] }, validations },
    });
    await install(`${ADMISSION}/validatingadmissionpolicybindings`, {
      metadata,
      spec: { policyName: group, validationActions: ['Deny'] },
    });
    await eventually(async () =>
      expect(
        (
          await plane.kubectl([
            'label',
            'crd',
            `kites.${group}`,
            'a=b',
            '--dry-run=server',
            '--as',
            server.account.name,
            '--as-group=system:masters',
          ])
        ).stderr,
      ).to.contain('hands off'),
    );
    const running = await load(seeded);

    expect(await refusal(group))
      .to.contain('hands off')
      .and.to.contain(`etcd serves ${group} as before`);
    expect(await eventually(() => serviceOf(group))).to.equal(undefined);
    expect((await server.client.request(seeded.kites)).status).to.equal(503);
    expect(await moveIn(group, '--abandon')).to.contain('Abandoned');
    await running.stop();
    await seeded.expectUnchanged();
    await seeded.expectNothingCollected();
    expect(await statusOf(group))
      .to.include({ objects: 0 })
      .and.not.to.have.property('in');
    expect(await leftovers(group)).to.deep.equal([]);
    // The server has counted no object here all along, and must have kept that to itself.
    await patch(`${quota}/kites`, { metadata: { labels: { seen: 'all' } } });
    for (let object; !object?.metadata.labels;) {
      ({ object } = await usage.next());
      expect(Object.values(object.status?.used ?? {})).not.to.include('0');
    }
  });

  describe('changes nothing', () => {
    const group = GROUPS.unfit;
    afterEach(async () => {
      expect(await serviceOf(group)).to.equal(undefined);
      expect(await leftovers(group)).to.deep.equal([]);
    });

    it('on a dry run, or with nobody to confirm', async () => {
      expect(await server.runOk('move-in', group, '--dry-run'))
        .to.contain('ok      CRDs')
        .and.to.contain('dry run');
      expect((await server.run('move-in', group)).stderr).to.contain('give --yes');
    });

    it('with the wrong CA', async () => {
      const file = join(scratchDir(), 'other.crt');
      await writeFile(file, (await Authority.create('other')).cert);
      expect(await refusal(group, `--ca-file=${file}`)).to.match(/cannot reach the server at move-in\/api.*x509/);
    });

    it('if the server lacks a CRD or a field, or has objects of its own', async () => {
      const wider = versionOf('v1', { count: { type: 'integer' }, tail: { type: 'string' } });
      await patch(`${CRDS}/kites.${group}`, { spec: { versions: [wider] } });
      cleanups.push(() => patch(`${CRDS}/kites.${group}`, { spec: { versions: [versionOf('v1')] } }));
      await install(CRDS, crdOf(group, 'Reel'));
      await eventually(() => get(`/apis/${group}/v1/reels`));
      const kites = `/apis/${group}/v1/namespaces/default/kites`;
      await server.client.requestOk(kites, {
        body: { apiVersion: `${group}/v1`, kind: 'Kite', metadata: { name: 'own' } },
      });
      cleanups.push(() => server.client.requestOk(kites, { method: 'DELETE' }));
      expect(await refusal(group))
        .to.contain('in v1, the server lacks .spec.tail')
        .and.to.contain(`reels.${group}: the server does not have it`)
        .and.to.contain('it has 1 object of the group already');
    });

    it('if a number would be rounded', async () => {
      await eventually(async () => expect((await plane.client.request(`${CRDS}/reels.${group}`)).status).to.equal(404));
      const body = `{"apiVersion":"${group}/v1","kind":"Kite","metadata":{"name":"far"},"spec":{"count":9007199254740993}}`;
      await post(`/apis/${group}/v1/namespaces/default/kites`, body);
      expect(await refusal(group)).to.contain('default/far: spec.count: the number 9007199254740993 is too large');
    });
  });

  it('goes on when the server is killed during the copy, the pause and the comparison', async () => {
    const group = GROUPS.crashed;
    const seeded = await seed(group);
    const running = await load(seeded, { toleratesOutage: true });
    const command = server.spawn('move-in', group, '--yes');
    cleanups.push(() => command.stop('SIGKILL'));
    const moments = [
      () => eventually(() => expect(command.stdout).to.contain('Copying'), PATIENT),
      () => eventually(() => get(`${API_SERVICES}/zz-etcd.${group}`), PATIENT),
      () => eventually(async () => expect((await statusOf(group)).in.opened).to.exist, PATIENT),
    ];
    for (const moment of moments) {
      await moment();
      await server.process.kill();
      await server.process.start();
    }
    const { code, stdout, stderr } = await command.ended;
    expect(code, stdout + stderr).to.equal(0);
    await expectMoved(group, seeded, running);
  });
});
