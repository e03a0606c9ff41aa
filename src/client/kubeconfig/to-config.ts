import type { RequestOptions } from 'node:https';
import { unescape } from 'node:querystring';
import { messageOf } from '../../machinery/errors/message-of.js';
import { valueAt } from '../../machinery/json.js';
import type { ClusterConfig } from '../cluster-config.js';
import { parseProxyUrl, proxyFromEnvironment } from '../connection/proxy.js';
import { readToken, type Credentials } from '../credentials.js';
import { stringAt } from '../fields.js';
import type { ClusterEntry, UserEntry } from './files.js';
import { oidcTokenSource } from './oidc.js';

interface Selection {
  readonly cluster: ClusterEntry;
  readonly user: UserEntry;
  /** Whether a person runs this program, so that a credential plugin may talk to them. */
  readonly attended: boolean;
  /** For `HTTPS_PROXY` and `NO_PROXY`. */
  readonly env: NodeJS.ProcessEnv;
}

export function toClusterConfig({ cluster, user, attended, env }: Selection): ClusterConfig {
  checkSupported(cluster, user);
  // Callers print the server's URL, so it keeps no credential.
  const { origin, pathname, username, password } = serverOf(cluster);
  const server = new URL(origin + pathname);
  const inUrl = username || password ? { auth: unescape(`${username}:${password}`) } : {};
  const basic = user.username ? { auth: `${user.username}:${user.password ?? ''}` } : inUrl;
  const target = { ...cluster, server: server.href, proxyUrl: undefined };
  const oidcToken = user.authProvider ? oidcTokenSource(user, env) : undefined;

  async function readCredentials(): Promise<Credentials> {
    // client-node ignores a user's tokenFile.
    const token = user.tokenFile ? await readToken(user.tokenFile).catch(hidePath(user)) : user.token;
    const tls = await readCertificates(target, user).catch(hidePath(user));
    if (tls.cert && !tls.key)
      throw new Error('client-key-data or client-key must be specified to use a client certificate');
    // As in kubectl, a token outranks the auth provider, and a token or a certificate makes the plugin needless.
    if (oidcToken && !token) return { ...tls, token: await oidcToken() };
    if (!user.exec || token || tls.cert) return { ...tls, token, ...basic };
    const { runExecPlugin } = await import('./exec-plugin.js');
    return { ...tls, ...(await runExecPlugin(user.exec, { cluster, ca: tls.ca, attended })) };
  }

  return {
    server,
    serverName: cluster.tlsServerName || undefined,
    skipTlsVerify: cluster.skipTLSVerify,
    proxy: cluster.proxyUrl ? parseProxyUrl(cluster.proxyUrl, 'proxy-url') : proxyFromEnvironment(env, server),
    impersonate: impersonationOf(user),
    readCredentials,
  };
}

/** Has client-node read the certificates, from files or from inline data. */
async function readCertificates(cluster: ClusterEntry, user: UserEntry): Promise<Credentials> {
  const { KubeConfig } = await import('@kubernetes/client-node');
  const { name, certData, keyData } = user;
  const config = new KubeConfig();
  // Inline data outranks a file.
  config.loadFromClusterAndUser(
    { ...cluster, caFile: cluster.caData ? '' : cluster.caFile },
    { name, certData, keyData, certFile: certData ? '' : user.certFile, keyFile: keyData ? '' : user.keyFile },
  );
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  const [ca, cert, key] = [options.ca, options.cert, options.key].map((pem) =>
    Buffer.isBuffer(pem) ? pem.toString() : undefined,
  );
  return { ca, cert, key };
}

/** People paste a key or a token where its file's path belongs, and the error for a missing file quotes the path. */
const hidePath =
  ({ keyFile, tokenFile }: UserEntry) =>
  (error: unknown): never => {
    const path = valueAt(error, ['path']);
    if (!path || (path !== keyFile && path !== tokenFile)) throw error;
    const [reason] = messageOf(error).split(',');
    throw new Error(`${reason}, reading the user's ${path === keyFile ? 'client-key' : 'tokenFile'}`);
  };

/** Ignoring one of these would connect in another way, or as someone other, than the file says. */
function checkSupported(cluster: ClusterEntry, user: UserEntry): void {
  const unsupported = [
    Boolean(user.impersonateExtra) && 'as-user-extra',
    Boolean(user.authProvider) && stringAt(user.authProvider, 'name') !== 'oidc' && 'auth-provider, other than oidc,',
  ].find(Boolean);
  if (unsupported) throw new Error(`a user's ${unsupported} is not supported: use a token, a certificate or exec`);
  if (user.exec && user.authProvider) throw new Error('a user cannot have both exec and auth-provider');
  if (cluster.skipTLSVerify && (cluster.caFile || cluster.caData)) {
    throw new Error('specifying a root certificates file with the insecure flag is not allowed');
  }
}

function serverOf({ server }: ClusterEntry): URL {
  if (!server) throw new Error('no server is configured');
  const url = server.includes('://') ? server : `https://${server}`;
  if (url.startsWith('https://') && URL.canParse(url)) return new URL(url);
  const withoutCredentials = server.replace(/^(\w+:\/\/)?.*@/s, '$1').replace(/[?#].*/s, '');
  throw new Error(`the server ${withoutCredentials} is not an https:// URL`);
}

function impersonationOf(entry: UserEntry): ClusterConfig['impersonate'] {
  const { impersonateUser: user, impersonateUid: uid, impersonateGroups: groups = [] } = entry;
  if (user) return { user, uid, groups };
  if (uid || groups.length > 0) throw new Error('requesting uid or groups without impersonating a user');
  return undefined;
}
