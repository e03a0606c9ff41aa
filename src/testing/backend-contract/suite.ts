import type { Backend } from '../../apiserver/storage/backend.js';
import { appending } from './appending.js';
import { compacting } from './compacting.js';
import { reading } from './reading.js';
import { reopening } from './reopening.js';
import { sharing } from './sharing.js';
import { snapshots } from './snapshots.js';
import type { Behaviours } from './subject.js';

/** A new, empty database. */
export interface DatabaseUnderTest {
  /** Called again after a close, and for a shared backend also while others are open. */
  open(): Promise<Backend>;
  /** Called at the end of the test, when every backend has been closed. */
  destroy?(): Promise<void>;
}

export interface BackendContractOptions {
  readonly describe: (name: string, body: () => void) => unknown;
  readonly it: (name: string, body: () => Promise<void>) => unknown;
  /** Called once for each test. */
  readonly createDatabase: () => DatabaseUnderTest | Promise<DatabaseUnderTest>;
  /** Whether several backends may be open on one database. */
  readonly shared: boolean;
}

/** Declares the tests that every storage backend must pass, with any runner's `describe` and `it`. */
export function backendContract({ describe, it, createDatabase, shared }: BackendContractOptions): void {
  const groups = { appending, reading, snapshots, compacting, reopening, ...(shared ? { sharing } : {}) };
  for (const [group, behaviours] of Object.entries(groups)) {
    describe(group, () => {
      for (const [name, test] of Object.entries(behaviours)) {
        it(name, async () => runOn(await createDatabase(), shared, test));
      }
    });
  }
}

async function runOn(database: DatabaseUnderTest, shared: boolean, test: Behaviours[string]): Promise<void> {
  const opened: Backend[] = [];
  const open = async (): Promise<Backend> => {
    const backend = await database.open();
    opened.push(backend);
    if (backend.shared !== shared) throw new Error(`the backend says shared: ${String(backend.shared)}`);
    return backend;
  };
  try {
    await test({ backend: await open(), open });
  } finally {
    await Promise.all(opened.map((backend) => backend.close()));
    await database.destroy?.();
  }
}
