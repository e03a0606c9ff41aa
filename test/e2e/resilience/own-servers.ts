import { mkdtemp, rm } from 'node:fs/promises';
import { connect } from 'node:http2';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inCheckout } from '../../../hack/checkout.js';
import { kubeconfigFor } from '../../../src/apiserver/cluster/kubeconfig-text.js';
import { HttpsClient } from '../../../src/testing/control-plane/https-client.js';
import { LOOPBACK } from '../../../src/testing/control-plane/ports.js';
import { createServerIdentity } from '../../../src/testing/control-plane/server-identity.js';
import { flags, Supervisor } from '../../../src/testing/control-plane/supervisor.js';
import { plane, useControlPlane } from '../support/index.js';

export const SERVICE = { namespace: 'resilience', name: 'api' };

const TSX = inCheckout('node_modules/tsx/dist/loader.mjs');
const COMMAND = [process.execPath, '--import', TSX, inCheckout('test/e2e/resilience/main.ts'), 'serve'];

export const servingPair = (commonName) =>
  plane.authorities.serving.issue({ commonName, hosts: [`${SERVICE.name}.${SERVICE.namespace}.svc`, LOOPBACK] });

/** Call it in a `describe`. Gives a function that starts a server, which lasts until the suite ends. */
export function useOwnServers() {
  let supervisor, account;
  const crashes = [];
  useControlPlane();
  before('make an account for the servers', async () => {
    const dir = await mkdtemp(join(tmpdir(), 'resilience-'));
    supervisor = new Supervisor(dir, (error) => crashes.push(error));
    supervisor.teardown.add(() => rm(dir, { recursive: true, force: true }));
    account = await createServerIdentity(plane.client, plane.users, SERVICE.namespace);
  });
  afterEach('no server has crashed', () => {
    if (crashes.length > 0) throw crashes.shift();
  });
  after(() => supervisor?.teardown.run());

  return async function start(name, { clusterUrl = plane.client.url, args = [] } = {}) {
    const ca = plane.authorities.serving.cert;
    const writeCertificate = async (commonName) => supervisor.state.writeKeyPair(name, await servingPair(commonName));
    const { certFile, keyFile } = await writeCertificate(name);
    const port = await supervisor.port();
    const usual = flags({
      'bind-address': LOOPBACK,
      'secure-port': port,
      'tls-cert-file': certFile,
      'tls-private-key-file': keyFile,
      storage: 'memory:',
      kubeconfig: await supervisor.state.write(`${name}.kubeconfig`, kubeconfigFor({ url: clusterUrl, ca }, account)),
    });
    const client = new HttpsClient({ port, ca, admin: plane.admin });
    const probe = { client, path: '/readyz' };
    const daemon = supervisor.daemon({
      name,
      command: [...COMMAND, ...usual, ...args],
      env: process.env,
      probe,
      holdsData: false,
    });
    await daemon.start();
    return { port, client, daemon, writeCertificate };
  };
}

/** One HTTP/2 connection. `send` gives the status code, or the error's. */
export function http2Caller(url, { cert, key } = {}) {
  const session = connect(url, { ca: plane.authorities.serving.cert, cert, key }).on('error', () => undefined);
  const send = (headers, body = undefined) =>
    new Promise((resolve) => {
      let status;
      const stream = session.request(headers).on('response', (head) => (status = head[':status']));
      stream.on('error', ({ code }) => resolve(code)).on('close', () => resolve(status));
      stream.resume().end(body && JSON.stringify(body));
    });
  return { send, close: () => session.destroy() };
}

/** How often each value occurs. */
export function tally(values) {
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}
