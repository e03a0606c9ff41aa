import { mock } from 'node:test';
import { expect } from 'chai';
import { memoryDatabase } from '../../../src/apiserver/storage/backends/memory.js';
import { faultyBackend, standby } from './support/faulty-backend.js';
import { ALL, described, failureOf, listed, NO_POLLING, put, signal, until, useStores } from './support/stores.js';

const DAY_MS = 86_400_000;

describe('a Store that jumps ahead when it starts', () => {
  const { open } = useStores();
  let database, nowMs;
  beforeEach(() => {
    [database, nowMs] = [memoryDatabase(), 1_800_000_000_000];
    mock.method(Date, 'now', () => nowMs);
  });
  afterEach(() => mock.restoreAll());

  async function start(clockStepMs = 1000) {
    nowMs += clockStepMs;
    const store = await open(faultyBackend(database, { shared: true }), NO_POLLING);
    await store.jumpAhead();
    return store;
  }
  const codeOfWatch = async (store, revision) => (await failureOf(store.watch(ALL, revision).next(signal))).code;

  it('goes on from the microseconds since 1970', async () => {
    const store = await start();
    expect(store.revision).to.equal(1_800_000_001_000_000);
    expect((await put(store, 'k/a', 'one')).revision).to.equal(1_800_000_001_000_001);
  });

  it('keeps the watches and snapshots from before, on a running Store and on a new one', async () => {
    const running = await start();
    const before = running.revision;
    const one = await put(running, 'k/a', 'one');
    const waiting = running.watch(ALL, one.revision).next(signal);
    const two = await put(await start(), 'k/a', 'two');
    await running.refresh(signal);

    const update = `${two.revision} k/a: one@${one.revision} > two@${two.revision}`;
    expect(described(await waiting)).to.deep.equal([update]);
    for (const store of [running, await start()]) {
      expect(described(await store.watch(ALL, before).next(signal))).to.deep.equal([
        `${one.revision} k/a: - > one@${one.revision}`,
        update,
      ]);
      expect(await listed(store.snapshot(one.revision))).to.deep.equal([`one@${one.revision}`]);
    }
  });

  it("moves a quiet watcher's bookmark to a revision that can be watched from", async () => {
    const running = await start();
    const watcher = running.watch(ALL, running.revision);
    const next = await start();
    await running.refresh(signal);
    expect(watcher.revision).to.equal(next.revision);
    const { revision } = await put(next, 'k/a', 'one');
    expect(await (await start()).watch(ALL, watcher.revision).next(signal)).to.have.nested.property(
      '[0].revision',
      revision,
    );
  });

  for (const [clock, stepMs] of [
    ['is right', 1000],
    ['stands still', 0],
    ['is a year behind', -365 * DAY_MS],
  ]) {
    it(`reuses no revision of a lost history, and answers each with 410, with a clock that ${clock}`, async () => {
      const first = await start();
      const kept = await put(first, 'k/a', 'kept');
      const putBack = standby(database);
      const lost = [(await put(first, 'k/a', 'lost')).revision];
      lost.push((await put(await start(DAY_MS), 'k/a', 'lost after a restart')).revision);
      putBack();

      const restored = await start(stepMs);
      expect(await listed(restored.snapshot())).to.deep.equal([`kept@${kept.revision}`]);
      for (const store of [restored, await start(stepMs)]) {
        expect((await put(store, 'k/a', 'new')).revision).to.not.be.oneOf(lost);
        for (const revision of lost) expect(await codeOfWatch(store, revision)).to.equal(410);
        expect((await failureOf((async () => listed(store.snapshot(lost[0])))())).code).to.equal(410);
      }
    });
  }

  const absences = {
    async 'cut off'(store, backend) {
      backend.down = true;
      await failureOf(store.refresh(signal));
      backend.down = false;
    },
    frozen() {
      const thawMs = performance.now() + 10 * NO_POLLING.pollIntervalMs;
      mock.method(performance, 'now', () => thawMs);
    },
  };
  for (const [how, beAbsent] of Object.entries(absences)) {
    it(`jumps again, once, if it was ${how} while writes were made and lost`, async () => {
      const writer = await start();
      const backend = faultyBackend(database, { shared: true });
      const absent = await open(backend, NO_POLLING);
      nowMs += 1000;
      await absent.jumpAhead();
      const putBack = standby(database);
      const lost = await put(writer, 'k/a', 'lost');
      putBack();
      nowMs += 1000;
      await beAbsent(absent, backend);

      expect(lost.revision).to.equal(1_800_000_002_000_001);
      expect((await put(absent, 'k/a', 'new')).revision).to.equal(1_800_000_003_000_001);
      expect((await put(absent, 'k/a', 'newer')).revision).to.equal(1_800_000_003_000_002);
      expect(await codeOfWatch(absent, lost.revision)).to.equal(410);
    });
  }

  it('serves reads and refuses writes while it cannot jump, and recovers with no write to prompt it', async () => {
    await put(await start(), 'k/a', 'one');
    const backend = faultyBackend(database, { shared: true });
    let isReadOnly = true;
    const append = (revision, build) =>
      backend.append(revision, (missed) => {
        const batch = build(missed);
        if (batch && isReadOnly) throw new Error('read-only');
        return batch;
      });
    const store = await open({ ...backend, append }, { pollIntervalMs: 10 });
    expect((await failureOf(store.jumpAhead())).code).to.equal(503);
    expect((await failureOf(put(store, 'k/a', 'two'))).code).to.equal(503);
    await store.refresh(signal);
    expect(await listed(store.snapshot())).to.deep.equal(['one@1800000001000001']);
    expect(store.isAvailable).to.equal(false);

    [isReadOnly, nowMs] = [false, nowMs + 1000];
    await until(() => store.revision >= 1_800_000_002_000_000);
    expect(store.isAvailable).to.equal(true);
  });

  it('ends a watch that was waiting for a revision which it skips', async () => {
    const running = await start();
    const watcher = running.watch(ALL, running.revision + 5);
    const failure = failureOf(watcher.next(signal));
    await start();
    await running.refresh(signal);
    expect((await failure).code).to.equal(410);
    expect(watcher.revision).to.equal(1_800_000_001_000_005);
  });

  it("serves a watch from another Store's jump that it has not heard of yet", async () => {
    const behind = await start();
    const ahead = await start(DAY_MS);
    const watcher = behind.watch(ALL, ahead.revision);
    const { revision } = await put(ahead, 'k/a', 'one');
    expect(described(await watcher.next(signal))).to.deep.equal([`${revision} k/a: - > one@${revision}`]);
  });

  it('still refuses what the oldest of very many jumps skipped', async () => {
    const store = await start();
    const skipped = store.revision + 1;
    for (let count = 0; count < 1100; count++) {
      nowMs++;
      await store.jumpAhead();
    }
    expect(await codeOfWatch(store, skipped)).to.equal(410);
    expect(store.snapshot(store.revision - 1000).revision).to.equal(store.revision - 1000);
  });

  it('refuses a clock so far ahead that revisions would lose their precision', async () => {
    expect((await failureOf(start(300 * 365 * DAY_MS))).cause.message).to.include("check this machine's clock");
    expect(database.head.revision).to.equal(1);
  });
});
