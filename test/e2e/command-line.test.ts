import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { HttpsClient } from '../../src/testing/control-plane/https-client.js';
import { Child } from '../../src/testing/programs/child.js';
import { eventually, plane, server, useCluster } from './support/index.js';
import { TOPPINGS } from './support/restaurant.js';

describe('the command line', () => {
  useCluster();
  let dir;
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

  it('serves by default, with a self-signed certificate, and on SIGTERM ends its watches and exits with 0', async () => {
    const child = run([]);
    try {
      const { port } = await eventually(() => JSON.parse(/^.*"serving".*$/m.exec(child.stderr)[0]));
      const client = new HttpsClient({
        port,
        ca: await readFile(join(dir, 'apiserver.crt'), 'utf8'),
        admin: plane.admin,
      });
      await eventually(() => client.requestOk('/readyz'));
      expect(await client.requestOk('/version')).to.include({ major: '1', minor: '34' });

      const watch = await client.stream(`${TOPPINGS}?watch=true`);
      child.signal('SIGTERM');
      expect(await watch.next()).to.equal(undefined);
      expect((await child.ended).code).to.equal(0);
    } finally {
      await child.stop();
    }
  });

  const mistakes = {
    '--etcd-servers': [() => ['--etcd-servers=http://localhost:2379'], 'Choose its store with --storage'],
    'an unknown flag': [() => ['serve', '--no-such-flag'], "unknown option '--no-such-flag'"],
    'a port out of range': [() => ['--secure-port', '70000'], 'from 0 to 65535'],
    'a port in use': [() => [`--secure-port=${server.port}`], 'choose another with --secure-port'],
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
