import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { inCheckout } from './checkout.js';
import { progress, runScript } from './script.js';

/** A round is each kind of fault once: 5 quick ones on level, and 9 on PostgreSQL, where some outwait a time-out. */
const LONG_ROUNDS = { level: 40, PostgreSQL: 12 };
const STORES = Object.keys(LONG_ROUNDS);

await runScript(async () => {
  const stores = process.argv.length > 2 ? process.argv.slice(2) : STORES;
  const { FAULTS_ROUNDS } = process.env;
  const FAULTS_SEED = process.env.FAULTS_SEED || String(randomInt(2 ** 31));
  if (!stores.every((store) => STORES.includes(store)) || (FAULTS_ROUNDS && !/^[1-9]\d*$/.test(FAULTS_ROUNDS))) {
    throw new Error(`usage: [FAULTS_SEED=N] [FAULTS_ROUNDS=N] npm run faults -- [${STORES.join('|')}]`);
  }
  progress(`Injecting faults with FAULTS_SEED=${FAULTS_SEED}`);

  const flags = ['--fail-zero', '--forbid-pending'];
  const mocha = [inCheckout('node_modules/mocha/bin/mocha.js'), ...flags, 'test/faults/faults.test.ts'];
  const runs = stores.map((store) => {
    const env = { ...process.env, FAULTS_SEED, FAULTS_ROUNDS: FAULTS_ROUNDS || String(LONG_ROUNDS[store]) };
    return spawn(process.execPath, [...mocha, '--fgrep', store], { cwd: inCheckout(), env, stdio: 'inherit' });
  });
  const ends = await Promise.all(runs.map((run) => once(run, 'exit')));
  process.exitCode = ends.every(([code]) => code === 0) ? 0 : 1;
});
