import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inCheckout } from './checkout.js';
import { compile } from './compile.js';
import { progress, runScript } from './script.js';

/** Each program, with the Debian package that has it. */
const NEEDED = {
  buildah: 'buildah',
  busybox: 'busybox-static',
  ip: 'iproute2',
  mke2fs: 'e2fsprogs',
  mmdebstrap: 'mmdebstrap',
  'qemu-system-x86_64': 'qemu-system-x86',
};

async function run(program, args, env = {}) {
  const child = spawn(program, args, { cwd: inCheckout(), env: { ...process.env, ...env }, stdio: 'inherit' });
  return (await once(child, 'exit'))[0] === 0;
}

await runScript(async () => {
  if (process.getuid?.() !== 0 || process.arch !== 'x64') throw new Error('this needs root, on Linux for amd64');
  const missing = Object.keys(NEEDED).filter((name) => spawnSync('which', [name]).status !== 0);
  if (missing.length > 0)
    throw new Error(`first run: apt-get install ${missing.map((name) => NEEDED[name]).join(' ')}`);
  await compile(progress);

  const dir = mkdtempSync(join(tmpdir(), 'real-node-'));
  const mocha = [inCheckout('node_modules/mocha/bin/mocha.js'), '--bail', '--forbid-pending', 'test/node'];
  const passed =
    (await run(process.execPath, ['--import=tsx', 'test/node/rig/prepare.ts', dir])) &&
    (await run('unshare', ['--net', process.execPath, ...mocha, ...process.argv.slice(2)], { REAL_NODE_DIR: dir }));
  if (passed) rmSync(dir, { recursive: true });
  else progress(`The logs of the control plane and of the node's console are in ${dir}`);
  process.exitCode = passed ? 0 : 1;
});
