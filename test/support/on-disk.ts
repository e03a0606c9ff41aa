import { openBackend } from '../../src/apiserver/storage/backends/open-backend.js';
import { useStores } from '../apiserver/storage/support/stores.js';
import { usePostgres } from './postgres.js';

/** Nearly every read misses, and no change stays in memory. */
export const TINY_CACHE = { cacheBytes: 1, windowBytes: 1 };

/** Runs a suite on level and on PostgreSQL. It is given the function that makes a store and returns its URL. */
export function onEachBackend(suite) {
  describe('on level', () => {
    const { directory } = useStores();
    suite(async () => `level:${await directory()}`);
  });
  describe('on PostgreSQL', () => {
    const postgres = usePostgres();
    suite(() => postgres().createDatabase());
  });
}

/**
 * A real backend that counts in `traffic` the records and bodies that it reads, and the bytes that it is given to write.
 * `tamper` may change each record that is read, or drop it, and `tamperBody` each body.
 */
export async function observedBackend(url) {
  const inner = await openBackend(url);
  const records =
    (read) =>
    async (...args) => {
      const { at, found } = await read(...args);
      backend.traffic.records += found.length;
      return { at, found: found.flatMap((record) => backend.tamper(record) ?? []) };
    };
  const backend = {
    shared: inner.shared,
    traffic: { records: 0, bodies: 0, writtenBytes: 0 },
    tamper: (record) => record,
    tamperBody: (body) => body,
    reader: {
      summary: () => inner.reader.summary(),
      get: records((keys) => inner.reader.get(keys)),
      scan: records((bounds, limit) => inner.reader.scan(bounds, limit)),
      index: (stretches, limit) => inner.reader.index(stretches, limit),
      body: async (id) => (backend.traffic.bodies++, backend.tamperBody(await inner.reader.body(id))),
    },
    /** What `work` added to the traffic. */
    async during(work) {
      backend.traffic = { records: 0, bodies: 0, writtenBytes: 0 };
      await work();
      return backend.traffic;
    },
    snapshot: (visit) => inner.snapshot(visit),
    read: (revision, maxBytes) => inner.read(revision, maxBytes),
    append: (revision, build) =>
      inner.append(revision, (missed) => {
        const batch = build(missed);
        for (const { after } of batch?.changes ?? []) backend.traffic.writtenBytes += after?.length ?? 0;
        return batch;
      }),
    compact: (revision) => inner.compact(revision),
    close: () => inner.close(),
  };
  return backend;
}

export const flipped = (bytes) =>
  Buffer.from(bytes.map((byte, index) => (index === bytes.length - 9 ? byte ^ 1 : byte)));
