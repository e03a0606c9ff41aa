// OpenSSL refuses some certificates that Go takes: one that has its CA's subject, or odd key usages, or a CA that shares
// its subject with another. A server that kube-apiserver trusts must be trusted here, so those get a second look.
import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { chainProblem, presentedChain } from './certificate-chain.js';

/** Node looks at the name only once the chain has passed. */
const WRONG_NAME = 'ERR_TLS_CERT_ALTNAME_INVALID';

/**
 * For a socket made with `rejectUnauthorized: false`. It is destroyed, with OpenSSL's `code`, unless the certificate has
 * the name, and OpenSSL trusts it or Go would under the bundle. The check runs where Node's own does, before
 * anything that was written is sent.
 */
export const verifying = (socket: TLSSocket, name: string, bundle = ''): TLSSocket =>
  socket.prependOnceListener('secureConnect', () => {
    const distrust = distrustOf(socket, name, bundle);
    if (distrust) socket.destroy(distrust);
  });

function distrustOf(socket: TLSSocket, name: string, bundle: string): Error | undefined {
  // Node falls back on the common name, and Go does not, so even a server that Node trusts has its name checked.
  const code = socket.authorized ? WRONG_NAME : String(socket.authorizationError);
  const chain = presentedChain(socket);
  const problem = (code === WRONG_NAME ? undefined : trustProblem(chain, bundle)) ?? nameProblem(chain[0], name);
  return problem === undefined ? undefined : Object.assign(new Error(`${problem} (${code})`), { code });
}

const trustProblem = (chain: readonly X509Certificate[], bundle: string): string | undefined =>
  bundle
    ? chainProblem(chain, certificatesIn(bundle), Date.now(), 'server')
    : 'the certificate does not verify under the public authorities';

/** As in Go, a block that cannot be read is skipped. */
export function certificatesIn(bundle: string): X509Certificate[] {
  const blocks = bundle.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  return blocks.flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

function nameProblem(leaf: X509Certificate | undefined, name: string): string | undefined {
  const names = leaf?.subjectAltName ?? '';
  const host = name.toLowerCase().replace(/\.$/, '');
  // Unlike Node, Go takes a wildcard right under a top-level domain. Node escapes a comma inside a name.
  const patterns = [`dns:${host}`, `dns:${host.replace(/^[^.]+/, '*')}`];
  const matches = isIP(name)
    ? leaf?.checkIP(name) !== undefined
    : names.split(', ').some((each) => patterns.includes(each.toLowerCase()));
  if (matches) return undefined;
  return names
    ? `the host ${name} does not match certificate's alternative names: ${names}`
    : `the certificate has no subject alternative name, and a common name does not count: issue one for ${name}`;
}
