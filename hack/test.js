import { spawnSync } from 'node:child_process';
import { inCheckout } from './checkout.js';
import { runScript } from './script.js';

await runScript(() => {
  const strictness = process.env.CI ? ['--forbid-only', '--forbid-pending'] : [];
  const mocha = [inCheckout('node_modules/mocha/bin/mocha.js'), ...strictness, ...process.argv.slice(2)];
  process.exitCode = spawnSync(process.execPath, mocha, { cwd: inCheckout(), stdio: 'inherit' }).status ?? 1;
});
