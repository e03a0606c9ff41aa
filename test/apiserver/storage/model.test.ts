import { expect } from 'chai';
import fc from 'fast-check';
import { MemoryBackend, memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { openBackend } from '../../../src/apiserver/storage/backends/open-backend.js';
import { Store } from '../../../src/apiserver/storage/store.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { usePostgres } from '../../support/postgres.js';
import { labelledCodec } from './support/labelled-codec.js';
import { NO_POLLING, scanned, signal, textOf, useStores } from './support/stores.js';

const KEYS = ['g/k/a/x', 'g/k/a/xx', 'g/k/a/y', 'g/k/ab/x', 'g/k/b/x', 'g/other/x'];
const WINDOW_BYTES = 9000;
/** A window of that size holds at least this many of the test's changes. */
const CHANGES_KEPT = 10;

const key = fc.constantFrom(...KEYS);
const range = fc.constantFrom({ prefix: 'g/' }, { prefix: 'g/k/' }, { prefix: 'g/k/a/' }, { key: 'g/k/a/x' });
const server = fc.nat(1);
const age = fc.nat(25);
const [color, size] = [fc.constantFrom('red', 'blue', 'green'), fc.constantFrom('s', 'l')];
const object = fc.record({ color, size, pad: fc.constantFrom(undefined, 'one', 'two') });
const wanted = fc.array(
  fc.oneof(
    fc.record({
      of: fc.constant('label'),
      name: fc.constant('color'),
      values: fc.array(color, { minLength: 1, maxLength: 2 }),
    }),
    fc.record({ of: fc.constant('field'), name: fc.constant('size'), values: fc.tuple(size) }),
  ),
  { maxLength: 2 },
);
const transaction = fc.record({
  server,
  writes: fc.array(fc.record({ key, object: fc.option(object, { nil: undefined, freq: 3 }) }), { maxLength: 3 }),
  ending: fc.constantFrom('commit', 'commit', 'commit', 'refuse', 'dry run'),
});
const step = (type, fields, weight) => ({ weight, arbitrary: fc.record({ type: fc.constant(type), ...fields }) });
const afterKey = fc.option(key, { nil: undefined });
const steps = fc.array(
  fc.oneof(
    step('transact', { transactions: fc.array(transaction, { minLength: 1, maxLength: 6 }) }, 4),
    step('list', { server, range, age, afterKey, wanted, limit: fc.integer({ min: 1, max: 4 }) }, 4),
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

  write(key, object) {
    const revision = this.revision + 1;
    const before = this.textAt(key);
    if (before || object)
      this.changes.push({ key, revision, before, after: object && JSON.stringify({ revision, ...object }) });
  }

  events(range, after, through = this.revision) {
    return this.changes.filter(({ key, revision }) => holds(range, key) && revision > after && revision <= through);
  }
}

const holds = (range, key) => (range.key ? key === range.key : key.startsWith(range.prefix));
const meets = (wanted) => (text) => wanted.every(({ name, values }) => values.includes(JSON.parse(text)[name]));

/** Stores on one database, and the model that they must agree with. */
class World {
  model = new Model();
  stores = [];
  watches = [];

  constructor({ connect, servers, limits, seen }) {
    Object.assign(this, { connect, servers, limits, seen });
  }

  storeOf(server) {
    return this.stores[server % this.servers];
  }

  async restart({ server }) {
    const old = this.storeOf(server);
    await old?.close();
    this.watches = this.watches.filter(({ store }) => store !== old);
    const limits = { ...NO_POLLING, windowBytes: WINDOW_BYTES, maxBatchTransactions: 3, ...this.limits };
    const options = { backend: await this.connect(), codec: labelledCodec(), log: silentLogger, limits };
    this.stores[server % this.servers] = await Store.open(options);
  }

  async transact({ transactions }) {
    const { model } = this;
    const refusal = new Error('refused');
    const outcomes = transactions.map(({ server, writes, ending }) => {
      const run = (tx) => {
        // Transactions run in the order of their commits, so each must see the model as it is by then.
        const states = writes.map(({ key }) => textOf(tx.get(key)));
        if (ending !== 'dry run') expect(states).to.deep.equal(writes.map(({ key }) => model.textAt(key)));
        for (const { key, object } of writes) {
          if (object) tx.put(key, object);
          else tx.delete(key);
          if (ending === 'commit') model.write(key, object);
        }
        if (ending === 'refuse') throw refusal;
        return ending;
      };
      const outcome = this.storeOf(server).transact(run, { signal, dryRun: ending === 'dry run' });
      return outcome.catch((error) => (error === refusal ? 'refuse' : error));
    });
    // Reads that race with the writes must not leave an old state in the cache.
    const reads = this.stores.flatMap((store) => KEYS.map((key) => store.read(key, signal)));
    expect(await Promise.all(outcomes)).to.deep.equal(transactions.map(({ ending }) => ending));
    await Promise.all(reads);
    for (const store of this.stores) {
      const states = await Promise.all(KEYS.map((key) => store.read(key, signal, { latest: true })));
      expect(states.map(textOf)).to.deep.equal(KEYS.map((key) => model.textAt(key)));
      expect(store.revision).to.equal(model.revision);
    }
  }

  async list({ server, age, ...query }) {
    const { range, afterKey = '', wanted } = query;
    const store = this.storeOf(server);
    const revision = Math.max(1, this.model.revision - age);
    const keys = KEYS.filter((key) => holds(range, key) && this.model.textAt(key, revision));
    const expected = keys.filter((key) => key > afterKey).map((key) => this.model.textAt(key, revision));
    let texts, count;
    try {
      const snapshot = store.snapshot(revision);
      texts = await Promise.all((await scanned(snapshot, query)).map((entry) => wholeText(store, entry)));
      count = range.prefix ? await snapshot.count(range.prefix, signal) : keys.length;
    } catch (error) {
      return this.#expectExpiry(error, revision, 'expired list');
    }
    expect(texts.filter(meets(wanted))).to.deep.equal(expected.filter(meets(wanted)));
    expect(count).to.equal(keys.length);
    if (age > 0 && expected.length > 0) this.seen.add('past list');
    if (texts.length < expected.length) this.seen.add('list by the index');
  }

  watch({ server, range, age }) {
    const [store, from] = [this.storeOf(server), Math.max(1, this.model.revision - age)];
    this.watches.push({ store, range, from, watcher: store.watch(range, from) });
  }

  async drain() {
    for (const watch of this.watches) {
      const { store, range, from, watcher } = watch;
      expect(this.model.events(range, from, watcher.revision)).to.deep.equal([], 'a bookmark would skip these');
      const [owed, events] = [this.model.events(range, from), []];
      try {
        while (events.length < owed.length) {
          for (const { key, revision, before, after } of await watcher.next(signal)) {
            events.push({
              key,
              revision,
              before: await wholeText(store, before),
              after: await wholeText(store, after),
            });
          }
        }
      } catch (error) {
        this.#expectExpiry(error, from, 'expired watch');
        this.watches = this.watches.filter((other) => other !== watch);
        continue;
      }
      expect(events).to.deep.equal(owed);
      watch.from = watcher.revision;
      if (events.length > 0) this.seen.add('events');
    }
  }

  /** With no time for history, a Store keeps a window's worth of what it has seen written. */
  #expectExpiry(error, revision, what) {
    if (error.code !== 410 || this.limits.historyMs !== 0) throw error;
    expect(revision).to.be.below(Math.max(this.model.revision - CHANGES_KEPT, this.restartedAt));
    this.seen.add(what);
  }
}

const wholeText = async (store, entry) => entry && textOf(await store.load(entry, signal));

/** `create` makes a database, and gives the function that connects to it. Gives what kinds of outcome came up. */
async function check({ create, servers = 2, limits = {}, runs }) {
  const seen = new Set();
  const property = fc.asyncProperty(steps, async (steps) => {
    const world = new World({ connect: await create(), servers, limits, seen });
    try {
      for (const step of [
        { type: 'restart', server: 0 },
        { type: 'restart', server: 1 },
        ...steps,
        { type: 'drain' },
      ]) {
        if (step.type === 'restart') world.restartedAt = world.model.revision;
        await world[step.type](step);
      }
    } finally {
      await Promise.all(world.stores.map((store) => store.close()));
    }
  });
  await fc.assert(property, { seed: 20_250_101, numRuns: runs, endOnFailure: true });
  return [...seen];
}

describe('Stores agree with a list of all changes, through any mix of transactions, lists, watches and restarts', () => {
  const { directory } = useStores();
  const inMemory =
    (database = memoryDatabase()) =>
    () =>
      new MemoryBackend(database, { shared: true });
  const at = (url) => () => openBackend(url);
  const ALWAYS = ['past list', 'events'];
  const caches = { nothing: 1, 'a few objects': 3000, everything: 1e6 };

  it('with no reader', async () => {
    expect(await check({ create: inMemory, runs: 100 })).to.have.members(ALWAYS);
  });

  it('with no time for history', async () => {
    const seen = await check({ create: inMemory, limits: { historyMs: 0 }, runs: 200 });
    expect(seen).to.have.members([...ALWAYS, 'expired list', 'expired watch']);
  });

  for (const [what, cacheBytes] of Object.entries(caches)) {
    it(`on level, with a cache that holds ${what}`, async () => {
      const create = async () => at(`level:${await directory()}`);
      const seen = await check({ create, servers: 1, limits: { cacheBytes }, runs: 20 });
      expect(seen).to.include.members(cacheBytes === 1 ? [...ALWAYS, 'list by the index'] : ALWAYS);
    });
  }

  describe('on PostgreSQL', () => {
    const postgres = usePostgres();
    for (const [what, cacheBytes] of Object.entries(caches)) {
      it(`with a cache that holds ${what}`, async () => {
        const create = async () => at(await postgres().createDatabase());
        const seen = await check({ create, limits: { cacheBytes }, runs: 10 });
        expect(seen).to.include.members(cacheBytes === 1 ? [...ALWAYS, 'list by the index'] : ALWAYS);
      }).timeout(90_000);
    }
  });
});
