import pg from 'pg';
import { defineDependency, integerFlag, secretFlag } from '../../apiserver/index.js';

/** Below the 60 s that a request may take. */
const TIMEOUT_MS = 30_000;

const url = secretFlag('--database-url', 'the PostgreSQL database that has the customers table');
const poolSize = integerFlag('--database-pool-size', 'connections to that database', 10);

export const database = defineDependency({
  name: 'database',
  flags: [url, poolSize],
  start({ flag, log }) {
    const limits = { max: flag(poolSize), connectionTimeoutMillis: TIMEOUT_MS, query_timeout: TIMEOUT_MS };
    // The next query replaces an idle connection that broke. With no listener, the error would end the process.
    return new pg.Pool({ connectionString: flag(url), ...limits }).on('error', (err) =>
      log.warn({ err }, 'lost a connection to the database'),
    );
  },
  // A roll-out with a wrong URL stops at its first pod. A later outage is a 503 for customers alone.
  ready: (pool) => pool.query('SELECT FROM customers LIMIT 0'),
  staysReady: true,
  stop: (pool) => pool.end(),
});
