import { readFile } from 'node:fs/promises';
import { messageOf } from '../../../../machinery/errors/message-of.js';

/** libpq's names for what a URL may set, each with the variable that stands in for it. */
const VARIABLES = {
  host: 'PGHOST',
  port: 'PGPORT',
  dbname: 'PGDATABASE',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  options: 'PGOPTIONS',
  application_name: 'PGAPPNAME',
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
} as const;

type Parameter = keyof typeof VARIABLES;
export type Address = Readonly<Partial<Record<Parameter, string>> & { host: string; port: string }>;

const isParameter = (name: string): name is Parameter => Object.hasOwn(VARIABLES, name);

// It quotes nothing and has no cause: any part of a malformed URL may be a piece of the password.
const malformed = (): Error =>
  new Error(
    'the PostgreSQL URL is malformed; write postgres://USER@HOST:PORT/DATABASE, and percent-encode any of "@/?#%&" in a value',
  );

/** Reads a URL as libpq does, but refuses a parameter that it would not honour. */
export function parseAddress(url: string, env: NodeJS.ProcessEnv): Address {
  const values: Partial<Record<Parameter, string>> = {};
  const fromEnv = Object.entries(VARIABLES).map(([name, variable]) => [name, env[variable]] as const);
  for (const [name, value] of [...fromEnv, ...parametersOf(url)]) {
    if (!isParameter(name)) {
      // It may be the tail of a password that holds an ampersand.
      if (/[?&]password=/.test(url)) throw malformed();
      const known = Object.keys(VARIABLES).join(', ');
      throw new Error(`the PostgreSQL URL has the unknown parameter ${JSON.stringify(name)}; use ${known}`);
    }
    // After a mistyped separator, the password is part of a value that errors quote.
    if (name !== 'password' && /password=/i.test(value ?? '')) throw malformed();
    if (value) values[name] = value;
  }
  const { host, port = '5432' } = values;
  if (host === undefined) throw new Error('the PostgreSQL URL names no host');
  if (host.includes(',')) throw new Error('the PostgreSQL URL names several hosts; give one that leads to the primary');
  if (!/^\d+$/.test(port) || Number(port) < 1 || Number(port) > 65_535) throw malformed();
  return { ...values, host, port };
}

function parametersOf(url: string): (readonly [name: string, value: string])[] {
  try {
    const { hostname, port, pathname, username, password, search, hash } = new URL(url);
    if (hash !== '' || (pathname + search).includes('@')) throw malformed();
    const host = hostname.replace(/^\[(.*)\]$/, '$1');
    const parts = Object.entries({ host, port, dbname: pathname.slice(1), user: username, password });
    // URLSearchParams would read "+" as a space.
    const query = [...search.matchAll(/[?&]([^&=]+)=?([^&]*)/g)].map(([, name = '', value = '']) => ({ name, value }));
    return [
      ...parts.map(([name, value]) => [name, decodeURIComponent(value)] as const),
      ...query.map(({ name, value }) => [name, decodeURIComponent(value)] as const),
    ];
  } catch {
    throw malformed();
  }
}

/** Read anew for each connection, so that a password can be rotated under a running server. */
export async function readPassword(file: string): Promise<string> {
  const text = await readFile(file, 'utf8').catch((error: unknown) => {
    throw new Error(`cannot read the password file: ${messageOf(error)}`, { cause: error });
  });
  const password = text.replace(/\r?\n$/, '');
  if (password === '') throw new Error(`the password file ${file} is empty`);
  return password;
}
