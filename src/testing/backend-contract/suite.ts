import type { Backend } from '../../apiserver/storage/backends/backend.js';
import type { MaintainedBackend, OpenOptions } from '../../apiserver/storage/backends/maintained-backend.js';
import { appending } from './appending.js';
import { bodies } from './bodies.js';
import { compacting } from './compacting.js';
import { failing, type Fault } from './failing.js';
import { filling } from './filling.js';
import { finding } from './finding.js';
import { identifying } from './identifying.js';
import { reading } from './reading.js';
import { rebuilding } from './rebuilding.js';
import { reopening } from './reopening.js';
import { retiring, retiringShared } from './retiring.js';
import { sharing } from './sharing.js';
import { snapshots } from './snapshots.js';
import type { Fixture, TestCases } from './subject.js';

/** A new, empty database. */
export interface DatabaseUnderTest<B extends Backend = Backend> {
  /** Called again after a close, and for a shared backend also while others are open. */
  open(options?: OpenOptions): Promise<B>;
  /** Called at the end of the test, when every backend has been closed. */
  destroy?(): Promise<void>;
}

/** The test runner, and the backend to test. */
export interface BackendContractOptions<B extends Backend = Backend> {
  readonly describe: (name: string, body: () => void) => unknown;
  readonly it: (name: string, body: () => Promise<void>) => unknown;
  /** Called once for each test. */
  readonly createDatabase: () => DatabaseUnderTest<B> | Promise<DatabaseUnderTest<B>>;
  /** Whether several backends may be open on one database. */
  readonly shared: boolean;
  /** By name, such as `a full disk`. Each adds tests that a failed append loses nothing. */
  readonly faults?: Readonly<Record<string, Fault<B>>>;
}

/**
 * Declares the tests that every storage backend must pass, with any runner's `describe` and `it`.
 *
 * @example
 * ```ts
 * import { describe, it } from 'node:test';
 * import type { Backend } from 'pizza-apiserver';
 * import { backendContract } from 'pizza-apiserver/testing';
 *
 * declare function openMyBackend(name: string): Promise<Backend>;
 *
 * backendContract({
 *   describe,
 *   it,
 *   shared: false,
 *   createDatabase() {
 *     const name = crypto.randomUUID();
 *     return { open: () => openMyBackend(name) };
 *   },
 * });
 * ```
 */
export function backendContract<B extends Backend>(options: BackendContractOptions<B>): void {
  const faults = Object.entries(options.faults ?? {}).map(
    ([name, fault]) => [`after ${name}`, failing(fault)] as const,
  );
  declareTests<B>(options, {
    appending,
    reading,
    snapshots,
    compacting,
    reopening,
    'its reader, if it has one': withReader({ ...finding, ...bodies }),
    ...(options.shared ? { sharing } : {}),
    ...Object.fromEntries(faults),
  });
}

/** Declares the further tests for a backend that can be restored into and copied. `open` must heed its options. */
export function maintenanceContract<B extends MaintainedBackend>(options: BackendContractOptions<B>): void {
  declareTests<B>(options, {
    filling,
    identifying,
    'its reader, if it has one': withReader(rebuilding),
    retiring: { ...retiring, ...(options.shared ? retiringShared : {}) },
  });
}

/** Only an open backend can say whether it has a reader. */
const withReader = <B extends Backend>(cases: TestCases<B>): TestCases<B> =>
  Object.fromEntries(
    Object.entries(cases).map(([name, test]) => [
      name,
      (fixture: Fixture<B>) => (fixture.backend.reader ? test(fixture) : Promise.resolve()),
    ]),
  );

function declareTests<B extends Backend>(
  { describe, it, createDatabase, shared }: BackendContractOptions<B>,
  groups: Readonly<Record<string, TestCases<B>>>,
): void {
  for (const [group, cases] of Object.entries(groups)) {
    describe(group, () => {
      for (const [name, test] of Object.entries(cases)) {
        it(name, async () => runOn(await createDatabase(), shared, test));
      }
    });
  }
}

async function runOn<B extends Backend>(
  database: DatabaseUnderTest<B>,
  shared: boolean,
  test: TestCases<B>[string],
): Promise<void> {
  const opened: B[] = [];
  const open = async (options?: OpenOptions): Promise<B> => {
    const backend = await database.open(options);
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
