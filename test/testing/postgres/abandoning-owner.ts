// Starts PostgreSQL, freezes it, prints the ids of its processes, and dies without clearing up.
import { readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../../src/testing/postgres/postgres.js';

const postgres = await startPostgres({ dir: process.argv[2] });
const children = await postgres.query('SELECT pid FROM pg_stat_activity');
const parent = parseInt(readFileSync(join(postgres.dataDir, 'postmaster.pid'), 'utf8'));
const [{ fsync }] = await postgres.query('SHOW fsync');
await postgres.pause();
writeSync(1, JSON.stringify({ fsync, pids: [parent, ...children.map(({ pid }) => pid)] }));
process.kill(process.pid, 'SIGKILL');
