// client-node 1.4 cannot refresh an OIDC token: it hands openid-client a string where that needs a URL, and passes
// neither the client's secret nor the issuer's CA. So openid-client is called here.
import { randomUUID } from 'node:crypto';
import { readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import type { CustomFetch } from 'openid-client';
import { messageOf } from '../../machinery/errors/message-of.js';
import { isRecord, valueAt } from '../../machinery/json.js';
import { proxyFromEnvironment } from '../connection/proxy.js';
import { TlsAgent } from '../connection/tls-agent.js';
import { MAX_CREDENTIALS_AGE_MS } from '../credentials.js';
import { listAt, stringAt } from '../fields.js';
import { readText } from '../response-body.js';
import { readDocument, type UserEntry } from './files.js';

interface Tokens {
  readonly 'id-token': string;
  readonly 'refresh-token': string;
}

/** A token must last until the credentials are next read, also by a clock that is a little ahead. */
const MIN_LIFETIME_MS = MAX_CREDENTIALS_AGE_MS + 10_000;
const MAX_ANSWER_BYTES = 1 << 20;

/** Gives the ID token of a user's `oidc` auth provider, refreshed if it is about to expire. */
export function oidcTokenSource(user: UserEntry, env: NodeJS.ProcessEnv): () => Promise<string> {
  const config = valueAt(user.authProvider, ['config']);
  let tokens: Tokens = { 'id-token': stringAt(config, 'id-token'), 'refresh-token': stringAt(config, 'refresh-token') };
  return async () => {
    const { 'id-token': idToken, 'refresh-token': refreshToken } = tokens;
    if (expiryMsOf(idToken) > Date.now() + (refreshToken ? MIN_LIFETIME_MS : 0)) return idToken;
    if (!refreshToken) throw new Error('oidc: the id-token is missing or has expired, and there is no refresh-token');
    tokens = await refresh(config, refreshToken, env).catch((error: unknown) => {
      // No cause: the library's errors hold the issuer's answer, tokens included.
      const why = valueAt(error, ['error']) ?? valueAt(error, ['cause', 'code']);
      throw new Error(`oidc: cannot refresh the id-token: ${typeof why === 'string' ? why : messageOf(error)}`);
    });
    // The file may be read-only, as a mounted Secret is. The new tokens then last as long as this process.
    if (tokens['refresh-token'] !== refreshToken) await save(user, tokens).catch(() => undefined);
    return tokens['id-token'];
  };
}

/** Zero for anything but a JWT with an expiry. Checking its signature is the cluster's job. */
function expiryMsOf(idToken: string): number {
  try {
    const claims: unknown = JSON.parse(Buffer.from(idToken.split('.')[1] ?? '', 'base64url').toString());
    return Number(valueAt(claims, ['exp']) ?? 0) * 1000;
  } catch {
    return 0;
  }
}

async function refresh(config: unknown, refreshToken: string, env: NodeJS.ProcessEnv): Promise<Tokens> {
  const { customFetch, discovery, refreshTokenGrant } = await import('openid-client');
  const field = (name: string) => stringAt(config, name);
  const [caData, caFile] = [field('idp-certificate-authority-data'), field('idp-certificate-authority')];
  const ca = caData ? Buffer.from(caData, 'base64') : caFile && (await readFile(caFile));
  if (!URL.canParse(field('idp-issuer-url'))) throw new Error('idp-issuer-url is not a URL');
  const issuer = await discovery(
    new URL(field('idp-issuer-url')),
    field('client-id'),
    field('client-secret'),
    undefined,
    {
      [customFetch]: fetchTrusting(ca.toString() || undefined, env),
    },
  );
  const answer = await refreshTokenGrant(issuer, refreshToken);
  if (!answer.id_token) throw new Error("the issuer's answer has no id_token");
  return { 'id-token': answer.id_token, 'refresh-token': answer.refresh_token ?? refreshToken };
}

/** Node's own fetch takes no CA and no proxy. */
const fetchTrusting =
  (ca: string | undefined, env: NodeJS.ProcessEnv): CustomFetch =>
  async (url, { method, headers, body, signal }) => {
    const connection = { ca, agent: new TlsAgent(), proxy: proxyFromEnvironment(env, new URL(url)) };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(url, { ...connection, method, headers, signal }, resolve)
        .on('error', reject)
        .end(body instanceof URLSearchParams ? body.toString() : undefined);
    });
    return new Response(await readText(response, MAX_ANSWER_BYTES), {
      status: response.statusCode,
      headers: { 'content-type': response.headers['content-type'] ?? '' },
    });
  };

/** An issuer that gives a new refresh token may revoke the old one. Unless it is saved, kubectl would be logged out. */
async function save({ name, path = '' }: UserEntry, tokens: Tokens): Promise<void> {
  const { dump } = await import('js-yaml');
  const file = await realpath(path);
  const document = await readDocument(file);
  const entry = listAt(document, 'users').find((each) => stringAt(each, 'name') === name);
  const config = valueAt(entry, ['user', 'auth-provider', 'config']);
  if (!isRecord(config)) return;
  Object.assign(config, tokens);
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, dump(document, { lineWidth: -1, skipInvalid: true }), { mode: 0o600, flush: true });
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
