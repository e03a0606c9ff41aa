import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { inCheckout } from './checkout.js';

const readJson = (file) => JSON.parse(readFileSync(file, 'utf8'));

/** Whether node_modules holds what the lock file asks for. npm writes its record there last, after a whole install. */
function dependenciesAreCurrent(root) {
  const record = `${root}/node_modules/.package-lock.json`;
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  return Object.entries(readJson(`${root}/package-lock.json`).packages).every(
    ([path, { version, optional }]) =>
      path === '' || (installed[path] ? installed[path].version === version : optional),
  );
}

export function installDependencies(progress) {
  if (dependenciesAreCurrent(inCheckout())) return;
  progress('Installing the npm packages');
  const args = ['ci', '--include=dev', '--no-audit', '--no-fund'];
  const { status, error } = spawnSync('npm', args, { cwd: inCheckout(), stdio: 'inherit' });
  if (status !== 0) throw new Error(`npm ci failed: ${error?.message ?? 'see its output above'}`);
}
