import { FRONT_PROXY_NAME, keepAuthority, type Authorities } from './authority.js';
import type { Daemon } from './daemon.js';
import type { EtcdAccess } from './etcd.js';
import { eventually } from './eventually.js';
import { HttpsClient, type Credentials } from './https-client.js';
import { LOOPBACK } from './ports.js';
import { flags, type Supervisor } from './supervisor.js';

export const ADMIN_NAME = 'admin';
export const MIGRATOR_GATES = 'StorageVersionMigrator=true,InformerResourceVersion=true';

/** Where aggregated servers learn whose certificates to believe. */
export const TRUST_PATH = '/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication';

// kube-apiserver makes these in the background, and may call itself ready first.
const FIRST_OBJECTS = ['/api/v1/namespaces/default', TRUST_PATH];

export interface KubeApiserver {
  readonly daemon: Daemon;
  readonly client: HttpsClient;
  readonly authorities: Authorities;
  readonly admin: Credentials;
}

export async function startKubeApiserver(
  supervisor: Supervisor,
  program: string,
  etcd: EtcdAccess,
  {
    migratesStorage = false,
    kubeApiserverArgs = [],
  }: { migratesStorage?: boolean; kubeApiserverArgs?: readonly string[] },
): Promise<KubeApiserver> {
  const { state } = supervisor;
  const servingCa = await keepAuthority(state, 'serving-authority');
  const clientCa = await keepAuthority(state, 'client-authority');
  const frontProxyCa = await keepAuthority(state, 'front-proxy-authority');
  const tokenSigner = await keepAuthority(state, 'token-signer');
  const authorities = { serving: servingCa.authority, client: clientCa.authority, frontProxy: frontProxyCa.authority };

  const name = 'kube-apiserver';
  const hosts = [LOOPBACK, 'localhost'];
  const serving = await state.writeKeyPair(name, await authorities.serving.issue({ commonName: name, hosts }));
  const proxy = await state.writeKeyPair('proxy', await authorities.frontProxy.issue({ commonName: FRONT_PROXY_NAME }));
  const admin = await authorities.client.issue({ commonName: ADMIN_NAME, organizations: ['system:masters'] });
  const port = await supervisor.port();
  const client = new HttpsClient({ port, ca: authorities.serving.cert, admin });

  const args = flags({
    'etcd-servers': etcd.url,
    ...(etcd.tls && {
      'etcd-cafile': etcd.tls.caFile,
      'etcd-certfile': etcd.tls.certFile,
      'etcd-keyfile': etcd.tls.keyFile,
    }),
    'bind-address': LOOPBACK,
    'advertise-address': LOOPBACK,
    'secure-port': port,
    'tls-cert-file': serving.certFile,
    'tls-private-key-file': serving.keyFile,
    // An Endpoints object may not hold a loopback address.
    'endpoint-reconciler-type': 'none',
    // Whatever it dials for a Service stays on this machine.
    'service-cluster-ip-range': '127.1.0.0/16',
    // It takes only one of the two.
    ...(kubeApiserverArgs.some((arg) => arg.startsWith('--authorization-config'))
      ? {}
      : { 'authorization-mode': 'RBAC' }),
    'client-ca-file': clientCa.certFile,
    'service-account-issuer': 'https://kubernetes.default.svc',
    'service-account-key-file': tokenSigner.certFile,
    'service-account-signing-key-file': tokenSigner.keyFile,
    'requestheader-client-ca-file': frontProxyCa.certFile,
    'requestheader-allowed-names': FRONT_PROXY_NAME,
    'requestheader-username-headers': 'X-Remote-User',
    'requestheader-group-headers': 'X-Remote-Group',
    'requestheader-extra-headers-prefix': 'X-Remote-Extra-',
    'proxy-client-cert-file': proxy.certFile,
    'proxy-client-key-file': proxy.keyFile,
    // Without it, an open watch holds up a graceful stop for a minute.
    'shutdown-send-retry-after': true,
    // Mutating policies are on by default only from 1.36.
    'feature-gates': ['MutatingAdmissionPolicy=true', ...(migratesStorage ? [MIGRATOR_GATES] : [])].join(),
    'runtime-config': [
      'admissionregistration.k8s.io/v1beta1=true',
      ...(migratesStorage ? ['storagemigration.k8s.io/v1alpha1=true'] : []),
    ].join(),
  });
  const probe = { client, path: '/readyz' };
  const daemon = supervisor.daemon({
    name,
    command: [program, ...args, ...kubeApiserverArgs],
    env: {},
    probe,
    holdsData: false,
  });
  await daemon.start();
  for (const path of FIRST_OBJECTS) await eventually(() => client.requestOk(path));
  return { daemon, client, authorities, admin };
}
