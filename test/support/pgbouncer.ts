import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { LOOPBACK, reservePort } from '../../src/testing/control-plane/ports.js';
import { acquireProgram } from '../../src/testing/programs/acquire.js';
import { programs } from '../../src/testing/programs/catalog.js';
import { Child } from '../../src/testing/programs/child.js';

/** pgbouncer refuses to run as root. */
const NOBODY = { uid: 65_534, gid: 65_534 };

/** Starts pgbouncer in transaction mode, before the database of `url` at `databasePort`. Its sessions take turns. */
export async function startPgbouncer(url, databasePort) {
  const { username, password } = new URL(url);
  const [dir, port] = [await mkdtemp(join(tmpdir(), 'pgbouncer-')), await reservePort()];
  await chmod(dir, 0o755);
  await writeFile(join(dir, 'users'), `"${username}" "${password}"\n`);
  const settings = `[databases]
* = host=${LOOPBACK} port=${databasePort}
[pgbouncer]
listen_addr = ${LOOPBACK}
listen_port = ${port.number}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
server_round_robin = 1
server_login_retry = 0.1
`;
  await writeFile(join(dir, 'settings.ini'), settings);
  const user = process.getuid() === 0 ? NOBODY : undefined;
  const child = new Child([await acquireProgram(programs.pgbouncer), 'settings.ini'], { cwd: dir, user });
  const pooler = {
    url: Object.assign(new URL(url), { port: port.number }).href,
    /** Runs a statement as another client of the pool. */
    async query(statement) {
      const client = new pg.Client(pooler.url).on('error', () => undefined);
      try {
        await client.connect();
        return (await client.query(statement)).rows;
      } finally {
        await client.end();
      }
    },
    async close() {
      await child.stop('SIGKILL');
      port.release();
      await rm(dir, { recursive: true });
    },
  };
  await eventually(() => pooler.query('SELECT'));
  return pooler;
}
