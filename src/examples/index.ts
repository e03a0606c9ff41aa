import pg from 'pg';
import type { Resource } from '../apiserver/index.js';
import { customers } from './customers/customers.js';
import { metrics } from './metrics/metrics.js';
import { reports } from './reports/reports.js';
import { tickets } from './tickets/tickets.js';
import { workerPools } from './workers/workers.js';

/** Below the 60 s that a request may take. */
const DATABASE_TIMEOUT_MS = 30_000;

/** Six groups in one server. An example whose system is not named is left out. */
export function examples({ DATABASE_URL, HELP_DESK_URL }: NodeJS.ProcessEnv): Resource[] {
  return [
    ...workerPools,
    metrics,
    reports,
    ...(DATABASE_URL ? [customers(connect(DATABASE_URL))] : []),
    ...(HELP_DESK_URL ? [tickets(HELP_DESK_URL)] : []),
  ];
}

function connect(connectionString: string): pg.Pool {
  const limits = { connectionTimeoutMillis: DATABASE_TIMEOUT_MS, query_timeout: DATABASE_TIMEOUT_MS };
  // An idle connection that breaks is replaced by the next query, which reports any outage.
  return new pg.Pool({ connectionString, ...limits, allowExitOnIdle: true }).on('error', () => undefined);
}
