import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { compile } from '../../hack/compile.js';
import { ApiError, clientFor, TimeoutError } from '../../src/client/index.js';
import { Event, Node, Pod, PriorityClass, ServiceAccount } from '../../src/core/index.js';
import { defineScheduler } from '../../src/scheduler/index.js';
import { reservePort } from '../../src/testing/control-plane/ports.js';
import { runOrThrow } from '../../src/testing/programs/child.js';
import { asking, nodeOf } from '../scheduler/cases.js';
import { accountFor, connectAs, runHere } from './support/controllers.js';
import { eventually, freshNamespace, plane, useControlPlane } from './support/index.js';
import { progress } from './support/programs.js';

describe('a scheduler', () => {
  useControlPlane();
  let admin, nodes, namespace, pods, schedulerName;

  before(async () => {
    admin = await connectAs(plane.admin);
    nodes = clientFor(admin, Node);
  });
  after(() => admin?.close());
  beforeEach(async () => {
    namespace = await freshNamespace('scheduler');
    pods = clientFor(admin, Pod).in(namespace);
    await clientFor(admin, ServiceAccount)
      .in(namespace)
      .create({ metadata: { name: 'default' } });
  });
  afterEach(async () => {
    await pods.deleteCollection({ gracePeriodSeconds: 0 });
    await nodes.deleteCollection({ labelSelector: 'scheduler-test' });
  });

  const createNode = (name, { labels, ...rest } = {}) =>
    nodes.create(nodeOf(name, { ...rest, labels: { ...labels, 'scheduler-test': '' } }));
  /** A new node is tainted until a kubelet has reported on it. */
  const markReady = (name) => nodes.patch(name, { spec: { taints: null } });
  const addNode = (name, node) => createNode(name, node).then(() => markReady(name));
  const addPod = (name, cpu, spec) =>
    pods.create({ metadata: { name }, spec: asking({ cpu }, { schedulerName, ...spec }) });
  const conditionOf = ({ status }) => status.conditions?.find(({ type }) => type === 'PodScheduled');
  /** Waits for each pod to be on a node, or to have a reason why not. */
  const shows = (expected) =>
    eventually(async () => {
      const states = (await pods.list()).items.map((pod) => [
        pod.metadata.name,
        pod.spec.nodeName ?? conditionOf(pod)?.message,
      ]);
      expect(Object.fromEntries(states)).to.deep.equal(expected);
    });
  const none = (count, why) => `0/${count} nodes are available: ${why}.`;

  describe('as the example runs it', () => {
    const program = [process.execPath, inCheckout('dist/examples/scheduler/main.js'), 'controller'];
    let scheduler, metricsPort;
    const metrics = async () => (await fetch(`http://127.0.0.1:${metricsPort.number}/metrics`)).text();

    before(async () => {
      schedulerName = 'packer';
      await compile(progress);
      const home = await freshNamespace('packer');
      await plane.kubectlOk(['apply', '-f', '-'], { input: await runOrThrow([...program, 'rbac', '-n', home], {}) });
      metricsPort = await reservePort();
      const flags = [
        `--leader-elect-resource-namespace=${home}`,
        `--metrics-bind-address=127.0.0.1:${metricsPort.number}`,
      ];
      const user = await plane.users.serviceAccount(home, 'controller');
      scheduler = await plane.startController({ name: 'packer', command: [...program, ...flags], user });
    });
    after(async () => {
      await scheduler?.stop();
      metricsPort?.release();
    });

    it('reports a pod that fits nowhere, and tries again on each change to the nodes', async () => {
      await addPod('web', '1', { nodeSelector: { disk: 'ssd' } });
      await shows({ web: 'no nodes available to schedule pods' });
      const first = conditionOf(await pods.get('web'));
      expect(first).to.include({ status: 'False', reason: 'Unschedulable' });

      await createNode('a', {
        spec: { unschedulable: true },
        labels: { 'example.com/draining': 'yes' },
        allocatable: { cpu: '0.5' },
      });
      for (const [why, mend] of [
        ['node(s) were unschedulable', () => nodes.patch('a', { spec: { unschedulable: null } })],
        ['node(s) had untolerated taint(s)', () => markReady('a')],
        [
          "node(s) didn't match Pod's node affinity/selector",
          () => nodes.patch('a', { metadata: { labels: { disk: 'ssd' } } }),
        ],
        ['Insufficient cpu', () => nodes.patchStatus('a', { status: { allocatable: { cpu: '1' } } })],
        ['node(s) were draining', () => nodes.patch('a', { metadata: { labels: { 'example.com/draining': null } } })],
      ]) {
        await shows({ web: none(1, `1 ${why}`) });
        expect(conditionOf(await pods.get('web')).lastTransitionTime).to.equal(first.lastTransitionTime);
        await mend();
      }
      await shows({ web: 'a' });
      expect(conditionOf(await pods.get('web')).status).to.equal('True');
      await eventually(async () => {
        const { items } = await clientFor(admin, Event).in(namespace).list();
        expect(items.map(({ type, reason, message }) => `${type} ${reason} ${message}`)).to.include.members([
          'Warning FailedScheduling 0/1 nodes are available: 1 Insufficient cpu.',
          `Normal Scheduled Successfully assigned ${namespace}/web to a`,
        ]);
      });
    });

    it("packs, counts other schedulers' pods, and leaves those and gated ones alone", async () => {
      await addNode('a');
      await addNode('b');
      await addPod('theirs', '1', { schedulerName: 'other', nodeName: 'b' });
      await addPod('unclaimed', '0', { schedulerName: 'other' });
      await addPod('gated', '1', { schedulingGates: [{ name: 'example.com/wait' }] });
      await addPod('huge', '3');
      const before = { theirs: 'b', unclaimed: undefined, huge: none(2, '2 Insufficient cpu') };
      await shows({ ...before, gated: 'Scheduling is blocked due to non-empty scheduling gates' });
      await pods.patch('gated', { spec: { schedulingGates: null } });
      await eventually(async () => expect((await pods.get('gated')).spec.nodeName).to.equal('b'));
      await addPod('big', '2');
      await shows({ ...before, gated: 'b', big: 'a' });
    });

    it('gives room to the highest priority when a pod has gone or finished, and not while it terminates', async () => {
      const urgent = await clientFor(admin, PriorityClass).create({ metadata: { name: namespace }, value: 10 });
      const full = none(1, '1 Insufficient cpu');
      await addNode('a');
      await addPod('first', '2');
      await shows({ first: 'a' });
      await pods.delete('first', { gracePeriodSeconds: 600 });
      await addPod('low', '2');
      await addPod('urgent', '2', { priorityClassName: urgent.metadata.name });
      await shows({ first: 'a', low: full, urgent: full });
      await eventually(async () => expect(await metrics()).to.contain('active_workers{controller="packer"} 0'));
      await pods.delete('first', { gracePeriodSeconds: 0 });
      await shows({ low: full, urgent: 'a' });
      await pods.patchStatus('urgent', { status: { phase: 'Succeeded' } });
      await shows({ low: 'a', urgent: 'a' });
      await clientFor(admin, PriorityClass).delete(urgent.metadata.name);
    });

    it('serves metrics', async () => {
      const text = await metrics();
      expect(text).to.contain('leader_election_master_status{name="packer-controller"} 1');
      expect(text).to.contain('controller_runtime_max_concurrent_reconciles{controller="packer"} 16');
    });
  });

  describe('whose cache is behind', () => {
    const scheduler = defineScheduler('behind');
    let user, stop, bindings;
    before(async () => {
      schedulerName = 'behind';
      user = await accountFor([scheduler]);
    });
    afterEach(() => stop?.());

    /** Its informer of pods hears nothing after the first list. `bind` stands between it and each binding. */
    async function start(bind = (send) => send()) {
      bindings = [];
      async function run({ cluster, informers, ...context }) {
        const of = (type, selectors) => {
          const informer = informers.of(type, selectors);
          if (type === Pod) informer.whenSynced().then(() => informer.close());
          return informer;
        };
        const sendNow = cluster.send.bind(cluster);
        cluster.send = (call) => {
          if (!call.path.endsWith('/binding')) return sendNow(call);
          bindings.push(call.body.metadata.name);
          return bind(() => sendNow(call), call.body.metadata.name);
        };
        await scheduler.run({ ...context, cluster, informers: { of } });
      }
      stop = await runHere([{ run }], user);
    }
    const FULL = none(1, '1 Insufficient cpu');

    it('counts what it has just bound, and binds each pod once', async () => {
      await addNode('a');
      for (const name of ['p1', 'p2', 'p3', 'p4', 'p5']) await addPod(name, '1');
      await start();
      await shows({ p1: 'a', p2: 'a', p3: FULL, p4: FULL, p5: FULL });
      expect(bindings).to.deep.equal(['p1', 'p2']);
    });

    it('keeps the room of a binding whose answer was lost', async () => {
      await addNode('a');
      for (const name of ['p1', 'p2']) await addPod(name, '2');
      await start((send) => send().then(() => Promise.reject(new TimeoutError(1))));
      await eventually(() => expect(bindings.length).to.be.above(3));
      await shows({ p1: 'a', p2: FULL });
      expect(bindings).not.to.include('p2');
    });

    it('gives up the room of a binding that was refused, and reports that', async () => {
      await addNode('a');
      for (const name of ['p1', 'p2']) await addPod(name, '2');
      await start((send, name) =>
        name === 'p1' ? Promise.reject(new ApiError(403, { message: 'not today' })) : send(),
      );
      await eventually(() => expect(bindings).to.include('p2'));
      await eventually(async () =>
        expect(conditionOf(await pods.get('p1'))).to.include({
          reason: 'SchedulerError',
          message: 'the cluster answered 403: not today',
        }),
      );
    });

    it('does not bind a pod that has changed since it chose', async () => {
      let outcome;
      await addNode('a');
      await addPod('p1', '1');
      await start(async (send) => {
        await pods.patch('p1', { metadata: { labels: { app: 'other' } } });
        return send().catch((error) => Promise.reject((outcome = error)));
      });
      await eventually(() => expect(outcome.code).to.equal(409));
      await shows({ p1: undefined });
    });
  });
});
