import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parseDurationMs } from '../../machinery/duration.js';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { ClusterConfig } from '../cluster-config.js';
import {
  mergeKubeconfigFiles,
  readKubeconfigFile,
  type ClusterEntry,
  type Kubeconfig,
  type UserEntry,
} from './files.js';
import { toClusterConfig } from './to-config.js';

/** kubectl's connection flags, by their names. An empty one counts as not given. */
export interface KubectlFlags {
  readonly kubeconfig?: string;
  readonly context?: string;
  readonly cluster?: string;
  readonly user?: string;
  readonly namespace?: string;
  readonly server?: string;
  readonly 'certificate-authority'?: string;
  readonly 'insecure-skip-tls-verify'?: boolean;
  readonly 'tls-server-name'?: string;
  readonly token?: string;
  readonly 'client-certificate'?: string;
  readonly 'client-key'?: string;
  readonly as?: string;
  readonly 'as-uid'?: string;
  readonly 'as-group'?: readonly string[];
  readonly 'request-timeout'?: string;
}

export interface KubectlSettings {
  readonly config: ClusterConfig;
  readonly namespace: string;
  /** Undefined if the flags do not say. */
  readonly timeoutMs: number | undefined;
}

/** Long enough for a person to log in through a browser. */
const LOGIN_TIMEOUT_MS = 10 * 60_000;

/**
 * The current context of a kubeconfig file, for a program that runs unattended: a credential plugin gets no terminal.
 * Without a `proxy-url`, it honours `HTTPS_PROXY` and `NO_PROXY` in `env`.
 *
 * @example
 * ```ts
 * import { ClusterClient, inClusterConfig, readKubeconfig } from 'pizza-apiserver/client';
 *
 * const path = process.env.KUBECONFIG;
 * const cluster = await ClusterClient.open(path ? await readKubeconfig(path) : inClusterConfig(process.env));
 * cluster.close();
 * ```
 */
export async function readKubeconfig(path: string, env = process.env): Promise<ClusterConfig> {
  try {
    const file = await readKubeconfigFile(path);
    if (!file.currentContext) throw new Error('it has no current-context');
    return toClusterConfig({ ...selectContext(file, {}), attended: false, env });
  } catch (error) {
    throw new Error(`cannot use the kubeconfig ${path}: ${messageOf(error)}`, { cause: error });
  }
}

/**
 * Where kubectl would connect with these flags and this environment, and as whom. For kubectl plugins.
 *
 * @example
 * ```ts
 * import { ClusterClient, readKubectlSettings } from 'pizza-apiserver/client';
 *
 * const { config, namespace, timeoutMs = 30_000 } = await readKubectlSettings({ context: 'staging' });
 * const cluster = await ClusterClient.open(config);
 * console.log(await cluster.send({ method: 'GET', path: `/api/v1/namespaces/${namespace}/pods`, timeoutMs }));
 * cluster.close();
 * ```
 */
export async function readKubectlSettings(flags: KubectlFlags, env = process.env): Promise<KubectlSettings> {
  const timeoutMs = timeoutMsOf(flags['request-timeout']);
  const listed = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(env.HOME ?? homedir(), '.kube', 'config')];
  const paths = flags.kubeconfig ? [flags.kubeconfig] : listed.filter(Boolean);
  const file = await mergeKubeconfigFiles(paths, { mustExist: Boolean(flags.kubeconfig) });
  const { cluster, user, namespace } = selectContext(file, flags);
  const config = { ...toClusterConfig({ cluster, user, attended: true, env }), credentialsTimeoutMs: LOGIN_TIMEOUT_MS };
  return { config, namespace, timeoutMs };
}

/** Picks a cluster, a user and a namespace, and lays the flags over them. */
function selectContext(file: Kubeconfig, flags: KubectlFlags) {
  const context = named(file.contexts, 'context', flags.context || file.currentContext);
  const cluster = named(file.clusters, 'cluster', flags.cluster || context?.cluster);
  const user = named(file.users, 'auth info', flags.user || context?.user);
  // client-node has read nothing of such an entry, so --server would connect without its CA or its proxy.
  if (cluster?.server === '') throw new Error(`cluster ${JSON.stringify(cluster.name)} has no server`);
  return {
    cluster: { name: '', server: '', skipTLSVerify: false, ...cluster, ...clusterOverrides(flags) },
    user: { name: '', ...user, ...userOverrides(flags) },
    namespace: flags.namespace || context?.namespace || 'default',
  };
}

function named<Entry extends { name: string }>(entries: readonly Entry[], what: string, name = ''): Entry | undefined {
  if (!name) return undefined;
  const entry = entries.find((each) => each.name === name);
  if (entry === undefined) throw new Error(`${what} ${JSON.stringify(name)} does not exist`);
  return entry;
}

// A flag also clears the fields that would otherwise outrank it, or that speak of what it replaces.

function clusterOverrides(flags: KubectlFlags): Partial<ClusterEntry> {
  const { server, 'tls-server-name': tlsServerName } = flags;
  const { 'certificate-authority': caFile, 'insecure-skip-tls-verify': skipTLSVerify = false } = flags;
  return {
    ...(server && { server, tlsServerName: '' }),
    ...((caFile || skipTLSVerify) && { caFile, caData: '', skipTLSVerify }),
    ...(tlsServerName && { tlsServerName }),
  };
}

function userOverrides(flags: KubectlFlags): Partial<UserEntry> {
  const { token, 'client-certificate': certFile, 'client-key': keyFile } = flags;
  const { as: impersonateUser, 'as-uid': impersonateUid, 'as-group': impersonateGroups = [] } = flags;
  return {
    ...(token && { token, tokenFile: '' }),
    ...(certFile && { certFile, certData: '' }),
    ...(keyFile && { keyFile, keyData: '' }),
    ...(impersonateUser && { impersonateUser }),
    ...(impersonateUid && { impersonateUid }),
    ...(impersonateGroups.length > 0 && { impersonateGroups }),
  };
}

function timeoutMsOf(text: string | undefined): number | undefined {
  if (!text) return undefined;
  const ms = parseDurationMs(/^\d+$/.test(text) ? `${text}s` : text);
  if (ms !== undefined) return ms === 0 ? Infinity : ms;
  throw new Error(
    'Invalid timeout value. Timeout must be a single integer in seconds, or an integer followed by a corresponding time unit (e.g. 1s | 2m | 3h)',
  );
}
