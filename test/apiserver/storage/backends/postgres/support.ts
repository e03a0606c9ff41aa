import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import pg from 'pg';
import { POSTGRES_LIMITS } from '../../../../../src/apiserver/storage/backends/postgres/limits.js';
import { PostgresBackend } from '../../../../../src/apiserver/storage/backends/postgres/postgres.js';
import { TABLES } from '../../../../../src/apiserver/storage/backends/postgres/tables.js';
import { LOOPBACK } from '../../../../../src/testing/control-plane/ports.js';
import { startPgbouncer } from '../../../../support/pgbouncer.js';
import { postgres, startScratchPostgres, usePostgres } from '../../../../support/postgres.js';

export const withParts = (url, parts) => Object.assign(new URL(url), parts).href;

/** Call it in a `describe`. Each test gets an empty database, and whatever it opens is closed afterwards. */
export function useDatabase() {
  const cleanUps = [];
  const here = {
    url: '',
    afterwards: (cleanUp) => cleanUps.push(cleanUp),
    query: (statement) => postgres.query(statement, here.url),
    async backend(url = here.url, { limits = {}, ...options } = {}) {
      const backend = await PostgresBackend.open(url, options, { ...POSTGRES_LIMITS, ...limits });
      cleanUps.push(() => backend.close());
      return backend;
    },
    /** Keeps everyone else from a table, and gives the function that lets them in again. */
    async lock(table, mode = 'ACCESS EXCLUSIVE') {
      const client = await here.client();
      await client.query(`BEGIN; LOCK ${table} IN ${mode} MODE`);
      return () => client.query('COMMIT');
    },
    /** With the servers' role. */
    async client() {
      const client = new pg.Client(here.url).on('error', () => undefined);
      await client.connect();
      cleanUps.push(() => client.end());
      return client;
    },
    async proxy(port = postgres.port) {
      const proxy = await startProxy(port);
      cleanUps.push(() => proxy.close());
      return Object.assign(proxy, { url: withParts(here.url, { port: proxy.port }) });
    },
    async pooler(url = here.url, port = postgres.port) {
      const pooler = await startPgbouncer(url, port);
      cleanUps.push(pooler.close);
      return pooler;
    },
    async ownPostgres(options = {}) {
      const { instance, remove } = await startScratchPostgres(options);
      cleanUps.push(remove);
      return instance;
    },
  };
  usePostgres();
  before(async () => (here.url = await postgres.createDatabase()));
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
    await here.query(`DROP TABLE IF EXISTS ${TABLES.join()}`);
  });
  return here;
}

/** Passes TCP on to `target`, with a fault for the next chunk from a client that holds a given text. */
async function startProxy(target) {
  const sockets = new Set();
  let trap;
  const server = createServer({ noDelay: true }, (client) => {
    const database = connect({ host: LOOPBACK, port: proxy.target, noDelay: true });
    for (const socket of [client, database]) sockets.add(socket.on('error', () => undefined));
    let isSilent = false;
    const link = {
      client,
      database,
      /** Nothing more is read or passed on, not even that one side has gone. */
      blackHole() {
        isSilent = true;
        database.pause();
      },
    };
    client.on('close', () => isSilent || database.destroy());
    database.on('close', () => isSilent || client.end());
    database.on('data', (chunk) => isSilent || client.write(chunk));
    client.on('data', (chunk) => {
      if (isSilent) return;
      if (!trap || !chunk.includes(trap.text)) return void database.write(chunk);
      const { spring } = trap;
      trap = undefined;
      spring(link, chunk);
    });
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  const proxy = {
    target,
    port: server.address().port,
    /** Resolves once `fault` has been given the chunk, which is not passed on unless it does so. */
    at: (text, fault) => new Promise((resolve) => (trap = { text, spring: (...args) => resolve(fault(...args)) })),
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return proxy;
}
