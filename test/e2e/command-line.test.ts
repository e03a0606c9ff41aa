import { once } from 'node:events';
import { connect } from 'node:tls';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { HttpsClient } from '../../src/testing/control-plane/https-client.js';
import { Child } from '../../src/testing/programs/child.js';
import { eventually, freshNamespace, plane, server, useCluster } from './support/index.js';
import { GROUP, kubectl, pizza, pizzasIn, topping, TOPPINGS } from './support/restaurant.js';

describe('the command line', () => {
  useCluster();
  let dir;
  const children = [];
  afterEach(() => Promise.all(children.splice(0).map((child) => child.stop('SIGKILL'))));
  beforeEach(async () => (dir = await mkdtemp(join(tmpdir(), 'command-line-'))));
  afterEach(() => rm(dir, { recursive: true }));

  /** The built program, run as a `bin` is. Its usual settings come from the environment. */
  const run = (args, env = {}) =>
    new Child([inCheckout('dist/main.js'), ...args], {
      env: {
        PATH: process.env.PATH,
        PIZZA_APISERVER_KUBECONFIG: server.account.kubeconfig,
        PIZZA_APISERVER_BIND_ADDRESS: '127.0.0.1',
        PIZZA_APISERVER_SECURE_PORT: '0',
        PIZZA_APISERVER_CERT_DIR: dir,
        PIZZA_APISERVER_STORAGE: 'memory:',
        ...env,
      },
    });

  async function serve(args, env) {
    const child = run(args, env);
    children.push(child);
    const { port } = await eventually(() => JSON.parse(/^.*"serving".*$/m.exec(child.stderr)[0]));
    const ca = await readFile(join(dir, 'apiserver.crt'), 'utf8');
    const client = new HttpsClient({ port, ca, admin: plane.admin });
    const readiness = async () => (await client.request('/readyz?verbose', { as: {} })).text;
    const ready = () => eventually(async () => expect(await readiness()).to.include('readyz check passed'));
    return { child, client, port, ca, readiness, ready };
  }

  it('serves by default, with a self-signed certificate, and on SIGTERM ends its watches and exits with 0', async () => {
    const { child, client, ready } = await serve([]);
    await ready();
    expect(await client.requestOk('/version')).to.include({ major: '1', minor: '34' });
    expect((await client.requestOk('/')).paths)
      .to.include.members(['/apis', `/apis/${GROUP}/v1beta1`, '/metrics', '/readyz'])
      .and.not.include('/logs');

    const watch = await client.stream(`${TOPPINGS}?watch=true`);
    child.signal('SIGTERM');
    expect(await watch.next()).to.equal(undefined);
    expect((await child.ended).code).to.equal(0);
  });

  it('turns unready on SIGTERM, and goes on serving for --shutdown-delay-duration', async () => {
    const { child, client, readiness, ready } = await serve(['--shutdown-delay-duration=1h']);
    await ready();
    child.signal('SIGTERM');
    await eventually(async () => expect(await readiness()).to.include('[-]shutdown failed'));
    await client.requestOk('/livez');
    await client.requestOk(TOPPINGS, { body: topping('basil', 1) });
  });

  it('is not ready without the RBAC that admission needs, names the cure once, and recovers', async () => {
    const namespace = await freshNamespace();
    const account = await plane.users.serviceAccount(namespace, 'half');
    const { child, client, readiness, ready } = await serve([
      `--kubeconfig=${account.kubeconfig}`,
      `--authentication-kubeconfig=${server.account.kubeconfig}`,
      '--disable-admission-plugins=NamespaceLifecycle,MutatingAdmissionWebhook,ValidatingAdmissionWebhook',
      '--disable-admission-plugins=MutatingAdmissionPolicy,ValidatingAdmissionPolicy,PizzaToppings',
    ]);
    const cures = () => child.stderr.match(/(?<="cure":"kubectl )[^"]*resourcequotas(?=, and bind)/g);
    await eventually(async () => expect(await readiness()).to.include('[+]client-ca ok\n[-]informer-sync failed'));
    expect((await client.request(TOPPINGS, { body: topping('basil', 1) })).status).to.equal(503);

    // It may not read the cluster's FlowSchemas either, and is ready without them.
    await kubectl((await eventually(() => cures()[0])).replace('NAME', namespace).split(' '));
    await kubectl(['create', 'clusterrolebinding', namespace, `--clusterrole=${namespace}`, `--user=${account.name}`]);
    await ready();
    expect(cures()).to.have.length(1);
    // With those plugins off, neither the namespace nor the topping need exist.
    await client.requestOk(pizzasIn('nowhere'), { body: pizza('p', { pineapple: 1 }) });
  });

  it('encrypts under --encryption-provider-config, stops at --storage-quota, and will not start without its key', async () => {
    const [config, storage] = [join(dir, 'encryption.yaml'), `--storage=level:${dir}/data`];
    const providers = [{ aesgcm: { keys: [{ name: 'first', secret: Buffer.alloc(32).toString('base64') }] } }];
    const resources = [{ resources: [`*.${GROUP}`], providers }];
    await writeFile(
      config,
      JSON.stringify({ apiVersion: 'apiserver.config.k8s.io/v1', kind: 'EncryptionConfiguration', resources }),
    );
    const { child, client, ready } = await serve([
      storage,
      `--encryption-provider-config=${config}`,
      '--storage-quota=1.5Ki',
    ]);
    await ready();
    await client.requestOk(TOPPINGS, { body: topping('basil', 1) });
    expect((await client.request(TOPPINGS, { body: topping('thyme', 1) })).status).to.equal(507);
    await child.stop();

    const { code, stderr } = await run([storage]).ended;
    expect(code).to.equal(1);
    expect(stderr).to.include(
      'toppings/basil is encrypted: --encryption-provider-config must list the aesgcm key "first"',
    );
  });

  it('serves objects from the recorded store only, and says what to do on another', async function () {
    this.timeout(90_000);
    const namespace = await freshNamespace();
    await plane.client.requestOk(`/api/v1/namespaces/${namespace}/configmaps`, {
      body: { metadata: { name: 'store' } },
    });
    const guarded = [`--store-record=${namespace}/store`, `--kubeconfig=${plane.admin.kubeconfig}`];
    const first = await serve(guarded);
    await eventually(() => first.client.requestOk(TOPPINGS), { timeoutMs: 60_000 });

    const { client, readiness } = await serve(guarded);
    await eventually(async () => {
      const { status, body } = await client.request(`${TOPPINGS}/basil`);
      expect(status).to.equal(503);
      expect(body.message).to.include('store take-over');
    });
    expect(await readiness()).to.include('[-]store-identity failed');
    await client.requestOk(`/apis/${GROUP}/v1alpha1`);
  });

  it('refuses TLS 1.2 under --tls-min-version=VersionTLS13', async () => {
    const { port, ca, ready } = await serve(['--tls-min-version=VersionTLS13']);
    await ready();
    const [error] = await once(connect({ host: '127.0.0.1', port, ca, maxVersion: 'TLSv1.2' }), 'error');
    expect(error.code).to.equal('ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION');
  });

  const mistakes = {
    '--etcd-servers': [() => ['--etcd-servers=http://localhost:2379'], 'Choose its store with --storage'],
    'an unknown flag': [() => ['serve', '--no-such-flag'], "unknown option '--no-such-flag'"],
    'a port out of range': [() => ['--secure-port', '70000'], 'from 0 to 65535'],
    'a port in use': [() => [`--secure-port=${server.port}`], 'choose another with --secure-port'],
    'a duration with no unit': [() => ['--request-timeout=30'], 'such as 1m30s'],
    'an unknown admission plugin': [
      () => ['--enable-admission-plugins=Nope'],
      'choose from NamespaceLifecycle, PizzaToppings',
    ],
    'an origin that is not pinned': [() => ['--cors-allowed-origins=example.com'], 'must pin both ends'],
    'an unknown store': [() => ['--storage=mysql://db'], 'level:DIR'],
    'a missing kubeconfig': [() => ['--kubeconfig', join(dir, 'absent')], 'absent'],
    'a certificate without its key': [() => ['--tls-cert-file', join(dir, 'tls.crt')], '--tls-private-key-file'],
  };
  for (const [name, [args, cure]] of Object.entries(mistakes)) {
    it(`refuses ${name} in one line`, async () => {
      const { code, stderr } = await run(args()).ended;
      expect(code).to.equal(1);
      const withoutLog = stderr.replace(/^\{.*\n/gm, '');
      expect(withoutLog)
        .to.match(/^error: .*\n$/)
        .and.include(cure);
    });
  }
});
