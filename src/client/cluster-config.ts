import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { dirname, join, resolve } from 'node:path';
// The package's KubeConfig class imports every generated API, at about 80 MB and most of a second.
import { newClusters, newContexts, newUsers, type User } from '@kubernetes/client-node/dist/config_types.js';
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import { messageOf } from '../apiserver/machinery/errors/message-of.js';
import { valueAt } from '../apiserver/machinery/json.js';
import type { Credentials } from './credentials.js';
import { listAt, stringAt } from './fields.js';

/** Where a cluster is, and how to get in. */
export interface ClusterConfig {
  readonly server: URL;
  /** The name to expect in the server's certificate, if not the URL's. */
  readonly serverName?: string;
  readonly skipTlsVerify?: boolean;
  readonly readCredentials: () => Promise<Credentials>;
  /** Its part before any slash is the field manager of a write that names none. */
  readonly userAgent?: string;
  /** Whom to act as. */
  readonly impersonate?: { readonly user: string; readonly uid?: string; readonly groups?: readonly string[] };
}

const SERVICE_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';
/** Ignoring one of these would connect as someone other than the file says. */
const UNSUPPORTED_USER_FIELDS = ['auth-provider', 'username', 'as', 'as-uid', 'as-groups', 'as-user-extra'];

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
    const { parse } = await import('yaml');
    return currentContext(parse(await readFile(path, 'utf8'), { prettyErrors: false }), dirname(path));
  } catch (error) {
    throw new Error(`cannot use the kubeconfig ${path}: ${messageOf(error)}`, { cause: error });
  }
}

function currentContext(file: unknown, directory: string): ClusterConfig {
  const contextName = stringAt(file, 'current-context');
  if (!contextName) throw new Error('it has no current-context');
  const context = named(newContexts(listAt(file, 'contexts')), 'context', contextName);
  const cluster = named(newClusters(listAt(file, 'clusters')), 'cluster', context.cluster);
  const users = listAt(file, 'users');
  const user: User = context.user ? named(newUsers(users), 'user', context.user) : { name: '' };
  const userEntry = users.find((entry) => stringAt(entry, 'name') === user.name);

  if (!cluster.server.startsWith('https://')) throw new Error(`the server ${cluster.server} is not an https:// URL`);
  if (cluster.proxyUrl) throw new Error('proxy-url is not supported');
  const unsupported = UNSUPPORTED_USER_FIELDS.find((field) => valueAt(userEntry, ['user', field]));
  if (unsupported) throw new Error(`a user's ${unsupported} is not supported: use a token, a certificate or exec`);

  // client-node looks for this field under another name than kubectl's.
  const tokenFile = stringAt(userEntry, 'user', 'tokenFile');
  const readPem = async (data: string | undefined, path: string | undefined) => {
    if (data) return Buffer.from(data, 'base64').toString();
    return path ? readFile(resolve(directory, path), 'utf8') : undefined;
  };
  return {
    server: new URL(cluster.server),
    serverName: cluster.tlsServerName,
    skipTlsVerify: cluster.skipTLSVerify,
    readCredentials: async () => ({
      ca: await readPem(cluster.caData, cluster.caFile),
      cert: await readPem(user.certData, user.certFile),
      key: await readPem(user.keyData, user.keyFile),
      token: tokenFile ? await readToken(resolve(directory, tokenFile)) : user.token,
      ...(user.exec ? await runPlugin(user) : {}),
    }),
  };
}

function named<T extends { name: string }>(entries: T[], what: string, name: string): T {
  const entry = entries.find((candidate) => candidate.name === name);
  if (entry === undefined) throw new Error(`it has no ${what} named ${JSON.stringify(name)}`);
  return entry;
}

async function readToken(path: string): Promise<string> {
  const token = (await readFile(path, 'utf8')).trim();
  if (!token) throw new Error(`the token file ${path} is empty`);
  return token;
}

async function runPlugin(user: User): Promise<Credentials> {
  const options = {};
  await new ExecAuth().applyAuthentication(user, options);
  const token = stringAt(options, 'headers', 'Authorization').replace(/^Bearer /, '');
  const cert = stringAt(options, 'cert');
  return { ...(token ? { token } : {}), ...(cert ? { cert, key: stringAt(options, 'key') } : {}) };
}
