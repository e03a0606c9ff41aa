import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { dump } from 'js-yaml';
import { inCheckout } from '../../../hack/checkout.js';
import { base64 } from '../../../src/apiserver/cluster/kubeconfig-text.js';
import { Child, runOrThrow } from '../../../src/testing/programs/child.js';
import { deny, startWebhookServer } from '../../support/webhook-server.js';
import { Authority, eventually, programs, usePrograms } from '../support/index.js';
import { GROUP, order, ordersIn, pizza, pizzasIn, topping, TOPPINGS } from '../support/restaurant.js';
import { useScratchDirs } from '../support/scratch.js';
import { useMountNamespaces } from './installed/container.js';
import { API_SERVICES, Installation } from './installed/installation.js';
import { cluster, useOwnCluster } from './installed/own-cluster.js';
import { NAMESPACE } from './installed/removal.js';
import { applyAndGetExamples, complaintsOf } from './installed/smoke.js';

const DEFAULT = 'artifacts/deployment';
const ORDERS = ordersIn('default');
const LEASE = `/apis/coordination.k8s.io/v1/namespaces/${NAMESPACE}/leases/pizza-apiserver-controller`;
const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
/** The bake time is the manifests' 10 s. */
const BAKING = { timeoutMs: 60_000 };

const create = (path, name, fields = {}) => cluster.client.requestOk(path, { body: { metadata: { name }, ...fields } });
const tryPizza = (namespace, name, query = '') =>
  cluster.client.request(pizzasIn(namespace) + query, { body: pizza(name, { salami: 3 }) });
const untilRefused = (namespace, message) =>
  eventually(async () => expect((await tryPizza(namespace, 'more', '?dryRun=All')).body.message).to.equal(message));

const untilOrderIs = (type, name) =>
  eventually(async () => {
    const { conditions = [] } = (await cluster.client.requestOk(`${ORDERS}/${name}`)).status;
    expect(conditions.find((each) => each.type === type)).to.include({ status: 'True' });
  }, BAKING);
const registered = () =>
  cluster.plane.kubectlOk(['get', 'apiservice', '-o=name', '-l', `app.kubernetes.io/name=${NAMESPACE}`]);
const leader = async () => (await cluster.client.requestOk(LEASE)).spec.holderIdentity;

const PIZZA_RULES = [{ apiGroups: [GROUP], apiVersions: ['v1beta1'], operations: ['CREATE'], resources: ['pizzas'] }];
const only = (namespace) => ({ matchLabels: { 'kubernetes.io/metadata.name': namespace } });

describe('the default install, with no permission but its own', function () {
  this.timeout(300_000);
  useMountNamespaces();
  const paths = usePrograms(programs.kubeControllerManager, programs.helm);
  const scratch = useScratchDirs();
  useOwnCluster();
  let installation, webhooks, controllerManager, registeredBeforePod;

  before('apply it, and run its pods', async () => {
    installation = await Installation.apply(cluster, DEFAULT);
    registeredBeforePod = await registered();
    await installation.startPod();
    // kube-controller-manager looks for new kinds every 30 s, so it starts once they are served.
    [controllerManager] = await Promise.all([cluster.plane.startControllerManager(), installation.startController()]);
    for (const name of ['watched', 'hooked', 'policed', 'limited', 'closing']) await create('/api/v1/namespaces', name);
  });
  afterEach('no pod has a complaint', () => {
    expect([...installation.pods, installation.controller].filter(Boolean).flatMap(complaintsOf)).to.deep.equal([]);
  });
  after(async () => {
    await webhooks?.close();
    await controllerManager?.kill();
    await installation?.remove();
  });

  it('has no APIService before a server is ready', () => expect(registeredBeforePod).to.equal(''));

  it("publishes its Secret's CA in every APIService, and none skips verification", async () => {
    const { data } = await cluster.client.requestOk(`/api/v1/namespaces/${NAMESPACE}/secrets/serving-certificate`);
    const { items } = JSON.parse(await cluster.kubectl(['get', 'apiservice', ...API_SERVICES, '-o=json']));
    expect(atob(data['ca.crt'])).to.include('BEGIN CERTIFICATE');
    expect(items.map(({ spec }) => [spec.caBundle, spec.insecureSkipTLSVerify])).to.deep.equal([
      [data['ca.crt'], undefined],
      [data['ca.crt'], undefined],
    ]);
  });

  it('has APIServices that no later outage makes it withdraw', () =>
    eventually(async () =>
      expect(await cluster.kubectl(['get', 'apiservice', ...API_SERVICES, '-o=yaml'])).not.to.include(
        'unproven: "true"',
      ),
    ));

  it('serves the examples', () => applyAndGetExamples(cluster));

  it("shows the menu to a namespace's editor, and prefers the newer version", async () => {
    const { kubeconfig } = await cluster.plane.users.withCertificate('cook');
    await cluster.kubectl(['create', 'rolebinding', 'cook', '--user=cook', '--clusterrole=pizza-apiserver:view']);
    const shown = await eventually(() => cluster.plane.kubectlOk(['get', 'restaurant', '-o=name'], { kubeconfig }));
    expect(shown).to.include(`topping.${GROUP}/salami`).and.include(`pizza.${GROUP}/margherita`);
    expect((await cluster.client.requestOk(`/apis/${GROUP}`)).preferredVersion.version).to.equal('v1beta1');
  });

  // They bake while the next tests run.
  it('has the controller start the example order, and one that is then cancelled', async () => {
    await cluster.kubectl(['apply', '-f', inCheckout('artifacts/example/orders')]);
    await cluster.client.requestOk(ORDERS, { body: order('cancelled', 'margherita', 1) });
    for (const name of ['table-one', 'cancelled']) await untilOrderIs('Started', name);
    // Too long for the server to be the one that ends it.
    await cluster.client.requestOk(`${ORDERS}/cancelled?gracePeriodSeconds=3600`, { method: 'DELETE' });
  });

  it('has the controller re-price a pizza', async () => {
    const cost = async () => (await cluster.client.requestOk(`${pizzasIn('default')}/tartufo`)).status.cost;
    const before = await cost();
    const headers = { 'content-type': 'application/merge-patch+json' };
    await cluster.client.requestOk(`${TOPPINGS}/truffle`, { method: 'PATCH', headers, body: { spec: { cost: 5 } } });
    await eventually(async () => expect(await cost()).to.equal(before + 2));
  });

  it('lets kubectl watch a pizza that is changed and deleted', async () => {
    const kubectl = (args, input = undefined) => cluster.kubectl(['-n', 'watched', ...args], { input });
    await kubectl(['apply', '-f-'], JSON.stringify(pizza('lunch', { salami: 1 })));
    const columns = '-o=jsonpath={.type} {.object.spec.toppings[0].quantity}{"\\n"}';
    const watch = cluster.plane.spawnKubectl([
      '-n',
      'watched',
      'get',
      'pizzas',
      '-w',
      '--output-watch-events',
      columns,
    ]);
    await eventually(() => expect(watch.stdout, watch.stderr).to.equal('ADDED 1\n'));
    await kubectl(['apply', '-f-'], JSON.stringify(pizza('lunch', { salami: 2 })));
    await kubectl(['delete', 'pizza', 'lunch']);
    await eventually(() => expect(watch.stdout).to.equal('ADDED 1\nMODIFIED 2\nDELETED 2\n'));
    await watch.stop();
  });

  it('lets one chart hold a pizza and its topping, as the manual says', async () => {
    const chart = scratch();
    const helm = (...args) =>
      runOrThrow([paths.helm, ...args, '-n', 'watched'], {
        env: { ...process.env, KUBECONFIG: cluster.plane.admin.kubeconfig, KUBECACHEDIR: chart },
      });
    const caper = {
      ...topping('caper', 1),
      metadata: { name: 'caper', annotations: { 'helm.sh/hook': 'pre-install,pre-upgrade' } },
    };
    mkdirSync(join(chart, 'menu/templates'), { recursive: true });
    writeFileSync(join(chart, 'menu/Chart.yaml'), dump({ apiVersion: 'v2', name: 'menu', version: '1.0.0' }));
    for (const object of [caper, pizza('sour', { caper: 1 })])
      writeFileSync(join(chart, `menu/templates/${object.kind}.yaml`), dump(object));
    await helm('install', 'menu', join(chart, 'menu'));
    expect((await cluster.client.requestOk(`${pizzasIn('watched')}/sour`)).status.cost).to.equal(1);
    await helm('uninstall', 'menu');
  });

  it('calls a webhook behind a Service', async () => {
    const authority = await Authority.create('webhook authority');
    webhooks = await startWebhookServer(await authority.issue({ commonName: 'taster', hosts: ['taster.hooked.svc'] }));
    webhooks.answers.set('taste', () => deny({ message: 'too salty' }));
    const spec = { type: 'ExternalName', externalName: 'localhost' };
    await create('/api/v1/namespaces/hooked/services', 'taster', { spec });
    const service = { namespace: 'hooked', name: 'taster', port: webhooks.port, path: '/taste' };
    const webhook = {
      name: 'taster.example.com',
      clientConfig: { service, caBundle: base64(authority.cert) },
      rules: PIZZA_RULES,
      namespaceSelector: only('hooked'),
      sideEffects: 'None',
      admissionReviewVersions: ['v1'],
    };
    await create(`${ADMISSION}/validatingwebhookconfigurations`, 'taster', { webhooks: [webhook] });
    await untilRefused('hooked', 'admission webhook "taster.example.com" denied the request: too salty');
  });

  it('enforces a policy', async () => {
    const matchConstraints = { resourceRules: PIZZA_RULES, namespaceSelector: only('policed') };
    const validations = [{ expression: 'object.spec.toppings.all(t, t.quantity <= 2)', message: 'too much' }];
    await create(`${ADMISSION}/validatingadmissionpolicies`, 'diet', { spec: { matchConstraints, validations } });
    const spec = { policyName: 'diet', validationActions: ['Deny'] };
    await create(`${ADMISSION}/validatingadmissionpolicybindings`, 'diet', { spec });
    await untilRefused(
      'policed',
      `pizzas.${GROUP} "more" is forbidden: ValidatingAdmissionPolicy 'diet' with binding 'diet' denied request: too much`,
    );
  });

  it('enforces a quota', async () => {
    const counted = `count/pizzas.${GROUP}`;
    await create('/api/v1/namespaces/limited/resourcequotas', 'oven', { spec: { hard: { [counted]: '1' } } });
    expect((await tryPizza('limited', 'first')).status).to.equal(201);
    await untilRefused(
      'limited',
      `pizzas.${GROUP} "more" is forbidden: exceeded quota: oven, requested: ${counted}=1, used: ${counted}=1, limited: ${counted}=1`,
    );
  });

  it('refuses a namespace that is missing or terminating', async () => {
    expect((await tryPizza('nowhere', 'lost')).body).to.include({
      code: 404,
      message: 'namespaces "nowhere" not found',
    });
    expect((await tryPizza('closing', 'last')).status).to.equal(201);
    await cluster.client.requestOk('/api/v1/namespaces/closing', { method: 'DELETE' });
    await untilRefused(
      'closing',
      `pizzas.${GROUP} "more" is forbidden: unable to create new content in namespace closing because it is being terminated`,
    );
  });

  it('passes every check of doctor', async () => {
    const command = [process.execPath, inCheckout('dist/main.js'), 'doctor'];
    const { code, stdout, stderr } = await new Child([...command, '--kubeconfig', cluster.plane.admin.kubeconfig])
      .ended;
    expect(code, stdout + stderr).to.equal(0);
    expect(stdout, "the controller's pod is not the server's").to.contain('1 pod of daemonset/pizza-apiserver ready');
    expect([...new Set(stdout.match(/(?<=^ok +)[\w-]+/gm))]).to.deep.equal([
      'rbac',
      'store',
      'pods',
      'certificate',
      'tls-verify',
      'apiservices',
      'list',
      'namespaces',
      'policies',
    ]);
    expect(stdout).to.match(/^WARNING backups: the first backup is not due yet/m);
  });

  it('lets a deleted namespace go, and its pizzas with it', async () => {
    await cluster.kubectl(['delete', 'namespace', 'closing', '--ignore-not-found']);
    expect((await cluster.client.requestOk(pizzasIn('closing'))).items).to.deep.equal([]);
  });

  it('has the controller finish the one order, with Events, and remove the other', async () => {
    await untilOrderIs('Ready', 'table-one');
    await eventually(async () => {
      const path = '/api/v1/namespaces/default/events?fieldSelector=involvedObject.name%3Dtable-one';
      expect((await cluster.client.requestOk(path)).items.map(({ reason }) => reason)).to.have.members([
        'Started',
        'Ready',
      ]);
      expect((await cluster.client.request(`${ORDERS}/cancelled`)).status).to.equal(404);
    }, BAKING);
  });

  it('has the controller give up its Lease when its pod stops', async () => {
    expect(await leader()).to.match(/\S/);
    expect(await installation.controller.stop()).to.equal(0);
    expect(await leader()).to.be.oneOf(['', undefined]);
  });

  it('leaves no namespace Terminating when uninstalled, and has the same pizzas when installed again', async () => {
    const everyPizza = async () => (await cluster.client.requestOk(`/apis/${GROUP}/v1beta1/pizzas`)).items;
    const before = await everyPizza();
    expect(before).to.have.length(6);

    // The server has gone before its roles do, so it cannot clean up after itself.
    expect(await installation.stopPod(installation.pods[0])).to.equal(0);
    await installation.close();
    await cluster.kubectl(['delete', 'clusterrole', 'pizza-apiserver:server']);
    await cluster.kubectl(['-n', NAMESPACE, 'delete', 'service', 'api']);
    await eventually(async () => expect(await registered()).to.equal(''));
    // With an APIService left behind, this would wait for ever.
    await cluster.kubectl(['delete', 'namespace', 'policed']);
    expect((await cluster.client.request(`/apis/${GROUP}`)).status).to.equal(404);

    installation = await Installation.apply(cluster, DEFAULT);
    await installation.startPod();
    expect(await everyPizza()).to.deep.equal(before);
  });
});
