import { expect } from 'chai';
import fc from 'fast-check';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { Store } from '../../../src/apiserver/storage/store.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { codec, described, listed, NO_POLLING, signal, textOf } from './support/stores.js';

const KEYS = ['k/a/x', 'k/a/xx', 'k/a/y', 'k/ab/x', 'k/b/x', 'other/x'];
const WINDOW_BYTES = 6000;
/** A window of that size holds at least this many of the test's changes. */
const CHANGES_KEPT = 10;

const key = fc.constantFrom(...KEYS);
const range = fc.constantFrom({ prefix: 'k/' }, { prefix: 'k/a/' }, { key: 'k/a/x' }, { key: 'other/x' });
const server = fc.nat(1);
const age = fc.nat(15);
const transaction = fc.record({
  server,
  writes: fc.array(fc.record({ key, deletes: fc.boolean() }), { maxLength: 3 }),
  ending: fc.constantFrom('commit', 'commit', 'commit', 'refuse', 'dry run'),
});
const step = (type, fields, weight) => ({ weight, arbitrary: fc.record({ type: fc.constant(type), ...fields }) });
const steps = fc.array(
  fc.oneof(
    step('transact', { transactions: fc.array(transaction, { minLength: 1, maxLength: 6 }) }, 4),
    step('list', { server, range, age, afterKey: fc.option(key, { nil: undefined }) }, 2),
    step('watch', { server, range, age }, 2),
    step('drain', {}, 2),
    step('restart', { server }, 1),
  ),
  { maxLength: 40, size: 'max' },
);

/** The model is a list of all changes. A state is found by replaying it. */
class Model {
  changes = [];

  get revision() {
    return this.changes.length + 1;
  }

  textAt(key, revision = this.revision) {
    return this.changes.findLast((change) => change.key === key && change.revision <= revision)?.after;
  }

  write(key, deletes) {
    const revision = this.revision + 1;
    const before = this.textAt(key);
    if (before || !deletes) this.changes.push({ key, revision, before, after: deletes ? undefined : `v@${revision}` });
  }

  events(range, after, through = this.revision) {
    return this.changes
      .filter(({ key, revision }) => holds(range, key) && revision > after && revision <= through)
      .map(({ key, revision, before, after }) => `${revision} ${key}: ${before ?? '-'} > ${after ?? '-'}`);
  }
}

const holds = (range, key) => (range.key ? key === range.key : key.startsWith(range.prefix));

/** Two Stores on one database, and the model that they must agree with. */
class World {
  model = new Model();
  database = memoryDatabase();
  stores = [];
  watches = [];

  constructor(seen) {
    this.seen = seen;
  }

  async restart({ server }) {
    await this.stores[server]?.close();
    this.watches = this.watches.filter((watch) => watch.server !== server);
    const backend = new MemoryBackend(this.database, { shared: true });
    const limits = { ...NO_POLLING, windowBytes: WINDOW_BYTES, historyMs: 0, maxBatchTransactions: 3 };
    this.stores[server] = await Store.open({ backend, codec, log: silentLogger, limits });
  }

  async transact({ transactions }) {
    const { model } = this;
    const refusal = new Error('refused');
    const outcomes = transactions.map(({ server, writes, ending }) => {
      const run = (tx) => {
        // Transactions run in the order of their commits, so each must see the model as it is by then.
        if (ending !== 'dry run') {
          expect(KEYS.map((key) => textOf(tx.get(key)))).to.deep.equal(KEYS.map((key) => model.textAt(key)));
        }
        for (const { key, deletes } of writes) {
          if (deletes) tx.delete(key);
          else tx.put(key, 'v');
          if (ending === 'commit') model.write(key, deletes);
        }
        if (ending === 'refuse') throw refusal;
        return ending;
      };
      const outcome = this.stores[server].transact(run, { signal, dryRun: ending === 'dry run' });
      return outcome.catch((error) => (error === refusal ? 'refuse' : error));
    });
    expect(await Promise.all(outcomes)).to.deep.equal(transactions.map(({ ending }) => ending));
    for (const store of this.stores) {
      await store.refresh(signal);
      expect(store.revision).to.equal(model.revision);
    }
  }

  async list({ server, range, age, afterKey }) {
    const revision = Math.max(1, this.model.revision - age);
    const expected = KEYS.filter((key) => holds(range, key) && key > (afterKey ?? ''))
      .map((key) => this.model.textAt(key, revision))
      .filter(Boolean);
    let snapshot;
    try {
      snapshot = this.stores[server].snapshot(revision);
    } catch (error) {
      return this.#expectExpiry(error, revision, 'expired list');
    }
    expect(await listed(snapshot, range, afterKey)).to.deep.equal(expected);
    expect(snapshot.count(range, afterKey)).to.equal(expected.length);
    if (age > 0 && expected.length > 0) this.seen.add('past list');
  }

  watch({ server, range, age }) {
    const from = Math.max(1, this.model.revision - age);
    this.watches.push({
      server,
      range,
      from,
      watcher: this.stores[server].watch(range, from),
      fresh: age <= CHANGES_KEPT,
    });
  }

  async drain() {
    for (const watch of this.watches) {
      const { range, from, watcher } = watch;
      expect(this.model.events(range, from, watcher.revision)).to.deep.equal([], 'a bookmark would skip these');
      const owed = this.model.events(range, from);
      if (owed.length === 0) continue;
      const changes = await watcher.next(signal).catch((error) => {
        // Only a change of its own may cost a watcher its place.
        this.#expectExpiry(error, watch.fresh ? parseInt(owed[0]) - 1 : from, 'expired watch');
        this.watches = this.watches.filter((other) => other !== watch);
      });
      if (!changes) continue;
      expect(described(changes)).to.deep.equal(owed);
      expect(watcher.revision).to.equal(this.model.revision);
      Object.assign(watch, { from: this.model.revision, fresh: true });
      this.seen.add('events');
    }
  }

  #expectExpiry(error, revision, what) {
    expect(error).to.include({ code: 410 });
    expect(revision).to.be.below(this.model.revision - CHANGES_KEPT);
    this.seen.add(what);
  }
}

describe('two Stores on one database', () => {
  it('agree with a list of all changes, through any mix of transactions, lists, watches and restarts', async () => {
    const seen = new Set();
    const property = fc.asyncProperty(steps, async (steps) => {
      const world = new World(seen);
      try {
        for (const server of [0, 1]) await world.restart({ server });
        for (const step of [...steps, { type: 'drain' }]) await world[step.type](step);
      } finally {
        await Promise.all(world.stores.map((store) => store.close()));
      }
    });
    await fc.assert(property, { seed: 20_250_101, numRuns: 200 });
    expect([...seen]).to.have.members(['past list', 'expired list', 'events', 'expired watch']);
  });
});
