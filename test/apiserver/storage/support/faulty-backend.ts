import { MemoryBackend, memoryDatabase } from '../../../../src/apiserver/storage/backends/memory.js';

/** Holds up one call. `reached` resolves when the call is there; `open` lets it go on, and `fail` makes it reject. */
function gate() {
  const controls = {};
  const passed = new Promise((open, fail) => Object.assign(controls, { open, fail }));
  controls.reached = new Promise((arrive) => {
    controls.pass = () => (arrive(), passed);
  });
  return controls;
}

/** A memory backend that sends no notifications, and that a test can cut off, or hold at a chosen step. */
export function faultyBackend(database = memoryDatabase(), { shared = false } = {}) {
  const inner = new MemoryBackend(database, { shared });
  const gates = new Map();
  const step = async (name) => {
    backend.calls[name] = (backend.calls[name] ?? 0) + 1;
    if (backend.down) throw new Error('no route to db.internal');
    const held = gates.get(name);
    gates.delete(name);
    await held?.pass();
  };
  const backend = {
    shared,
    down: false,
    calls: {},
    /** Holds the next call that gets to `snapshot`, `read-reply`, `lock`, `sync`, `append-reply` or `compact`. */
    hold(name) {
      gates.set(name, gate());
      return gates.get(name);
    },
    async snapshot(visit) {
      await step('snapshot');
      return inner.snapshot(visit);
    },
    async read(revision) {
      const page = await inner.read(revision);
      await step('read-reply');
      return page;
    },
    async append(revision, build) {
      await step('lock');
      const batch = build(await inner.read(revision));
      if (!batch) return;
      await step('sync');
      await inner.append(revision, ({ head }) => {
        if (head.commit !== batch.parent.commit) throw new Error('the lock was lost');
        return batch;
      });
      await step('append-reply');
    },
    async compact(revision) {
      await step('compact');
      return inner.compact(revision);
    },
    close: () => inner.close(),
  };
  return backend;
}

/** Gives a function that takes the database back to how it is now, like a failover to a standby that lags. */
export function standby(database) {
  const copy = { head: database.head, objects: new Map(database.objects), log: [...database.log] };
  return () => Object.assign(database, copy);
}
