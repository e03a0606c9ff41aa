import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { KeyPair } from '../control-plane/authority.js';
import { eventually } from '../control-plane/eventually.js';
import { LOOPBACK, reservePort, type ReservedPort } from '../control-plane/ports.js';
import { lastLines, type Child } from '../programs/child.js';
import { Installation, TOOL_TIMEOUT_MS } from './installation.js';

const SUPERUSER = 'postgres';
/** It owns the databases and has no other right, as on a managed service. */
const OWNER = 'apiserver';
const STOP_SIGNALS = { smart: 'SIGTERM', fast: 'SIGINT', immediate: 'SIGQUIT' } as const;
const LOG_LINES_IN_ERRORS = 30;

export interface PostgresOptions {
  /** An empty folder. Under root, its parents must let any user pass. */
  readonly dir: string;
  /** Offers TLS with this certificate, and checks those of clients against `clientCa`. */
  readonly tls?: KeyPair & { readonly clientCa?: string };
  /** Makes it a streaming standby of that one. */
  readonly standbyOf?: Postgres;
}

/** Starts a real PostgreSQL on loopback, with synced commits. It does not outlive this process. */
export async function startPostgres({ dir, tls, standbyOf }: PostgresOptions): Promise<Postgres> {
  const installation = await Installation.in(dir);
  const settings: Record<string, string> = {};
  if (tls) {
    settings.ssl = 'on';
    settings.ssl_cert_file = await installation.write('tls.crt', tls.cert);
    settings.ssl_key_file = await installation.write('tls.key', tls.key);
    if (tls.clientCa) settings.ssl_ca_file = await installation.write('client-ca.crt', tls.clientCa);
  }
  // Loopback is open to every user of the machine.
  const password = standbyOf?.password ?? randomBytes(16).toString('hex');
  if (standbyOf) {
    const source = ['--host', LOOPBACK, '--port', String(standbyOf.port), '--username', SUPERUSER];
    const how = ['--pgdata=data', '--write-recovery-conf', '--checkpoint=fast', '--no-sync'];
    await installation.run('pg_basebackup', [...source, ...how], { PGPASSWORD: password });
  } else {
    const access = ['--username', SUPERUSER, '--pwfile', await installation.write('password', password)];
    await installation.run('initdb', [...access, '--auth=scram-sha-256', '--encoding=UTF8', '--no-sync', 'data']);
  }

  const postgres = new Postgres({ installation, password, settings, port: await reservePort() });
  try {
    await postgres.start();
    if (!standbyOf) await postgres.query(`CREATE ROLE ${OWNER} LOGIN PASSWORD '${password}'`);
  } catch (error) {
    await postgres.close();
    throw error;
  }
  return postgres;
}

interface Parts {
  readonly installation: Installation;
  readonly password: string;
  readonly settings: Readonly<Record<string, string>>;
  readonly port: ReservedPort;
}

/** A database server that can be stopped, killed, paused and started again, on the same port. */
export class Postgres {
  readonly port: number;
  readonly password: string;
  readonly dataDir: string;
  readonly #parts: Parts;
  readonly #logFile: string;
  #child: Child | undefined;
  #thaw: Thaw | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.port = parts.port.number;
    this.password = parts.password;
    this.dataDir = join(parts.installation.home, 'data');
    this.#logFile = join(parts.installation.home, 'log');
  }

  /** Gives the URL of a new, empty database, with the password in it. */
  async createDatabase(): Promise<string> {
    const name = `test_${randomBytes(8).toString('hex')}`;
    await this.query(`CREATE DATABASE ${name} OWNER ${OWNER}`);
    return `postgres://${OWNER}:${this.password}@${LOOPBACK}:${this.port}/${name}`;
  }

  /** Runs one statement as the superuser, in the database of `url` if one is given. */
  async query(statement: string, url?: string): Promise<Record<string, unknown>[]> {
    const client = new pg.Client({
      host: LOOPBACK,
      port: this.port,
      user: SUPERUSER,
      password: this.password,
      database: url === undefined ? 'postgres' : new URL(url).pathname.slice(1),
      ssl: false,
      connectionTimeoutMillis: TOOL_TIMEOUT_MS,
      query_timeout: TOOL_TIMEOUT_MS,
    });
    try {
      await client.on('error', () => undefined).connect();
      return (await client.query<Record<string, unknown>>(statement)).rows;
    } finally {
      await client.end();
    }
  }

  /** All that it has printed since its last start. */
  log(): string {
    return readFileSync(this.#logFile, 'utf8');
  }

  /** Resolves when it takes queries. */
  async start(): Promise<void> {
    if (this.#child) throw new Error('PostgreSQL is already running');
    this.#child = this.#spawn();
    const gone = new AbortController();
    void this.#child.ended.then(({ code }) => `it ended with ${code}`, messageOf).then((how) => gone.abort(how));
    try {
      await eventually(() => this.query('SELECT'), { timeoutMs: TOOL_TIMEOUT_MS, signal: gone.signal });
    } catch (error) {
      await this.stop('immediate');
      const log = lastLines(this.log(), LOG_LINES_IN_ERRORS);
      throw new Error(`PostgreSQL did not start: ${messageOf(error)}\n${log}`, { cause: error });
    }
  }

  /** The modes are pg_ctl's. After `immediate`, the next start recovers as from a crash. */
  async stop(mode: keyof typeof STOP_SIGNALS = 'fast'): Promise<void> {
    await this.resume();
    await this.#child?.stop(STOP_SIGNALS[mode]);
    this.#child = undefined;
  }

  /** `kill -9` of all its processes at once. */
  async kill(): Promise<void> {
    await this.pause();
    await this.#signalFrozen('KILL');
    await this.#child?.ended;
    this.#child = undefined;
  }

  /** Freezes all its processes: connections stay open, and nothing is answered. */
  async pause(): Promise<void> {
    const pid = this.#child?.pid;
    if (pid !== undefined) this.#thaw ??= await freeze(pid);
  }

  resume(): Promise<void> {
    return this.#signalFrozen('CONT');
  }

  /** Stops it for good, and gives up its port. The folder is the caller's to remove. */
  async close(): Promise<void> {
    await this.stop('immediate');
    this.#parts.port.release();
  }

  async #signalFrozen(signal: 'CONT' | 'KILL'): Promise<void> {
    const thaw = this.#thaw;
    this.#thaw = undefined;
    await thaw?.(signal);
  }

  #spawn(): Child {
    const settings = Object.entries({
      listen_addresses: LOOPBACK,
      port: this.port,
      unix_socket_directories: '',
      shared_buffers: '32MB',
      // Files in the data directory, so that a kill leaves none elsewhere.
      dynamic_shared_memory_type: 'mmap',
      // A failed statement may hold megabytes of objects.
      log_min_error_statement: 'panic',
      ...this.#parts.settings,
    });
    const args = ['-D', this.dataDir, ...settings.map(([name, value]) => `--${name}=${value}`)];
    const outputFd = openSync(this.#logFile, 'w', 0o600);
    try {
      return this.#parts.installation.spawn('postgres', args, outputFd);
    } finally {
      closeSync(outputFd);
    }
  }
}

// Each of PostgreSQL's processes leads a group of its own, so they are found by their parent, once that cannot fork.
// The shell ends them, or lets them go on, as soon as its input ends: a frozen process cannot see its parent die.
const FREEZE = `
  kill -STOP "$1"
  all="$1 $(ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1 }')"
  kill -STOP $all
  echo frozen
  read -r signal
  kill -"\${signal:-KILL}" $all`;

type Thaw = (signal: 'CONT' | 'KILL') => Promise<void>;

/** Stops a process and its children. They are killed if this process ends before it thaws them. */
async function freeze(pid: number): Promise<Thaw> {
  const shell = spawn('/bin/sh', ['-c', FREEZE, 'freeze', String(pid)], {
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  await once(shell.stdout, 'data');
  return async (signal) => {
    shell.stdin.end(`${signal}\n`);
    await once(shell, 'close');
  };
}
