import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { isRecord } from '../machinery/json.js';

export function readJsonObject(path: string): Record<string, unknown> {
  const value: unknown = JSON.parse(readFileSync(path, 'utf8'));
  if (!isRecord(value)) throw new Error(`${path} does not hold a JSON object`);
  return value;
}

const root = resolve(import.meta.dirname, '../..');
const manifest = readJsonObject(resolve(root, 'package.json'));

/** This package, wherever it is installed. */
export const library = { root, manifest, name: String(manifest.name), version: String(manifest.version) };

/** The versions of a tool that this package is developed with. */
export function rangeOf(name: string): string {
  const range = isRecord(manifest.devDependencies) ? manifest.devDependencies[name] : undefined;
  if (typeof range !== 'string') throw new Error(`${library.name} does not depend on ${name}`);
  return range;
}
