import { setMaxListeners } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import type { Resource } from '../../src/apiserver/index.js';
import { keyOf } from '../../src/apiserver/registry/stored/keys.js';
import { storeCodec } from '../../src/apiserver/registry/stored/store-codec.js';
import { openBackend } from '../../src/apiserver/storage/backends/open-backend.js';
import { Store } from '../../src/apiserver/storage/store.js';
import { parseStored } from '../../src/machinery/codec/json-text.js';
import { silentLogger } from '../../src/machinery/logger.js';
import type { VersionedObject } from '../../src/machinery/meta/types.js';
import { restaurant } from '../../src/restaurant/index.js';
import type { AggregatedServer } from '../../src/testing/index.js';
import { startPostgres } from '../../src/testing/postgres/postgres.js';
import { progress } from '../script.js';
import type { H2Client } from './h2-client.js';
import { forEachUpTo } from './measure.js';
import { GROUP, pizzasOf } from './pizzas.js';
import type { Testbed } from './testbed.js';

/** Runs a part on each backend, or on the one that `BENCH_BACKEND` names. `create` gives the URL of a new store. */
export async function onEachBackend(
  run: (backend: string, create: () => Promise<string>) => Promise<void>,
): Promise<void> {
  for (const backend of ['level', 'PostgreSQL'].filter((name) => name === (process.env.BENCH_BACKEND ?? name))) {
    const dir = await mkdtemp(join(tmpdir(), 'bench-stores-'));
    const database = backend === 'level' ? undefined : await startPostgres({ dir });
    try {
      await run(backend, async () => database?.createDatabase() ?? `level:${await mkdtemp(join(dir, 'level-'))}`);
    } finally {
      await database?.close();
      await rm(dir, { recursive: true, force: true });
    }
  }
}

/** Starts a server on a store, after stopping or killing it, and gives it as a target that is reached past the aggregator. */
export async function restartOn(
  testbed: Testbed,
  { process: daemon, port }: AggregatedServer,
  storage: string,
  { kill = false } = {},
) {
  await (kill ? daemon.kill() : daemon.stop());
  const startMs = performance.now();
  // One list of several gigabytes outlasts the usual minute.
  await daemon.start([`--storage=${storage}`, '--request-timeout=10m']);
  const readySeconds = (performance.now() - startMs) / 1000;
  // Anyone else needs a SubjectAccessReview for each new name, which would hide what the store costs.
  const client = await testbed.connect(port, testbed.plane.admin);
  return { name: 'server', pids: () => [daemon.pid], client, readySeconds };
}

interface Filling {
  readonly resources: readonly Resource[];
  readonly count: number;
  readonly perTransaction: number;
  readonly objectAt: (index: number) => VersionedObject;
}

/** Writes objects through a Store of its own, which saves the time that requests would take. */
export async function fill(storage: string, { resources, count, perTransaction, objectAt }: Filling): Promise<void> {
  const limits = { historyMs: 0 };
  const store = await Store.open({
    backend: await openBackend(storage),
    codec: storeCodec(resources),
    log: silentLogger,
    limits,
  });
  const { signal } = new AbortController();
  setMaxListeners(Infinity, signal);
  function keyFor({ kind: name, metadata }: VersionedObject): string {
    const kind = resources.find((resource) => resource.kind.name === name)?.kind;
    if (!kind) throw new Error(`${name} is not served`);
    return keyOf(kind, metadata.namespace ?? '', metadata.name ?? '');
  }
  async function write(step: number): Promise<void> {
    const first = step * perTransaction;
    const objects = Array.from({ length: Math.min(perTransaction, count - first) }, (_, offset) =>
      objectAt(first + offset),
    );
    const keys = objects.map(keyFor);
    await store.transact((tx) => objects.forEach((object) => tx.put(keyFor(object), object)), { signal, keys });
  }
  progress(`Storing ${count} objects`);
  await forEachUpTo(Math.ceil(count / perTransaction), write, 2).finally(() => store.close());
  if (!storage.startsWith('level:')) await settle(storage);
}

/** After a bulk load PostgreSQL would otherwise vacuum while it is being measured. */
async function settle(url: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query('VACUUM ANALYZE').finally(() => client.end());
}

/** A pizza as the server stores it. It is not left in the store. */
export async function samplePizza({ client }: { client: H2Client }, namespace: string): Promise<VersionedObject> {
  const pizzas = pizzasOf({ client, group: GROUP }, namespace);
  await pizzas.create('the-sample');
  const sample = parseStored(Buffer.from(await pizzas.get('the-sample')));
  await pizzas.delete('the-sample');
  return sample;
}

/** Each value of the label `shelf` is on this many pizzas, spread evenly. */
export const PIZZAS_PER_SHELF = 100;

/** They are named `p-0` and so on. */
export const fillWithPizzas = (storage: string, sample: VersionedObject, count: number): Promise<void> =>
  fill(storage, {
    resources: restaurant.resources,
    count,
    perTransaction: 1000,
    objectAt(index) {
      const labels = { app: 'menu', shelf: String(index % (count / PIZZAS_PER_SHELF)) };
      return { ...sample, metadata: { ...sample.metadata, name: `p-${index}`, uid: crypto.randomUUID(), labels } };
    },
  });
