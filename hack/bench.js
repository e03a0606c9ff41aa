import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { inCheckout } from './checkout.js';
import { runScript } from './script.js';

await runScript(async () => {
  const args = ['--import', 'tsx', inCheckout('hack/bench/main.ts'), ...process.argv.slice(2)];
  const [code] = await once(spawn(process.execPath, args, { cwd: inCheckout(), stdio: 'inherit' }), 'exit');
  process.exitCode = code ?? 1;
});
