import { setMaxListeners } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { MemoryBackend } from '../../../../src/apiserver/storage/backends/memory.js';
import { Store } from '../../../../src/apiserver/storage/store.js';
import { silentLogger } from '../../../../src/machinery/logger.js';

/** Stores text, as `TEXT@REVISION`. */
export const codec = {
  encode: (_key, text, revision) => ({ bytes: Buffer.from(`${text}@${revision ?? 'dry'}`), labels: undefined }),
  revive: (_key, bytes) => ({ bytes, labels: undefined }),
  labelsOf: () => undefined,
  fingerprintsOf: () => undefined,
};

export const signal = new AbortController().signal;
setMaxListeners(0, signal);
export const ALL = { prefix: 'k/' };
/** Room for three small changes. */
export const SMALL_WINDOW = { windowBytes: 1800, historyMs: 0 };
export const NO_POLLING = { pollIntervalMs: 3_600_000 };

/** Gives functions that open stores and make directories, which are cleared away after each test. */
export function useStores() {
  const cleanUps = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });
  return {
    async open(backend = new MemoryBackend(), limits = {}, options = {}) {
      const store = await Store.open({ backend, codec, log: silentLogger, limits, ...options });
      cleanUps.push(() => store.close());
      return store;
    },
    async directory() {
      const path = await mkdtemp(join(tmpdir(), 'store-'));
      cleanUps.push(() => rm(path, { recursive: true }));
      return path;
    },
  };
}

export const put = (store, key, text) => store.transact((tx) => tx.put(key, text), { signal });
export const remove = (store, key) => store.transact((tx) => tx.delete(key), { signal });

/** Of an object or an entry. */
export const textOf = (state) => (state?.head ?? state)?.bytes.toString();
export const got = async (store, key) => textOf(await store.read(key, signal));
export async function scanned(snapshot, query) {
  const all = [];
  for await (const { entries } of snapshot.scan({ signal, ...query })) all.push(...entries);
  return all;
}
export const listed = async (snapshot, range = ALL, afterKey = undefined) =>
  (await scanned(snapshot, { range, afterKey })).map(textOf);
export const described = (changes) =>
  changes.map(
    ({ key, revision, before, after }) => `${revision} ${key}: ${textOf(before) ?? '-'} > ${textOf(after) ?? '-'}`,
  );

export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('expected a failure')),
    (error) => error,
  );

/** Whether a promise is still pending once all work that waits for nothing has run. */
export async function isPending(promise) {
  let pending = true;
  const settle = () => (pending = false);
  promise.then(settle, settle);
  for (let count = 0; count < 5; count++) await setImmediate();
  return pending;
}

export async function until(condition) {
  while (!(await condition())) await setImmediate();
}

export async function collectGarbage() {
  setFlagsFromString('--expose-gc');
  // A weak reference holds until the end of the task in which it was last used.
  await setImmediate();
  runInNewContext('gc')();
}
