import { expect } from 'chai';
import { ApiError, runReconcileLoop } from '../../../src/client/index.js';
import { recordingLogger } from '../fake-cluster.js';
import { manualClock, settle } from './manual-clock.js';

describe('runReconcileLoop', () => {
  let clock, log, stop, loop, sync, enqueue, seen;
  afterEach(() => {
    stop.abort();
    return loop;
  });

  function start(reconcile, workers = 1) {
    [clock, log, stop, seen] = [manualClock(), recordingLogger(), new AbortController(), []];
    const trigger = {
      whenSynced: () => new Promise<void>((resolve) => (sync = resolve)),
      subscribe(add) {
        enqueue = (name) => add({ metadata: { name, namespace: 'n' } });
        return () => (enqueue = undefined);
      },
    };
    loop = runReconcileLoop({
      name: 'test',
      triggers: [trigger],
      workers,
      clock,
      log,
      signal: stop.signal,
      async reconcile({ namespace, name }, signal) {
        seen.push(`${namespace}/${name} at ${clock.elapsedMs()}`);
        return reconcile(signal);
      },
    });
  }

  it('starts only when its informers have synced', async () => {
    start(() => undefined);
    enqueue('a');
    await clock.advance(10);
    sync();
    await settle();
    expect(seen).to.deep.equal(['n/a at 10']);
  });

  it('retries with backoff, quietly after a conflict, and comes back when asked to', async () => {
    const outcomes = [new Error('no'), new ApiError(409, { reason: 'Conflict' }), { requeueAfterMs: 100 }];
    start(() => {
      const outcome = outcomes.shift();
      if (outcome instanceof Error) throw outcome;
      return outcome;
    });
    enqueue('a');
    sync();
    await clock.advance(10_000);
    expect(seen).to.deep.equal(['n/a at 0', 'n/a at 5', 'n/a at 15', 'n/a at 115']);
    expect(log.lines).to.deep.equal(['warn: cannot reconcile', 'debug: cannot reconcile']);
  });

  it('warns of a missing object that stays missing', async () => {
    start(() => Promise.reject(new ApiError(404, { reason: 'NotFound' })));
    enqueue('a');
    sync();
    await clock.advance(1275);
    expect(log.lines).to.deep.equal([...Array(8).fill('debug: cannot reconcile'), 'warn: cannot reconcile']);
  });

  it('lets time pass before a requeue that is due already, and backs off from one that is no number', async () => {
    const outcomes = [0, -5, NaN, '30s'].map((requeueAfterMs) => ({ requeueAfterMs }));
    start(() => outcomes.shift());
    enqueue('a');
    sync();
    await clock.advance(1000);
    expect(seen).to.deep.equal(['n/a at 0', 'n/a at 1', 'n/a at 2', 'n/a at 7', 'n/a at 17']);
    expect(log.lines).to.deep.equal(['warn: cannot reconcile', 'warn: cannot reconcile']);
  });

  it('runs as many objects at once as it has workers, and waits for them when it stops', async () => {
    let stopped = 0;
    start(async (signal) => {
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      await settle();
      stopped++;
    }, 2);
    sync();
    for (const name of ['a', 'a', 'b', 'c']) enqueue(name);
    await settle();
    stop.abort();
    await loop;
    expect({ seen, stopped, enqueue }).to.deep.equal({
      seen: ['n/a at 0', 'n/b at 0'],
      stopped: 2,
      enqueue: undefined,
    });
  });
});
