// This file and its imports run on a fresh clone: they are plain JavaScript, and load no package until it is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { inCheckout } from './checkout.js';
import { compile } from './compile.js';

export const progress = (line) => console.error(line);

/** Installs and builds what is missing or stale, then runs `main`. A failure is a message, not a stack. */
export async function runScript(main) {
  try {
    checkNode();
    installDependencies();
    await compile(progress);
    await main?.();
  } catch (error) {
    console.error(`Error: ${error.message}`);
    process.exitCode = 1;
  }
}

function checkNode() {
  const { engines } = readJson(inCheckout('package.json'));
  const oldest = engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    throw new Error(`this is Node ${process.versions.node}; install ${oldest} or later from https://nodejs.org`);
  }
}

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

function installDependencies() {
  if (dependenciesAreCurrent(inCheckout())) return;
  progress('Installing the npm packages');
  const args = ['ci', '--include=dev', '--no-audit', '--no-fund'];
  const { status, error } = spawnSync('npm', args, { cwd: inCheckout(), stdio: 'inherit' });
  if (status !== 0) throw new Error(`npm ci failed: ${error?.message ?? 'see its output above'}`);
}
