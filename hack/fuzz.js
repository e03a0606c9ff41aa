import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { inCheckout } from './checkout.js';
import { progress, runScript } from './script.js';

const LONG_RUNS = 10_000;

await runScript(() => {
  if (process.argv.length > 2) {
    throw new Error('usage: [FUZZ_SEED=N] [FUZZ_RUNS=N] [FUZZ_ONLY=KIND[/VERSION[/PROPERTY]]] npm run fuzz');
  }
  const env = { ...process.env };
  env.FUZZ_SEED ||= String(randomInt(2 ** 31));
  env.FUZZ_RUNS ||= String(LONG_RUNS);
  progress(`Fuzzing with FUZZ_SEED=${env.FUZZ_SEED} FUZZ_RUNS=${env.FUZZ_RUNS}`);

  const flags = ['--timeout=0', '--fail-zero'];
  const mocha = [inCheckout('node_modules/mocha/bin/mocha.js'), ...flags, 'test/**/roundtrip.test.ts'];
  process.exitCode = spawnSync(process.execPath, mocha, { cwd: inCheckout(), env, stdio: 'inherit' }).status ?? 1;
});
