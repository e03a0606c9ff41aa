// This file and its imports run on a fresh clone: they are plain JavaScript, and load no package until it is installed.
import { readFileSync } from 'node:fs';
import { inCheckout } from './checkout.js';
import { compile } from './compile.js';
import { installDependencies } from './dependencies.js';

export const progress = (line) => console.error(line);

/** Installs and builds what is missing or stale, then runs `main`. A failure is a message, not a stack. */
export async function runScript(main) {
  try {
    checkNode();
    installDependencies(progress);
    await compile(progress);
    await main?.();
  } catch (error) {
    console.error(`Error: ${error.message}`);
    process.exitCode = 1;
  }
}

function checkNode() {
  const { engines } = JSON.parse(readFileSync(inCheckout('package.json'), 'utf8'));
  const oldest = engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    throw new Error(`this is Node ${process.versions.node}; install ${oldest} or later from https://nodejs.org`);
  }
}
