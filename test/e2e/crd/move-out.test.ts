import { expect } from 'chai';
import { allow, deny, patch as mutate, startWebhookServer } from '../../support/webhook-server.js';
import { removeByForce } from '../support/cluster.js';
import { eventually, freshNamespace, plane, programs, useControlPlane, usePrograms } from '../support/index.js';
import { gone, HOLD, ownedBy } from '../support/owners.js';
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
} from './move-rig.js';

const NAMES = ['live', 'staying', 'killed', 'undone', 'converted', 'unfit'];
const GROUPS = Object.fromEntries(NAMES.map((name) => [name, `${name}.out.example.com`]));
const POLICIES = `${ADMISSION}/validatingadmissionpolicies`;
const base64 = (text) => Buffer.from(text).toString('base64');
const ownerUids = async (path) => (await get(path)).metadata.ownerReferences.map(({ uid }) => uid);
const uidOf = async (path) => (await get(path)).metadata.uid;

/** All that a move out keeps. Each owner's UID, in the references and in their managers' claims, becomes its name. */
function kept({ metadata, ...rest }) {
  const { name, labels, annotations, finalizers, managedFields, ownerReferences, deletionTimestamp } = metadata;
  const isDeleting = deletionTimestamp !== undefined;
  const all = { ...rest, name, labels, annotations, finalizers, isDeleting, ownerReferences, managedFields };
  const named = (text, owner) => text.replaceAll(`"${owner.uid}`, `"${owner.name}`);
  return JSON.parse((ownerReferences ?? []).reduce(named, JSON.stringify(all)));
}

describe('crd move-out', function () {
  this.timeout(240_000);
  useControlPlane();
  usePrograms(programs.kubeControllerManager);
  const scratchDir = useScratchDirs();
  const cleanups = [];
  let server, collector, converter, keyPair, crds, caBundle;

  const argsFor = (group) => ['move-out', group, '--yes', '--settle=1s'];
  const moveOut = (group, ...flags) => server.runOk(...argsFor(group), ...flags);
  const killAt = (text, group, signal = 'SIGKILL') => server.signalAt(signal, text, ...argsFor(group));
  const phaseOf = async (group) => (await server.client.requestOk(`/apis/move.${group}/v1/moves/${group}`)).out?.phase;
  const act = (group, action, body) =>
    server.client.request(`/apis/move.${group}/v1/moves/${group}/out/${action}`, { body });
  async function refusal(group, ...flags) {
    const { code, stdout, stderr } = await server.run(...argsFor(group), ...flags);
    expect(code, stdout).to.equal(1);
    return stdout + stderr;
  }
  async function install(path, body) {
    cleanups.push(() => remove(`${path}/${body.metadata.name}`));
    return post(path, body);
  }
  async function load(seeded) {
    const running = await startLoad(seeded, { keepsUids: false });
    cleanups.push(running.close);
    return running;
  }
  /** A new one looks up every owner. One that is running goes on believing in the old UIDs. */
  async function restartCollector() {
    await (await plane.startControllerManager()).kill();
    collector = await plane.startControllerManager();
  }
  async function expectInEtcd(group) {
    await eventually(async () => {
      const { metadata, spec } = await get(`${API_SERVICES}/v1.${group}`);
      expect(spec.service).to.equal(undefined);
      expect(metadata.labels).to.deep.equal({ 'kube-aggregator.kubernetes.io/automanaged': 'true' });
      expect(await leftovers(group)).to.deep.equal([]);
    });
  }
  async function expectMoved(group, seeded, running) {
    const { kites, namespace, before } = seeded;
    await running.stop();
    const after = await Promise.all(before.map(({ metadata }) => get(`${kites}/${metadata.name}`)));
    expect(after.map(kept)).to.deep.equal(before.map(kept));
    const uid = await uidOf(`${kites}/owner`);
    expect(before.map(({ metadata }) => metadata.uid)).not.to.include(uid);
    expect(await ownerUids(`${kites}/owned`)).to.deep.equal([uid]);
    expect(await ownerUids(`/api/v1/namespaces/${namespace}/configmaps/of-a-kite`)).to.deep.equal([uid]);
    await seeded.expectNothingCollected();
    await expectInEtcd(group);
  }

  before(async () => {
    caBundle = base64(plane.authorities.serving.cert);
    keyPair = await plane.authorities.serving.issue({ commonName: 'hook', hosts: ['127.0.0.1'] });
    converter = await startConverter(keyPair);
    const clientConfig = { url: `https://127.0.0.1:${converter.address().port}`, caBundle };
    const observing = versionOf('v1');
    observing.schema.openAPIV3Schema.properties.status.properties.observedGeneration = { type: 'integer' };
    crds = [
      ...NAMES.filter((name) => name !== 'converted').map((name) => crdOf(GROUPS[name])),
      crdOf(GROUPS.live, 'Wind', { scope: 'Cluster', versions: [observing] }),
      crdOf(GROUPS.killed, 'Wind', { scope: 'Cluster' }),
      crdOf(GROUPS.converted, 'Kite', {
        versions: [versionOf('v1'), versionOf('v1beta1', { number: { type: 'integer' } })],
        conversion: { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig } },
      }),
    ];
    for (const crd of crds.filter(({ spec }) => spec.group !== GROUPS.converted)) await post(CRDS, crd);
    server = await startMoveServer('move-out', scratchDir(), crds);

    // These begin on the server, and the last has no CRD in the cluster.
    const service = { namespace: 'move-out', name: 'api', port: server.port };
    for (const { group, versions } of crds.map(({ spec }) => spec).filter(({ group }) => group !== GROUPS.live)) {
      for (const { name: version } of versions) {
        const metadata = { name: `${version}.${group}`, labels: { 'kube-aggregator.kubernetes.io/automanaged': null } };
        const spec = { group, version, groupPriorityMinimum: 1000, versionPriority: 100, service, caBundle };
        if (group === GROUPS.converted) await post(API_SERVICES, { metadata: { name: metadata.name }, spec });
        else await eventually(() => patch(`${API_SERVICES}/${metadata.name}`, { metadata, spec }));
        await eventually(async () => expect((await get(`/apis/${group}/${version}/kites`)).items).to.deep.equal([]));
      }
    }
    await restartCollector();
  });
  afterEach(async () => {
    for (const cleanup of cleanups.splice(0)) await cleanup();
  });
  after(async () => {
    await collector?.kill();
    await removeGroups(Object.values(GROUPS));
    await server?.remove();
    converter?.close();
  });

  it('moves a group in, out and in again while it is in use, and repairs the references to it', async () => {
    const group = GROUPS.live;
    const seeded = await seed(group);
    const { kites, namespace } = seeded;
    await server.runOk('move-in', group, '--yes');

    const winds = `/apis/${group}/v1/winds`;
    const wind = (name) => ({ apiVersion: `${group}/v1`, kind: 'Wind', metadata: { name }, spec: { count: 1 } });
    for (const [name, observedGeneration] of Object.entries({ seen: 3, unseen: 2 })) {
      await post(winds, wind(name));
      for (const count of [2, 3]) await patch(`${winds}/${name}`, { spec: { count } });
      await patch(`${winds}/${name}/status`, { status: { observedGeneration } });
    }
    const neighbours = `/apis/${GROUPS.staying}/v1/namespaces/${namespace}/kites`;
    const metadata = { name: 'neighbour', ...ownedBy(await get(`${kites}/owner`)) };
    await post(neighbours, { apiVersion: `${GROUPS.staying}/v1`, kind: 'Kite', metadata });

    const applyMap = (more) =>
      plane.kubectlOk(['-n', namespace, 'apply', '--server-side', '-f', '-'], {
        input: JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'released', ...more } }),
      });
    await applyMap(ownedBy(await get(`${kites}/owner`)));

    // The copies are not new objects, so a webhook that stamps or refuses those must not see them.
    const hooks = await startWebhookServer(keyPair);
    cleanups.push(hooks.close);
    hooks.answers.set('stamp', () => mutate({ op: 'add', path: '/metadata/labels', value: { stamped: 'true' } }));
    hooks.answers.set('unique', ({ name }) => (name === 'seen' ? deny({ message: 'the name is taken' }) : allow()));
    for (const [plural, name] of [
      ['mutatingwebhookconfigurations', 'stamp'],
      ['validatingwebhookconfigurations', 'unique'],
    ]) {
      const webhook = {
        name: `${name}.example.com`,
        clientConfig: { url: hooks.urlOf(name), caBundle },
        rules: [{ apiGroups: [group], apiVersions: ['v1'], resources: ['winds'], operations: ['CREATE'] }],
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
      };
      await install(`${ADMISSION}/${plural}`, { metadata: { name: group }, webhooks: [webhook] });
    }

    const running = await load(seeded);
    const { resourceVersion } = (await get(winds)).metadata;
    const watch = await plane.client.stream(`${winds}?watch=true&resourceVersion=${resourceVersion}`);
    cleanups.push(watch.close);
    expect(await moveOut(group)).to.contain('pass over that version: stamp.example.com, unique.example.com');

    await expectMoved(group, seeded, running);
    expect(await watch.next()).to.nested.include({ type: 'ERROR', 'object.code': 410 });
    expect(hooks.calls).to.deep.equal([]);
    expect(await ownerUids(`${neighbours}/neighbour`)).to.deep.equal([await uidOf(`${kites}/owner`)]);
    await applyMap({});
    const released = await get(`/api/v1/namespaces/${namespace}/configmaps/released`);
    expect(released.metadata).not.to.have.property('ownerReferences');
    const generations = (await get(winds)).items.map((each) => [each.metadata.generation, each.status]);
    expect(generations).to.deep.equal([
      [1, { observedGeneration: 1 }],
      [1, { observedGeneration: 0 }],
    ]);

    // The server's copy is kept, and never served, also not to a client of a kube-apiserver that lags.
    const answers = [`${kites}/owner`, `${kites}/absent`, kites, `${kites}?resourceVersion=${resourceVersion}`];
    const replies = await Promise.all(answers.map((path) => server.client.request(path)));
    expect(replies.map(({ status }) => status)).to.deep.equal([429, 429, 429, 410]);
    expect(await refusal(group, '--abandon')).to.contain(`etcd has served ${group} since the switch`);

    await remove(`${kites}/applied`);
    const owner = await patch(`${kites}/owner`, { spec: { colour: 'blue' } });
    await server.runOk('move-in', group, '--yes');
    expect(await server.client.requestOk(`${kites}/owner`)).to.nested.include({
      'metadata.uid': owner.metadata.uid,
      'spec.colour': 'blue',
    });
    await gone(`${kites}/applied`);
  });

  it('serves the group and loses no dependent when it is killed at each step, and the collector restarts', async () => {
    const group = GROUPS.killed;
    const seeded = await seed(group);
    const { kites, kite, namespace } = seeded;
    const configMaps = `/api/v1/namespaces/${namespace}/configmaps`;
    const owner = await get(`${kites}/owner`);
    const solid = await post(configMaps, { metadata: { name: 'solid' } });
    await post(configMaps, { metadata: { name: 'shared', ...ownedBy(owner, solid) } });
    for (const name of ['deleted', 'orphaning', 'replaced']) {
      await post(configMaps, { metadata: { name, ...ownedBy(await post(kites, kite(name))) } });
    }
    // No admission policy applies to an admission policy.
    const rule = { apiGroups: ['none.example.com'], apiVersions: ['*'], resources: ['*'], operations: ['CREATE'] };
    const spec = { matchConstraints: { resourceRules: [rule] }, validations: [{ expression: 'true' }] };
    const wind = await post(`/apis/${group}/v1/winds`, { ...kite('wind'), kind: 'Wind' });
    await install(POLICIES, { metadata: { name: 'of-a-wind', ...ownedBy(wind) }, spec });
    const running = await load(seeded);

    for (const text of ['Copying', 'Holding', 'Comparing']) {
      await killAt(text, group);
      await running.expectServed();
    }
    // As a command that is killed during its pause.
    await act(group, 'start', { run: 'dead' });
    await act(group, 'pause', { run: 'dead' });
    expect((await plane.client.request(kites, { body: kite('paused') })).status).to.equal(429);
    await running.expectServed();
    expect((await act(group, 'switch', { run: 'dead' })).status).to.equal(409);

    const command = server.spawn(...argsFor(group));
    await eventually(async () => expect(await phaseOf(group)).to.equal('leaving'), PATIENT);
    await command.stop('SIGKILL');
    await running.expectServed();
    await running.stop();

    // The references are as they were, and a controller with an old cache adds another.
    await post(configMaps, { metadata: { name: 'late', ...ownedBy(owner) } });
    await plane.client.requestOk(`${kites}/orphaning?propagationPolicy=Orphan`, { method: 'DELETE' });
    for (const name of ['deleted', 'replaced']) await remove(`${kites}/${name}`);
    await post(kites, kite('replaced'));
    await restartCollector();
    await eventually(async () => {
      const refusals = collector
        .log()
        .split('\n')
        .filter((line) => line.includes(`${group} is moving`));
      for (const name of ['of-a-kite', 'shared', 'late', 'owned'])
        expect(refusals.join()).to.match(new RegExp(`"${name}\\W+ is forbidden`));
    }, PATIENT);
    expect(await ownerUids(`${configMaps}/shared`)).to.deep.equal([owner.metadata.uid, solid.metadata.uid]);

    await killAt('Repairing', group);
    await moveOut(group);
    await expectMoved(group, seeded, { stop: () => undefined });
    const uid = await uidOf(`${kites}/owner`);
    expect(await ownerUids(`${configMaps}/late`)).to.deep.equal([uid]);
    expect(await ownerUids(`${configMaps}/shared`)).to.deep.equal([uid, solid.metadata.uid]);
    expect(await ownerUids(`${POLICIES}/of-a-wind`)).to.deep.equal([await uidOf(`/apis/${group}/v1/winds/wind`)]);
    for (const path of [`${configMaps}/deleted`, `${configMaps}/replaced`, `${kites}/orphaning`]) {
      await eventually(() => gone(path), PATIENT);
    }
    expect((await get(`${configMaps}/orphaning`)).metadata).not.to.have.property('ownerReferences');
  });

  it('leaves etcd empty and the group on the server when it is abandoned', async () => {
    const group = GROUPS.undone;
    const seeded = await seed(group);
    const { spec } = await get(`${CRDS}/kites.${group}`);
    expect(await killAt('Holding', group, 'SIGINT')).to.contain('run this again, or with --abandon');
    expect((await get(`/apis/${group}/zz-etcd/kites`)).items).to.have.length(seeded.before.length + 1);

    expect(await moveOut(group, '--abandon')).to.contain('Abandoned');
    await seeded.expectUnchanged();
    await eventually(async () => expect(await leftovers(group)).to.deep.equal([]));
    expect((await get(`${CRDS}/kites.${group}`)).spec).to.deep.equal(spec);
    expect(await inEtcd(group)).to.deep.equal([]);
    expect(await phaseOf(group)).to.equal(undefined);
  });

  it('creates a CRD that the cluster lacks, with its conversion webhook, and follows changes between attempts', async () => {
    const group = GROUPS.converted;
    const { versions, conversion } = crds.at(-1).spec;
    const namespace = await freshNamespace('move');
    const kites = (version) => `/apis/${group}/${version}/namespaces/${namespace}/kites`;
    const kite = (name, number, finalizers) => {
      return { apiVersion: `${group}/v1beta1`, kind: 'Kite', metadata: { name, finalizers }, spec: { number } };
    };
    for (const name of ['changed', 'dropped', 'reborn']) await post(kites('v1beta1'), kite(name, 1, HOLD));
    await remove(`${kites('v1')}/reborn`);
    await killAt('Holding', group);

    await patch(`${kites('v1beta1')}/changed`, { spec: { number: 2 } });
    for (const name of ['dropped', 'reborn']) {
      await patch(`${kites('v1')}/${name}`, { metadata: { finalizers: null } });
      await remove(`${kites('v1')}/${name}`);
    }
    await post(kites('v1beta1'), kite('reborn', 3));
    const { items } = await get(kites('v1beta1'));
    await moveOut(group);

    await expectInEtcd(group);
    expect((await get(`${CRDS}/kites.${group}`)).spec).to.deep.include({ versions, conversion });
    expect((await eventually(() => get(kites('v1beta1')))).items.map(kept)).to.deep.equal(items.map(kept));
    expect((await get(kites('v1'))).items.map(({ spec }) => spec)).to.deep.equal([{ count: 2 }, { count: 3 }]);
  });

  it('names all that will not fit, and changes nothing', async () => {
    const group = GROUPS.unfit;
    const [roomy, closing, left, reused] = await Promise.all([1, 2, 3, 4].map(() => freshNamespace('move')));
    const add = (namespace, name, more) =>
      post(`/apis/${group}/v1/namespaces/${namespace}/kites`, {
        apiVersion: `${group}/v1`,
        kind: 'Kite',
        metadata: { name, finalizers: HOLD },
        ...more,
      });
    await add(roomy, 'large', { spec: { colour: 'x'.repeat(1_600_000) } });
    await add(roomy, 'escaped', { spec: { colour: '<'.repeat(300_000) } });
    await add(closing, 'stuck');
    await add(left, 'lost');
    await remove(`/api/v1/namespaces/${closing}`);
    await add(reused, 'aside');
    for (const namespace of [left, reused]) await removeByForce(namespace);
    await post('/api/v1/namespaces', { metadata: { name: reused } });
    const hard = { [`count/kites.${group}`]: '1' };
    await post(`/api/v1/namespaces/${roomy}/resourcequotas`, { metadata: { name: 'one' }, spec: { hard } });
    const crd = await patch(`${CRDS}/kites.${group}`, { spec: { versions: [versionOf('v1', {})] } });
    await eventually(async () => {
      await get(`/apis/${group}/v1/namespaces/${reused}/kites`);
      expect(await server.client.requestOk(`/apis/move.${group}/v1/moves/${group}`)).to.include({ setAside: 1 });
    });

    const output = await refusal(group, '--etcd-quota=3Mi');
    expect(output).to.match(
      new RegExp(`FAULT +objects: kites ${roomy}/large has 160\\d{4} bytes, and etcd takes 1568768`),
    );
    for (const text of [
      'objects: deleted namespaces have left 1 object',
      'FAULT   etcd: the copy takes up to 4 MiB',
      `namespaces: kites ${closing}/stuck is in a namespace that is being deleted`,
      `raise count/kites.${group} to 4`,
      `CRDs: kites.${group} lacks fields`,
      `namespaces: kites ${left}/lost is in a namespace that has gone`,
      `objects: kites ${roomy}/escaped has 180`,
      '8 checks failed; nothing was changed',
    ]) {
      expect(output).to.contain(text);
    }
    expect((await get(`${CRDS}/kites.${group}`)).spec).to.deep.equal(crd.spec);
    expect(await leftovers(group)).to.deep.equal([]);
  });
});
