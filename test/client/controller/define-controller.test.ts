import { expect } from 'chai';
import { controllerRbac } from '../../../src/apiserver/index.js';
import { runTogether } from '../../../src/client/controller/definition.js';
import * as client from '../../../src/client/index.js';
import { ConfigMap, Deployment, Namespace, Node, Pod, Secret, Service } from '../../../src/core/index.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { startControllers, startInProcessCluster } from '../../../src/testing/in-process-cluster/in-process-cluster.js';
import { rejection } from '../fake-cluster.js';

const { annotationsChanged, anyOf, changed, defineController, generationChanged, labelsChanged, withOwner } = client;
const idle = async () => undefined;

describe('defineController', () => {
  it('derives the RBAC rules from what it follows and needs', () => {
    const apps = defineController('a').for(Service).owns(Deployment).watches(Secret).finalize('a.io/b', idle);
    const controllers = [
      apps.reconcile(idle),
      defineController('b').for(Secret).needs(Pod, ['create'], 'eviction').reconcile(idle),
    ];
    const manifests = controllerRbac({ name: 'shop', controllers }, { namespace: 'home' });
    expect(manifests.map(({ kind, metadata }) => `${kind} ${metadata.namespace ?? ''}/${metadata.name}`)).to.deep.equal(
      [
        'ServiceAccount home/controller',
        'ClusterRole /shop:controller',
        'ClusterRoleBinding /shop:controller',
        'Role home/shop:controller',
        'RoleBinding home/shop:controller',
      ],
    );
    expect(
      manifests[1].rules.map(({ apiGroups, resources, verbs }) => `${apiGroups}:${resources} ${verbs}`),
    ).to.deep.equal([
      ':events create,patch',
      ':pods/eviction create',
      ':secrets get,list,watch',
      ':secrets/status update',
      ':services get,list,patch,watch',
      ':services/finalizers update',
      ':services/status update',
      'apps:deployments create,delete,get,list,patch,update,watch',
    ]);
  });

  const secrets = defineController('a').for(Secret);
  for (const [what, define, message] of [
    ['a bad name', () => defineController('My App'), `"My App" cannot be a controller's name`],
    ['a bad selector', () => secrets.watches(Pod, { labelSelector: 'a in' }), 'unable to parse requirement'],
    ['a bare finalizer', () => secrets.finalize('tidy', idle), '"tidy" cannot be a finalizer'],
    ['a second finalizer', () => secrets.finalize('a.io/b', idle).finalize('a.io/c', idle), 'a.io/b already'],
    ['an impossible owner', () => secrets.owns(Node), 'Secret is namespaced, so it cannot own Node'],
    [
      'a repeated name',
      () => controllerRbac({ name: 'x', controllers: [secrets.reconcile(idle), secrets.reconcile(idle)] }, {}),
      'two controllers are named a',
    ],
  ]) {
    it(`refuses ${what}`, () => expect(define).to.throw(message));
  }

  it('has predicates for the generation, the labels and the annotations', () => {
    const passed = (before, after) =>
      [generationChanged, labelsChanged, annotationsChanged, anyOf(labelsChanged, annotationsChanged)]
        .map((passes) =>
          Number(passes({ before: before && { metadata: before }, after: after && { metadata: after } })),
        )
        .join('');
    const one = { generation: 1, resourceVersion: '1' };
    expect([passed(undefined, one), passed(one, undefined)]).to.deep.equal(['1111', '1111']);
    expect(passed(one, { generation: 1, resourceVersion: '2', labels: {} })).to.equal('0000');
    expect(passed(one, { generation: 2 })).to.equal('1000');
    expect(passed(one, { ...one, labels: { a: 'b' } })).to.equal('0101');
    expect(passed(one, { ...one, annotations: { a: 'b' } })).to.equal('0011');
    expect(passed({ resourceVersion: '1' }, { resourceVersion: '2' })).to.equal('1000');
  });

  it('refuses an owner that the garbage collector would not find, and a second controller', () => {
    const owner = (uid) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: uid, namespace: 'n', uid } });
    const owned = withOwner({ metadata: {} }, owner('a'));
    expect(withOwner(owned, owner('a'))).to.deep.equal(owned);
    expect(() => withOwner(owned, owner('b'))).to.throw('already controlled by the Secret a');
    expect(() => withOwner({ metadata: { namespace: 'm' } }, owner('a'))).to.throw('another namespace');
    expect(() => withOwner(owned, owner(undefined))).to.throw('has no UID');
  });

  it('stops the other controllers before it reports that one has failed', async () => {
    let hasStopped = false;
    const steady = {
      run: ({ signal }) =>
        new Promise((resolve) =>
          signal.addEventListener('abort', () => setImmediate(() => resolve((hasStopped = true)))),
        ),
    };
    const failing = { run: () => Promise.reject(new Error('no')) };
    const error = await rejection(runTogether([steady, failing], { signal: new AbortController().signal }));
    expect([error.message, hasStopped]).to.deep.equal(['no', true]);
  });

  describe('at work', () => {
    let cluster, admin, stop, namespace, informers, warnings;
    let count = 0;
    const here = (type) => cluster.clientFor(type).in(namespace);
    const onlyHere = () => ({ fieldSelector: `metadata.namespace=${namespace}` });

    before(async () => {
      cluster = await startInProcessCluster({ name: 'test', version: '0', resources: [] });
      admin = await client.ClusterClient.open(await client.readKubeconfig(cluster.kubeconfig));
    });
    after(async () => {
      admin?.close();
      await cluster?.stop();
    });
    beforeEach(() => cluster.clientFor(Namespace).create({ metadata: { name: (namespace = `n${++count}`) } }));
    afterEach(() => stop?.());

    function start(...controllers) {
      warnings = [];
      const log = { ...silentLogger, warn: ({ err }) => warnings.push(err.message) };
      const spy = { run: async (context) => void (informers = context.informers) };
      stop = startControllers([spy, ...controllers], { cluster: admin, events: { record: () => undefined }, log });
    }
    /** The cache then stays as it is, however far behind. */
    const freeze = (type, selectors) => informers.of(type, selectors).close();

    it('reconciles only for the changes that pass, and only what is selected', async () => {
      const seen = [];
      const options = { ...onlyHere(), labelSelector: 'mine', when: changed(({ data }) => data) };
      await here(ConfigMap).create({ metadata: { name: 'a', labels: { mine: '' } }, data: { n: '1' } });
      start(
        defineController('c')
          .for(ConfigMap, options)
          .reconcile(async ({ metadata, data }) => void seen.push(metadata.name + data.n)),
      );
      await eventually(() => expect(seen).to.deep.equal(['a1']));
      await here(ConfigMap).patch('a', { metadata: { annotations: { a: 'b' } } });
      await here(ConfigMap).create({ metadata: { name: 'b' }, data: { n: '1' } });
      await here(ConfigMap).create({ metadata: { name: 'c', labels: { mine: '' } }, data: { n: '1' } });
      await eventually(() => expect(seen).to.deep.equal(['a1', 'c1']));
      await here(ConfigMap).patch('a', { data: { n: '2' } });
      await eventually(() => expect(seen).to.deep.equal(['a1', 'c1', 'a2']));
    });

    it("maps a change's two states to objects, which it finds by an index or by labels, in one namespace", async () => {
      const found = {};
      const team = ({ metadata }) => metadata.labels.team;
      const member = (name, team) => ({ metadata: { name, labels: { team } } });
      start(
        defineController('c')
          .for(ConfigMap, { ...onlyHere(), indexes: { team: (object) => [team(object)] } })
          .watches(Secret, { affects: (secret, { list }) => list(ConfigMap, { index: ['team', team(secret)] }) })
          .reconcile(async (object, { list }) => {
            const labelSelector = `team=${team(object)}`;
            found[team(object)] = [
              list(Secret, { labelSelector }).length,
              list(Secret, { labelSelector, namespace: '' }).length,
            ];
          }),
      );
      await cluster.clientFor(Secret).in('default').create(member('elsewhere', 'red'));
      await Promise.all(['red', 'blue'].map((each) => here(ConfigMap).create(member(each, each))));
      await here(Secret).create(member('key', 'red'));
      await eventually(() => expect(found).to.deep.equal({ red: [1, 2], blue: [0, 0] }));
      await here(Secret).update(member('key', 'blue'));
      await eventually(() => expect(found).to.deep.equal({ red: [0, 1], blue: [1, 1] }));
    });

    it('shares one informer among controllers, and gives each a copy', async () => {
      const seen = [];
      await here(ConfigMap).create({ metadata: { name: 'a' }, data: { n: '1' } });
      const spoiler = (name) =>
        defineController(name)
          .for(ConfigMap, onlyHere())
          .reconcile(async (object, { get, list }) => {
            for (const { data } of [object, get(ConfigMap, 'a'), ...list(ConfigMap)]) seen.push(data.n++);
          });
      start(spoiler('c'), spoiler('d'));
      await eventually(() => expect(seen).to.deep.equal([1, 1, 1, 1, 1, 1]));
      expect(informers.of(ConfigMap, onlyHere()))
        .to.equal(informers.of(ConfigMap, onlyHere()))
        .and.include({ hasSynced: true });
    });

    it('says what to declare when it reads or applies a kind that it does not follow', async () => {
      const steps = [
        ({ get }) => get(Secret, 'a'),
        ({ apply }) => apply(Secret, { metadata: { name: 'a' } }),
        ({ list }) => list(ConfigMap, { index: ['team', 'red'] }),
      ];
      await here(ConfigMap).create({ metadata: { name: 'a' } });
      start(
        defineController('c')
          .for(ConfigMap, onlyHere())
          .reconcile(async (_, context) => steps.shift()?.(context)),
      );
      await eventually(() =>
        expect(warnings).to.deep.equal([
          'Secret is not cached: add .watches(Secret) to the controller',
          'Secret is not owned: add .owns(Secret) to the controller',
          "ConfigMap has no index team: add it to the controller's indexes for that kind",
        ]),
      );
    });

    it('sees its own writes while its cache is behind, and writes a status only when it changes', async () => {
      const rounds = [];
      await here(Deployment).create({ metadata: { name: 'a' } });
      start(
        defineController('c')
          .for(Deployment, onlyHere())
          .reconcile(async ({ status }, { updateStatus }) => {
            freeze(Deployment, onlyHere());
            rounds.push([status?.replicas, await updateStatus({ replicas: [1, 1, undefined][rounds.length] })]);
            return rounds.length < 3 ? { requeueAfterMs: 0 } : undefined;
          }),
      );
      await eventually(() =>
        expect(rounds).to.deep.equal([
          [undefined, true],
          [1, false],
          [1, true],
        ]),
      );
      expect((await here(Deployment).get('a')).status?.replicas).to.equal(undefined);
    });

    it('neither takes back nor prunes an object that was orphaned while its cache was behind', async () => {
      const owner = await here(ConfigMap).create({ metadata: { name: 'a' } });
      await here(Secret).create(withOwner({ metadata: { name: 'a' } }, owner));
      let outcomes;
      start(
        defineController('c')
          .for(ConfigMap, onlyHere())
          .owns(Secret)
          .reconcile(async (_, { apply, prune, owned }) => {
            freeze(Secret);
            await here(Secret).patch('a', { metadata: { ownerReferences: null } });
            const [pruning, applying] = [
              await rejection(prune(Secret)),
              await rejection(apply(Secret, { metadata: { name: 'a' } })),
            ];
            outcomes = [owned(Secret).length, pruning.code, applying.message];
          }),
      );
      await eventually(() =>
        expect(outcomes).to.deep.equal([1, 409, "the Secret a exists already, and is not this ConfigMap's"]),
      );
      expect((await here(Secret).get('a')).metadata).not.to.have.property('ownerReferences');
    });

    it('gives an object that several owners create at once to one of them', async () => {
      const winners = new Set();
      await Promise.all(['a', 'b', 'c'].map((name) => here(ConfigMap).create({ metadata: { name } })));
      start(
        defineController('c', { workers: 3 })
          .for(ConfigMap, onlyHere())
          .owns(Secret)
          .reconcile(async ({ metadata }, { apply }) => {
            await apply(Secret, { metadata: { name: 'shared' } });
            winners.add(metadata.name);
          }),
      );
      await eventually(() => expect(warnings.join()).to.contain('the Secret shared exists already'));
      const { ownerReferences } = (await here(Secret).get('shared')).metadata;
      await eventually(() => expect([...winners]).to.deep.equal(ownerReferences.map(({ name }) => name)));
    });

    it('counts a change for which its predicate fails', async () => {
      const seen = [];
      await here(ConfigMap).create({ metadata: { name: 'a' } });
      start(
        defineController('c')
          .for(ConfigMap, { ...onlyHere(), when: () => expect.fail('no earlier state') })
          .reconcile(({ metadata }) => void seen.push(metadata.name)),
      );
      await eventually(() => expect({ seen, warnings }).to.deep.equal({ seen: ['a'], warnings: ['no earlier state'] }));
    });

    it('asks for the namespace that a cluster-scoped object cannot supply', async () => {
      const steps = [({ get }) => get(Secret, 'a'), ({ apply }) => apply(Secret, { metadata: { name: 'a' } })];
      start(
        defineController('c')
          .for(Namespace, { fieldSelector: `metadata.name=${namespace}` })
          .owns(Secret)
          .reconcile((_, context) => steps.shift()?.(context)),
      );
      await eventually(() =>
        expect(warnings).to.deep.equal([
          'Secret is namespaced: give get() the namespace of "a"',
          'the Secret a needs a metadata.namespace, since a Namespace has none',
        ]),
      );
    });

    it('lets a cluster-scoped object own one in a namespace', async () => {
      const name = namespace;
      start(
        defineController('c')
          .for(Namespace, { fieldSelector: `metadata.name=${name}` })
          .owns(Secret)
          .reconcile(async (_, { apply }) => void (await apply(Secret, { metadata: { name, namespace: name } }))),
      );
      await eventually(() => here(Secret).delete(name));
      await eventually(() => here(Secret).get(name));
    });

    it("keeps its finalizer until the clean-up has succeeded, and keeps others' for good", async () => {
      const steps = [() => Promise.reject(new Error('not yet')), () => ({ requeueAfterMs: 0 }), () => undefined];
      const finalizers = async () => (await here(ConfigMap).get('a')).metadata.finalizers;
      const created = await here(ConfigMap).create({ metadata: { name: 'a', finalizers: ['a.io/theirs'] } });
      start(
        defineController('c')
          .for(ConfigMap, { ...onlyHere(), when: ({ before }) => before === undefined })
          .finalize('a.io/mine', async () => steps.shift()())
          .reconcile(idle),
      );
      await eventually(async () => expect(await finalizers()).to.deep.equal(['a.io/theirs', 'a.io/mine']));
      expect(await rejection(client.removeFinalizer(here(ConfigMap), created, 'a.io/theirs'))).to.satisfy(
        client.isConflict,
      );
      await here(ConfigMap).delete('a');
      await eventually(async () => expect(await finalizers()).to.deep.equal(['a.io/theirs']));
      expect({ steps, warnings }).to.deep.equal({ steps: [], warnings: ['not yet'] });
    });
  });
});
