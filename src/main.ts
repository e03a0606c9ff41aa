#!/usr/bin/env node
import { readFile } from 'node:fs/promises';
import { runCommandLine } from './apiserver/index.js';
import { restaurant } from './restaurant/index.js';

const manifest: unknown = JSON.parse(await readFile(new URL('../package.json', import.meta.url), 'utf8'));
const version = manifest instanceof Object && 'version' in manifest ? String(manifest.version) : 'unknown';

await runCommandLine({ name: 'pizza-apiserver', version, ...restaurant });
