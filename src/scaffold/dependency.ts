import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isList, isRecord } from '../machinery/json.js';
import { library, readJsonObject } from './library.js';

/**
 * How the project in `dir` depends on this package: by the URL that it came from, or by its tarball, which is put into
 * the project so that it moves along and reaches a Docker build. Never by name: in a registry that is somebody else's.
 */
export function dependencyFor(dir: string): string {
  const origin = installedFrom();
  if (origin !== undefined && !origin.startsWith('file:')) return withoutPassword(origin);

  const tarball = `vendor/${library.name}-${library.version}.tgz`;
  mkdirSync(join(dir, 'vendor'), { recursive: true });
  const original = origin && resolve(library.root, '../..', origin.slice('file:'.length));
  if (original && /\.(tgz|tar\.gz)$/.test(original) && existsSync(original)) {
    cpSync(realpathSync(original), join(dir, tarball));
  } else repack(join(dir, 'vendor'));
  return `file:${tarball}`;
}

/** What npm noted beside the package. A checkout has no such note, and nor has a global install. */
function installedFrom(): string | undefined {
  const lock = resolve(library.root, '../.package-lock.json');
  if (!existsSync(lock)) return undefined;
  const { packages } = readJsonObject(lock);
  const entry = isRecord(packages) ? packages[`node_modules/${library.name}`] : undefined;
  return isRecord(entry) && typeof entry.resolved === 'string' ? entry.resolved : undefined;
}

/** A project's package.json gets committed. */
const withoutPassword = (url: string): string => url.replace(/^((?:git\+)?https?:\/\/)[^/@]*@/, '$1');

/** From a copy without scripts, which need the sources. */
function repack(destination: string): void {
  const copy = mkdtempSync(join(tmpdir(), 'repack-'));
  try {
    const { scripts, ...manifest } = library.manifest;
    for (const entry of [...(isList(manifest.files) ? manifest.files : []), 'LICENSE', 'README.md']) {
      cpSync(join(library.root, String(entry)), join(copy, String(entry)), { recursive: true });
    }
    writeFileSync(join(copy, 'package.json'), JSON.stringify(manifest, undefined, 2));
    execFileSync('npm', ['pack', '--silent', '--pack-destination', destination], { cwd: copy, stdio: 'pipe' });
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
