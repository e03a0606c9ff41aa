import type { VersionedObject } from '../../apiserver/index.js';
import { ClusterClient, readKubectlSettings, type KubectlFlags, type ResourceClient } from '../../client/index.js';
import { clientset } from '../apis/generated/client.js';
import type { Order } from '../apis/v1beta1/types.js';
import { repeated, text, toggle } from './flags.js';
import { explainConnectionError } from './messages.js';

export const CONNECTION_FLAGS = {
  kubeconfig: text('FILE', 'The only kubeconfig to read, in place of $KUBECONFIG or ~/.kube/config'),
  context: text('NAME', 'The kubeconfig context to use'),
  cluster: text('NAME', 'The kubeconfig cluster to use'),
  user: text('NAME', 'The kubeconfig user to use'),
  namespace: { ...text('NAME', "The namespace, in place of the context's"), short: 'n' },
  server: { ...text('URL', 'The address of the Kubernetes API server'), short: 's' },
  token: text('TOKEN', 'A bearer token'),
  as: text('USER', 'A user to impersonate'),
  'as-group': repeated('GROUP', 'A group to impersonate. It may be repeated'),
  'as-uid': text('UID', 'A UID to impersonate'),
  'certificate-authority': text('FILE', "The authority that signed the server's certificate"),
  'client-certificate': text('FILE', 'A client certificate'),
  'client-key': text('FILE', "The client certificate's key"),
  'insecure-skip-tls-verify': toggle("Do not check the server's certificate"),
  'tls-server-name': text('NAME', "The name to expect in the server's certificate"),
  'request-timeout': text('DURATION', 'When to give up, such as 30s or 2m. 0 means never'),
};

export interface Connection {
  readonly orders: ResourceClient<Order & VersionedObject>;
  readonly timeoutMs: number | undefined;
}

export async function withConnection(
  flags: KubectlFlags,
  work: (connection: Connection) => Promise<void>,
): Promise<void> {
  const { config, namespace, timeoutMs } = await readKubectlSettings(flags);
  const onWarning = (warning: string) => void process.stderr.write(`Warning: ${warning}\n`);
  const cluster = await ClusterClient.open({ ...config, userAgent: 'kubectl-pizza', onWarning });
  try {
    await work({ orders: clientset(cluster).v1beta1.orders.in(namespace), timeoutMs });
  } catch (error) {
    throw explainConnectionError(error, config.server);
  } finally {
    cluster.close();
  }
}
