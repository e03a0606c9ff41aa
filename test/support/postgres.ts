import { mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPostgres, type Postgres } from '../../src/testing/postgres/postgres.js';
import { programs } from '../../src/testing/programs/catalog.js';
import { runOrThrow } from '../../src/testing/programs/child.js';
import { acquireOrSkip } from '../e2e/support/programs.js';

/** The instance that a mocha run shares. A test that stops or pauses it brings it back. */
export let postgres: Postgres;

let starting;

/** Starts an instance in a folder of its own. `remove` ends it and deletes the folder. */
export async function startScratchPostgres(options = {}) {
  const dir = await mkdtemp(join(tmpdir(), 'postgres-'));
  const removeDir = () => rm(dir, { recursive: true, force: true });
  const instance = await startPostgres({ dir, ...options }).catch(async (error) => {
    await removeDir();
    throw error;
  });
  return { instance, remove: () => instance.close().then(removeDir) };
}

/** Copies the data directory, and gives the function that puts the copy back. Each restarts the instance. */
export async function takeSnapshot(instance: Postgres) {
  const { dataDir } = instance;
  const copy = `${dataDir}.copy`;
  await instance.stop();
  await runOrThrow(['cp', '-Rp', dataDir, copy], {});
  await instance.start();
  return async function putBack() {
    await instance.stop('immediate');
    await rm(dataDir, { recursive: true });
    await rename(copy, dataDir);
    await instance.start();
  };
}

/** Call it in a `describe`. `postgres` is set before its tests run, and is also what the returned function gives. */
export function usePostgres() {
  before('start PostgreSQL', async function () {
    // An install and each step of the start have their own limits.
    this.timeout(0);
    await acquireOrSkip(this, [programs.postgres]);
    starting ??= startShared(this.test.parent);
    await starting;
  });
  return () => postgres;
}

async function startShared(suite) {
  const { instance, remove } = await startScratchPostgres();
  postgres = instance;
  let root = suite;
  while (root.parent) root = root.parent;
  root.afterAll('stop PostgreSQL', remove);
}
