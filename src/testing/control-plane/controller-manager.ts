import type { Authority } from './authority.js';
import type { Daemon } from './daemon.js';
import { HttpsClient } from './https-client.js';
import { MIGRATOR_GATES } from './kube-apiserver.js';
import { LOOPBACK } from './ports.js';
import { flags, type Supervisor } from './supervisor.js';

const CONTROLLERS = ['namespace', 'garbage-collector', 'resourcequota', 'horizontal-pod-autoscaler'];

export async function startControllerManager(
  supervisor: Supervisor,
  { program, kubeconfig, servingCa }: { program: string; kubeconfig: string; servingCa: Authority },
  { migratesStorage = false },
): Promise<Daemon> {
  const name = 'kube-controller-manager';
  const serving = await supervisor.state.writeKeyPair(
    name,
    await servingCa.issue({ commonName: name, hosts: [LOOPBACK] }),
  );
  const port = await supervisor.port();
  const args = flags({
    kubeconfig,
    controllers: [...CONTROLLERS, ...(migratesStorage ? ['storage-version-migrator'] : [])]
      .map((each) => `${each}-controller`)
      .join(','),
    'horizontal-pod-autoscaler-sync-period': '1s',
    ...(migratesStorage && { 'feature-gates': MIGRATOR_GATES }),
    'leader-elect': false,
    'bind-address': LOOPBACK,
    'secure-port': port,
    'tls-cert-file': serving.certFile,
    'tls-private-key-file': serving.keyFile,
    // At the default of 20 a second, listing every resource once takes seconds.
    'kube-api-qps': 1000,
    'kube-api-burst': 1000,
  });
  const probe = { client: new HttpsClient({ port, ca: servingCa.cert, admin: {} }), path: '/healthz' };
  const daemon = supervisor.daemon({ name, command: [program, ...args], env: {}, probe, holdsData: false });
  await daemon.start();
  return daemon;
}
