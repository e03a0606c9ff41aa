import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../machinery/errors/message-of.js';
import type { ClusterConfig } from './cluster-config.js';
import { readToken } from './credentials.js';
import { choose } from './kubeconfig/choose.js';
import { readKubeconfigFile } from './kubeconfig/files.js';
import { toClusterConfig } from './kubeconfig/to-config.js';

const SERVICE_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The cluster that this pod runs in, as its service account. */
export function inClusterConfig(env: NodeJS.ProcessEnv, directory = SERVICE_ACCOUNT_DIRECTORY): ClusterConfig {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) {
    throw new Error(
      'not in a pod (KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set): pass --kubeconfig',
    );
  }
  return {
    server: new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`),
    readCredentials: async () => ({
      ca: await readFile(join(directory, 'ca.crt'), 'utf8'),
      token: await readToken(join(directory, 'token')),
    }),
  };
}

/** The namespace that this pod runs in. */
export const podNamespace = async (): Promise<string> =>
  (await readFile(join(SERVICE_ACCOUNT_DIRECTORY, 'namespace'), 'utf8')).trim();

/** The current context of a kubeconfig file. */
export async function readKubeconfig(path: string): Promise<ClusterConfig> {
  try {
    const file = await readKubeconfigFile(path);
    if (!file.currentContext) throw new Error('it has no current-context');
    return toClusterConfig(choose(file), { attended: false });
  } catch (error) {
    throw new Error(`cannot use the kubeconfig ${path}: ${messageOf(error)}`, { cause: error });
  }
}
