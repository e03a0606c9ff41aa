import { readFile } from 'node:fs/promises';
import { unescape } from 'node:querystring';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { ClusterConfig } from '../cluster-config.js';
import { readToken, type Credentials } from '../credentials.js';
import { booleanAt, stringAt, stringsAt } from '../fields.js';
import type { Choice } from './choose.js';
import type { Fields } from './files.js';

/** Ignoring one of these would connect as someone other than the file says. */
const UNSUPPORTED_USER_FIELDS = ['auth-provider', 'username', 'as-user-extra'];

/** `attended` says that a person runs this program, so that a credential plugin may talk to them. */
export function toClusterConfig({ cluster, user }: Choice, { attended }: { attended: boolean }): ClusterConfig {
  if (cluster['proxy-url']) throw new Error('proxy-url is not supported');
  const unsupported = UNSUPPORTED_USER_FIELDS.find((field) => user[field]);
  if (unsupported) throw new Error(`a user's ${unsupported} is not supported: use a token, a certificate or exec`);
  const skipTlsVerify = booleanAt(cluster, 'insecure-skip-tls-verify');
  if (skipTlsVerify && (cluster['certificate-authority'] || cluster['certificate-authority-data'])) {
    throw new Error('specifying a root certificates file with the insecure flag is not allowed');
  }

  // Callers print the server's URL, so it keeps no credential.
  const { origin, pathname, username, password } = serverOf(cluster);
  const server = new URL(origin + pathname);
  const basic = username || password ? { auth: unescape(`${username}:${password}`) } : {};

  async function readCredentials(): Promise<Credentials> {
    const tokenFile = stringAt(user, 'tokenFile');
    const ca = await readPem(cluster, 'certificate-authority');
    const cert = await readPem(user, 'client-certificate');
    const key = await readPem(user, 'client-key');
    const token = tokenFile ? await readToken(tokenFile) : stringAt(user, 'token');
    if (cert && !key) throw new Error('client-key-data or client-key must be specified to use a client certificate');
    // As in kubectl, a token or a certificate makes the plugin needless.
    if (!user.exec || token || cert) return { ca, cert, key, token, ...basic };
    const { runExecPlugin } = await import('./exec-plugin.js');
    return { ca, ...(await runExecPlugin(user.exec, { cluster, ca, attended })) };
  }

  const serverName = stringAt(cluster, 'tls-server-name') || undefined;
  return { server, serverName, skipTlsVerify, impersonate: impersonationOf(user), readCredentials };
}

function serverOf(cluster: Fields): URL {
  const server = stringAt(cluster, 'server');
  if (!server) throw new Error('no server is configured');
  const url = server.includes('://') ? server : `https://${server}`;
  if (url.startsWith('https://') && URL.canParse(url)) return new URL(url);
  const withoutCredentials = server.replace(/^(\w+:\/\/)?.*@/s, '$1').replace(/[?#].*/s, '');
  throw new Error(`the server ${withoutCredentials} is not an https:// URL`);
}

function impersonationOf(fields: Fields): ClusterConfig['impersonate'] {
  const [user, uid, groups] = [stringAt(fields, 'as'), stringAt(fields, 'as-uid'), stringsAt(fields, 'as-groups')];
  if (user) return { user, uid, groups };
  if (uid || groups.length > 0) throw new Error('requesting uid or groups without impersonating a user');
  return undefined;
}

async function readPem(fields: Fields, name: string): Promise<string | undefined> {
  const [data, path] = [stringAt(fields, `${name}-data`), stringAt(fields, name)];
  if (data) return Buffer.from(data, 'base64').toString();
  try {
    return path ? await readFile(path, 'utf8') : undefined;
  } catch (error) {
    throw new Error(`unable to read ${name} ${path}: ${messageOf(error)}`, { cause: error });
  }
}
