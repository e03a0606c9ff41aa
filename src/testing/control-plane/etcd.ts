import { keepAuthority } from './authority.js';
import { HttpsClient } from './https-client.js';
import { LOOPBACK } from './ports.js';
import { flags, type Supervisor } from './supervisor.js';

/** What a client needs to reach etcd. */
export interface EtcdAccess {
  readonly url: string;
  readonly tls?: { readonly caFile: string; readonly certFile: string; readonly keyFile: string };
}

/** Enough of a client for a probe. */
const plainClient = (url: string): Pick<HttpsClient, 'url' | 'requestOk'> => ({
  url,
  async requestOk(path, { signal } = {}) {
    const response = await fetch(url + path, { signal });
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return response.json();
  },
});

/** By default both ports ask for a certificate: loopback is open to every user of the machine. */
export async function startEtcd(
  supervisor: Supervisor,
  program: string,
  { etcdWithoutTls = false }: { etcdWithoutTls?: boolean },
): Promise<EtcdAccess> {
  const { state } = supervisor;
  const { authority, certFile: caFile } = await keepAuthority(state, 'etcd-authority');
  const serving = await state.writeKeyPair('etcd', await authority.issue({ commonName: 'etcd', hosts: [LOOPBACK] }));
  const admin = await authority.issue({ commonName: 'etcd-client' });
  const port = await supervisor.port();
  const client = etcdWithoutTls
    ? plainClient(`http://${LOOPBACK}:${port}`)
    : new HttpsClient({ port, ca: authority.cert, admin });
  const peerUrl = `https://${LOOPBACK}:${await supervisor.port()}`;

  const args = flags({
    'data-dir': state.path('etcd'),
    'listen-client-urls': client.url,
    'advertise-client-urls': client.url,
    ...(!etcdWithoutTls && {
      'cert-file': serving.certFile,
      'key-file': serving.keyFile,
      'trusted-ca-file': caFile,
      'client-cert-auth': true,
    }),
    'enable-grpc-gateway': false,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
    'peer-cert-file': serving.certFile,
    'peer-key-file': serving.keyFile,
    'peer-trusted-ca-file': caFile,
    'peer-client-cert-auth': true,
  });
  // No environment: etcd refuses to start if an ETCD_ variable and a flag set the same thing.
  const probe = { client, path: '/health' };
  await supervisor.daemon({ name: 'etcd', command: [program, ...args], env: {}, probe, holdsData: true }).start();
  if (etcdWithoutTls) return { url: client.url };
  return { url: client.url, tls: { caFile, ...(await state.writeKeyPair('etcd-client', admin)) } };
}
