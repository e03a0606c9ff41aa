import { ClusterClient } from '../../client/cluster-client.js';
import { inClusterConfig } from '../../client/cluster-config.js';
import { readKubeconfig } from '../../client/kubeconfig/settings.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import { serviceUnavailable } from '../../machinery/errors/status.js';

export type { ClusterClient };

/** A client for the kubeconfig's current context or, with no path, for the pod's own cluster. Nothing is sent yet. */
export async function connectToCluster(kubeconfigPath: string | undefined): Promise<ClusterClient> {
  const config = kubeconfigPath === undefined ? inClusterConfig(process.env) : await readKubeconfig(kubeconfigPath);
  try {
    return await ClusterClient.open(config);
  } catch (error) {
    const source = kubeconfigPath === undefined ? "the pod's service account" : `the kubeconfig ${kubeconfigPath}`;
    const why = messageOf(error).trim().replace(/\s+/g, ' ');
    throw new Error(`cannot read the credentials of ${source}: ${why}`, { cause: error });
  }
}

/** A client that sends nothing. Each of its calls fails with a 503 that says why. */
export async function absentCluster(why: string): Promise<ClusterClient> {
  const server = new URL('https://cluster.invalid');
  const client = await ClusterClient.open({ server, readCredentials: () => Promise.resolve({}) });
  client.close(serviceUnavailable(`this server has no cluster to ask: ${why}`));
  return client;
}
