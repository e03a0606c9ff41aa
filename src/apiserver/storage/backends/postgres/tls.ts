import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIPv4 } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ConnectionOptions } from 'node:tls';
import type { Address } from './address.js';

/** For each of libpq's modes, whether the first try and then the second uses TLS. */
const TRIES = new Map([
  ['disable', [false]],
  ['allow', [false, true]],
  ['prefer', [true, false]],
  ['require', [true]],
  ['verify-ca', [true]],
  ['verify-full', [true]],
]);

export type Transport = ConnectionOptions | false;

/** The ways to connect that `sslmode` allows, in order. The files are read each time, so they can be rotated. */
export async function transportsFor(address: Address): Promise<Transport[]> {
  const usesSystemRoots = address.sslrootcert === 'system';
  const mode = address.sslmode ?? (usesSystemRoots ? 'verify-full' : isLoopback(address.host) ? 'prefer' : 'require');
  const tries = TRIES.get(mode);
  if (!tries) throw new Error(`unknown sslmode ${JSON.stringify(mode)}; use ${[...TRIES.keys()].join(', ')}`);
  // Anyone can get a public authority's certificate for some name.
  if (usesSystemRoots && mode !== 'verify-full') throw new Error('sslrootcert=system needs sslmode=verify-full');
  const isUnixSocket = address.host.startsWith('/');
  if (isUnixSocket || mode === 'disable') return [false];

  const ca = usesSystemRoots ? undefined : await readPem(address.sslrootcert, 'root.crt');
  if (mode.startsWith('verify-') && !ca && !usesSystemRoots) {
    throw new Error(`sslmode=${mode} needs sslrootcert: a file of trusted authorities, or "system"`);
  }
  const tls: ConnectionOptions = {
    ca,
    cert: await readPem(address.sslcert, 'postgresql.crt'),
    key: await readPem(address.sslkey, 'postgresql.key'),
    rejectUnauthorized: usesSystemRoots || ca !== undefined,
    ...(mode === 'verify-full' ? {} : { checkServerIdentity: () => undefined }),
  };
  return tries.map((isEncrypted) => isEncrypted && tls);
}

const isLoopback = (host: string): boolean =>
  host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));

/** libpq would have gone on without TLS, so the driver's message alone would puzzle. */
export const withTlsAdvice = (failure: string): string =>
  failure.includes('does not support SSL')
    ? `${failure}; turn TLS on there, or put sslmode=disable in the URL to send the data unencrypted`
    : failure;

async function readPem(named: string | undefined, usualName: string): Promise<Buffer | undefined> {
  if (named !== undefined) return readFile(named);
  const home = homeIfAny();
  const usual = home && join(home, '.postgresql', usualName);
  return usual && existsSync(usual) ? readFile(usual) : undefined;
}

/** A user who is only a number, as in a container, has none unless HOME is set. */
function homeIfAny(): string | undefined {
  try {
    return homedir();
  } catch {
    return undefined;
  }
}
