// One operator, and what must come of it. It runs on the in-process cluster and on a real control plane.
import { expect } from 'chai';
import { randomBytes } from 'node:crypto';
import { defineController, generationChanged, orAbsent, runAsLeader, withOwner } from '../../../src/client/index.js';
import {
  ConfigMap,
  Deployment,
  Event,
  Lease,
  Namespace,
  Node,
  ReplicationController,
  Secret,
} from '../../../src/core/index.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { rejection } from '../fake-cluster.js';

/** It stands in for an author's kind: it has a spec, a status and a generation, and nothing else acts on it here. */
const App = ReplicationController;
const FINALIZER = 'example.com/clean-up';

const cleanedUp = [];
const failures = [];

export const operator = defineController('app')
  .for(App, { labelSelector: 'operated', when: generationChanged })
  .owns(Deployment)
  .owns(ConfigMap)
  .watches(Secret, { namedBy: ({ spec }) => spec.template.spec.imagePullSecrets?.map(({ name }) => name) })
  .finalize(FINALIZER, async ({ metadata }) => void cleanedUp.push(metadata.uid))
  .reconcile(async ({ metadata: { name, generation }, spec }, { apply, prune, get, updateStatus, clientFor }) => {
    if (name === 'nosy')
      await clientFor(Node)
        .list()
        .catch((error) => failures.push(error));
    const { replicas, selector, template, minReadySeconds } = spec;
    const { status } = await apply(Deployment, {
      metadata: { name },
      spec: { replicas, selector: { matchLabels: selector }, template, minReadySeconds },
    });
    const secret = template.spec.imagePullSecrets?.[0].name;
    const key = (secret && get(Secret, secret)?.data.key) ?? 'none';
    for (let index = 0; index < replicas; index++) {
      await apply(ConfigMap, { metadata: { name: `${name}-${index}` }, data: { key } });
    }
    await prune(ConfigMap);
    await updateStatus({ replicas, readyReplicas: status?.readyReplicas, observedGeneration: generation });
  });

/** `cluster()` gives the admin's `clientFor` and `client`, on a cluster where the operator runs. */
export function operatorScenario(cluster) {
  let namespace, apps, deployments, configMaps;
  const clientOf = (type) => cluster().clientFor(type).in(namespace);

  beforeEach(async () => {
    namespace = `operator-${randomBytes(4).toString('hex')}`;
    await cluster()
      .clientFor(Namespace)
      .create({ metadata: { name: namespace } });
    [apps, deployments, configMaps] = [App, Deployment, ConfigMap].map(clientOf);
  });

  const createApp = (name, spec = {}, podSpec = {}) =>
    apps.create({
      metadata: { name, labels: { operated: 'yes' } },
      spec: {
        replicas: 1,
        selector: { app: name },
        template: {
          metadata: { labels: { app: name } },
          spec: { containers: [{ name: 'main', image: 'a' }], ...podSpec },
        },
        ...spec,
      },
    });
  const settled = (name) =>
    eventually(async () => {
      const app = await apps.get(name);
      expect(app.status?.observedGeneration).to.equal(app.metadata.generation);
      return app;
    });
  const namesIn = async (client) => (await client.list()).items.map(({ metadata }) => metadata.name);
  const gone = (client, name) => eventually(async () => expect(await orAbsent(client.get(name))).to.equal(undefined));
  const hold = (client, name, finalizers) => client.patch(name, { metadata: { finalizers } });

  it('creates what an object owns, and reports on it', async () => {
    const { uid } = (await createApp('web', { replicas: 2 })).metadata;
    expect((await settled('web')).metadata.finalizers).to.deep.equal([FINALIZER]);
    const { metadata, spec } = await deployments.get('web');
    expect(spec.replicas).to.equal(2);
    expect(metadata.ownerReferences).to.deep.equal([
      { apiVersion: 'v1', kind: 'ReplicationController', name: 'web', uid, controller: true, blockOwnerDeletion: true },
    ]);
    expect(metadata.managedFields.map((each) => `${each.manager} ${each.operation}`)).to.deep.equal(['app Apply']);
    expect(await namesIn(configMaps)).to.deep.equal(['web-0', 'web-1']);
    expect([metadata.generation, (await configMaps.get('web-0')).metadata.generation]).to.deep.equal([1, undefined]);

    await deployments.patchStatus('web', { status: { replicas: 2, readyReplicas: 2 } });
    await eventually(async () => expect((await apps.get('web')).status.readyReplicas).to.equal(2));
  });

  it("removes the fields and the objects that are no longer wanted, and leaves others' alone", async () => {
    await createApp('web', { replicas: 2, minReadySeconds: 5 });
    await settled('web');
    await configMaps.create({ metadata: { name: 'web-9' } });
    const sidecar = { template: { spec: { containers: [{ name: 'sidecar', image: 'b' }] } } };
    await deployments.patch('web', { spec: sidecar }, { strategic: true });
    await apps.patch('web', { spec: { replicas: 1, minReadySeconds: null } });
    await settled('web');

    const { spec } = await deployments.get('web');
    expect(spec).to.include({ replicas: 1 }).and.not.have.property('minReadySeconds');
    expect(spec.template.spec.containers.map(({ name }) => name)).to.have.members(['main', 'sidecar']);
    await eventually(async () => expect(await namesIn(configMaps)).to.deep.equal(['web-0', 'web-9']));
  });

  it('undoes a change to an owned object, and its deletion', async () => {
    await createApp('web');
    await settled('web');
    await deployments.patch('web', { spec: { replicas: 7 } });
    await eventually(async () => expect((await deployments.get('web')).spec.replicas).to.equal(1));
    await configMaps.delete('web-0');
    await eventually(() => configMaps.get('web-0'));
  });

  it('follows an object that it names, as that comes and goes', async () => {
    const hasKey = (key) => eventually(async () => expect((await configMaps.get('web-0')).data).to.deep.equal({ key }));
    await createApp('web', {}, { imagePullSecrets: [{ name: 'registry' }] });
    await hasKey('none');
    await clientOf(Secret).create({ metadata: { name: 'registry' }, stringData: { key: 'hi' } });
    await hasKey('aGk=');
    await clientOf(Secret).update({ metadata: { name: 'registry' }, stringData: { key: 'ho' } });
    await hasKey('aG8=');
    await clientOf(Secret).delete('registry');
    await hasKey('none');
  });

  it("does not take over someone else's object, and says so in an Event", async () => {
    const theirs = await configMaps.create({ metadata: { name: 'web-0' }, data: { key: 'theirs' } });
    await createApp('web');
    const fieldSelector = 'involvedObject.name=web,reason=ApplyFailed';
    await eventually(async () =>
      expect((await clientOf(Event).list({ fieldSelector })).items[0]).to.include({
        type: 'Warning',
        message: "the ConfigMap web-0 exists already, and is not this ReplicationController's",
      }),
    );
    expect(await configMaps.get('web-0')).to.deep.equal(theirs);
    await configMaps.delete('web-0');
    await settled('web');
  });

  it('is refused what its definition does not ask for', async () => {
    await createApp('nosy');
    await settled('nosy');
    expect(failures.splice(0)[0].message).to.match(/403: nodes is forbidden: .* cannot list resource "nodes"/);
  });

  it('cleans up after a deleted object, whose dependents are then collected', async () => {
    const { uid } = (await createApp('web')).metadata;
    await settled('web');
    const other = await configMaps.create({ metadata: { name: 'other' } });
    const shared = withOwner(withOwner({ metadata: { name: 'shared' } }, other), await deployments.get('web'), {
      controller: false,
    });
    await clientOf(Secret).create(shared);
    await clientOf(Secret).create(withOwner({ metadata: { name: 'grandchild' } }, await deployments.get('web')));

    await apps.delete('web', { propagationPolicy: 'Background' });
    await Promise.all([gone(apps, 'web'), gone(deployments, 'web'), gone(configMaps, 'web-0')]);
    await gone(clientOf(Secret), 'grandchild');
    await eventually(async () => {
      const { ownerReferences } = (await clientOf(Secret).get('shared')).metadata;
      expect(ownerReferences.map(({ name }) => name)).to.deep.equal(['other']);
    });
    expect(cleanedUp).to.include(uid);
  });

  it('creates nothing anew during a foreground deletion, which waits for the dependents', async () => {
    await createApp('web');
    await settled('web');
    await hold(configMaps, 'web-0', ['example.com/hold']);
    // Until the controller has heard of the App's deletion, it would put back a Deployment that is gone.
    await hold(deployments, 'web', ['example.com/hold']);
    await apps.delete('web', { propagationPolicy: 'Foreground' });
    await eventually(async () =>
      expect((await apps.get('web')).metadata.finalizers).to.deep.equal(['foregroundDeletion']),
    );
    await hold(deployments, 'web', null);
    await gone(deployments, 'web');
    await hold(configMaps, 'web-0', null);
    await Promise.all([gone(apps, 'web'), gone(configMaps, 'web-0'), gone(deployments, 'web')]);
  });

  it('leaves the dependents of an orphaning deletion', async () => {
    await createApp('web');
    await settled('web');
    await apps.delete('web', { propagationPolicy: 'Orphan' });
    await gone(apps, 'web');
    expect((await deployments.get('web')).metadata).not.to.have.property('ownerReferences');
    expect((await configMaps.get('web-0')).metadata).not.to.have.property('ownerReferences');
  });

  it('still finalizes an object that has left its selection', async () => {
    const { uid } = (await createApp('web')).metadata;
    await settled('web');
    await apps.patch('web', { metadata: { labels: { operated: null } } });
    await apps.delete('web', { propagationPolicy: 'Background' });
    await gone(apps, 'web');
    expect(cleanedUp).to.include(uid);
  });

  it('empties a deleted namespace, and lets nothing into it or into a missing one', async () => {
    const namespaces = cluster().clientFor(Namespace);
    const { uid } = (await createApp('web')).metadata;
    await settled('web');
    await configMaps.create({ metadata: { name: 'held', finalizers: ['example.com/hold'] } });
    await namespaces.delete(namespace);
    expect((await namespaces.get(namespace)).status.phase).to.equal('Terminating');
    expect((await rejection(configMaps.create({ metadata: { name: 'late' } }))).explanation).to.equal(
      `configmaps "late" is forbidden: unable to create new content in namespace ${namespace} because it is being terminated`,
    );
    const missing = cluster().clientFor(ConfigMap).in('missing');
    expect((await rejection(missing.create({ metadata: { name: 'a' } }))).explanation).to.equal(
      'namespaces "missing" not found',
    );
    await hold(configMaps, 'held', null);
    await Promise.all([gone(apps, 'web'), gone(configMaps, 'held'), gone(deployments, 'web')]);
    expect(cleanedUp).to.include(uid);
  });

  it('elects a leader with a Lease', async () => {
    const timing = { leaseDurationMs: 60_000, renewDeadlineMs: 40_000, retryPeriodMs: 100 };
    const { signal } = new AbortController();
    const election = { client: cluster().client, namespace, name: 'lead', identity: 'me', log: silentLogger, signal };
    const holder = async () => (await clientOf(Lease).get('lead')).spec.holderIdentity;
    await runAsLeader({ ...election, ...timing }, async () => expect(await holder()).to.equal('me'));
    expect(await holder()).to.equal('');
  });
}
