#!/usr/bin/env node
import { readFile } from 'node:fs/promises';
import { constants } from 'node:os';
import { existsSync } from 'node:fs';

// A container's first process ignores a signal that has no listener, and the imports below take a second to load.
if (process.pid === 1) {
  for (const signal of ['SIGTERM', 'SIGINT'] as const) {
    process.on(signal, () => {
      if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
    });
  }
}
const { runCommandLine } = await import('./apiserver/index.js');
const { restaurant } = await import('./restaurant/index.js');
const { controllers } = await import('./restaurant/controllers/index.js');

// The image leaves the tools for developers out.
const hasTools = existsSync(new URL('scaffold', import.meta.url));
const commands = hasTools ? (await import('./scaffold/commands.js')).projectCommands : [];

const manifest: unknown = JSON.parse(await readFile(new URL('../package.json', import.meta.url), 'utf8'));
const version = manifest instanceof Object && 'version' in manifest ? String(manifest.version) : 'unknown';

await runCommandLine({ name: 'pizza-apiserver', version, ...restaurant, controllers, commands });
