import { setTimeout as sleep } from 'node:timers/promises';
import type { Trial } from './trial.js';
import { PATIENCE_MS } from './until.js';
import { timeOn, watch } from './wire.js';

const MAX_FREEZE_MS = 500;

const MINUTE_MS = 60_000;
/** The clients' certificates are valid from an hour ago, and for ten years. */
const CLOCK_OFFSETS_MS = [-50, -2, 0, 2, 60, 24 * 60, 365 * 24 * 60].map((minutes) => minutes * MINUTE_MS);

/** `takeSnapshot` gives the function that puts it back. Clients keep the revisions that they were given in between. */
export const snapshotPutBack = (takeSnapshot: () => Promise<() => Promise<unknown>>) => async (trial: Trial) => {
  const { servers, recorder } = trial;
  async function whileAllAreDown<T>(work: () => Promise<T>) {
    await Promise.all(servers.map((server) => server.kill()));
    for (const server of servers)
      await trial.until('its last answer is read', async () => !(await server.connection()));
    const result = await work();
    const tick = recorder.tick();
    await Promise.all(servers.map((server) => trial.start(server)));
    return { result, tick };
  }
  const { result: putBack, tick: from } = await whileAllAreDown(takeSnapshot);
  await trial.untilEachCommits(servers);
  const lost = await recorder.list(() => servers[0]);
  const { tick: to } = await whileAllAreDown(putBack);
  recorder.history.undone.push({ from, to });
  if (lost === undefined) return false;

  // The clients' own watches may all stand elsewhere.
  await trial.untilEachCommits(servers);
  for await (const change of watch(
    await servers[0].connection(),
    'toppings/',
    lost,
    AbortSignal.timeout(PATIENCE_MS),
  )) {
    if (change !== 'expired')
      recorder.history.watches.push({
        prefix: 'toppings/',
        from: lost,
        events: [{ ...change, received: recorder.tick() }],
      });
    return true;
  }
  return false;
};

/** Faults of a server's process, on any store. */
export const processFaults = {
  async 'kill -9'(trial: Trial, victim, random) {
    const hasFailed = trial.noteFailures([victim]);
    await sleep(random.below(50));
    await victim.kill();
    await trial.start(victim);
    return hasFailed();
  },

  /** The others must go on, even if the victim holds the lock. What it is asked meanwhile must not come out stale. */
  async SIGSTOP(trial: Trial, victim, random) {
    victim.signal('SIGSTOP');
    await Promise.all([trial.untilEachCommits(trial.othersThan(victim)), sleep(random.below(MAX_FREEZE_MS))]);
    const question = trial.recorder.list(() => victim);
    const isHeld = await Promise.race([question.then(() => false), sleep(MAX_FREEZE_MS / 2, true)]);
    victim.signal('SIGCONT');
    await question;
    return isHeld;
  },

  /** Forwards, and then back. The clock stays wrong, so that later faults meet a store that is ahead of it or behind. */
  async 'clock jump'(trial: Trial, victim, random) {
    async function setClock(offsetMs: number) {
      victim.setClock(offsetMs);
      const isSet = async () => Math.abs((await timeOn(await victim.connection())) - offsetMs - Date.now()) < MINUTE_MS;
      await trial.until('it stamps objects with the wrong time', isSet);
    }
    const ahead = random.pick(CLOCK_OFFSETS_MS.filter((offsetMs) => offsetMs > 0));
    await setClock(ahead + 5 * MINUTE_MS);
    await trial.untilEachCommits([victim]);
    await setClock(random.pick(CLOCK_OFFSETS_MS.filter((offsetMs) => offsetMs <= ahead)));
    return true;
  },
};
