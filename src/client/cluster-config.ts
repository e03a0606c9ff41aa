import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { proxyFromEnvironment } from './connection/proxy.js';
import { readToken, type Credentials } from './credentials.js';

/** Where a cluster is, and how to get in. */
export interface ClusterConfig {
  readonly server: URL;
  /** The name to expect in the server's certificate, if not the URL's. */
  readonly serverName?: string;
  readonly skipTlsVerify?: boolean;
  /** An http://, https:// or socks5:// proxy to connect through. */
  readonly proxy?: URL;
  readonly readCredentials: () => Promise<Credentials>;
  /** How long `readCredentials` may take. 30 s by default. */
  readonly credentialsTimeoutMs?: number;
  /** Hears each warning that comes with an answer. */
  readonly onWarning?: (warning: string) => void;
  /** Its part before any slash is the field manager of a write that names none. */
  readonly userAgent?: string;
  /** Whom to act as. */
  readonly impersonate?: { readonly user: string; readonly uid?: string; readonly groups?: readonly string[] };
}

const SERVICE_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The cluster that this pod runs in, as its service account. The token is read again as the kubelet rotates it. */
export function inClusterConfig(env: NodeJS.ProcessEnv, directory = SERVICE_ACCOUNT_DIRECTORY): ClusterConfig {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) {
    throw new Error(
      'not in a pod (KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are not set): pass --kubeconfig',
    );
  }
  const server = new URL(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  return {
    server,
    proxy: proxyFromEnvironment(env, server),
    readCredentials: async () => ({
      ca: await readFile(join(directory, 'ca.crt'), 'utf8'),
      token: await readToken(join(directory, 'token')),
    }),
  };
}

/** The namespace that this pod runs in. */
export const podNamespace = async (): Promise<string> =>
  (await readFile(join(SERVICE_ACCOUNT_DIRECTORY, 'namespace'), 'utf8')).trim();
