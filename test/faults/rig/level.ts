import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { levelDamage } from './damage.js';
import { smallDisk, snapshotOf } from './disk.js';
import { limitFileSize } from './file-size-limit.js';
import { killedMigrationOnLevel } from './migration.js';
import { processFaults, snapshotPutBack } from './process-faults.js';
import { Server } from './server.js';
import type { Trial } from './trial.js';

/** Less than any record, each of which holds an object with its ballast. */
const MAX_TORN_BYTES = 1_000;

const MAX_ROOM_BYTES = 200_000;

/** How often each comes in a long run, where that is more than once a round. The quick ones come most. */
const WEIGHTS = {
  'torn write': 10,
  SIGSTOP: 5,
  'clock jump': 6,
  'failing disk': 6,
  'kill -9': 6,
  'full disk': 2,
  'flipped bit': 2,
};

/** One server on a LevelDB directory, and what can go wrong with it. */
export async function onLevel(supervisor, kubeconfig: string) {
  const disk = await smallDisk(supervisor);
  const dir = join(disk.path, 'level');
  const settings = { kubeconfig, storage: `level:${dir}` };
  const servers = [await Server.create(supervisor, 'server', settings)];
  const inspector = await Server.create(supervisor, 'inspector', settings);
  const takeSnapshot = () => snapshotOf(dir, supervisor.state.path('snapshot'));

  /** Leaves room for only the start of the next record. */
  async function tearWrite(trial: Trial, victim: Server, random) {
    const hasFailed = trial.noteFailures([victim]);
    const room = 1 + random.below(MAX_TORN_BYTES);
    // Again and again, as LevelDB may move on to a new file.
    await trial.until('a write fails', async () => {
      if (hasFailed()) return true;
      victim.signal('SIGSTOP');
      await limitFileSize(victim.pid, (await journalBytes(dir)) + room);
      victim.signal('SIGCONT');
      return false;
    });
  }

  const faults = {
    ...processFaults,
    ...levelDamage({ dir, inspector, takeSnapshot }),
    'snapshot put back': snapshotPutBack(takeSnapshot),
    'killed migration': killedMigrationOnLevel(dir),

    /** The server drops its log for the room, so that is read first. Half the time it restarts on the full disk. */
    async 'full disk'(trial: Trial, victim, random) {
      const hasFailed = trial.noteFailures([victim]);
      // A body that is released on a full disk goes at once, and then nobody can read the changes that had it.
      trial.clients.keepsBodies = true;
      await trial.clients.whilePaused(() => trial.readLog());
      await disk.fill(random.below(MAX_ROOM_BYTES));
      await trial.until('a write fails', hasFailed);
      if (random.below(2) === 0) await trial.acrossLostLog(() => victim.kill().then(() => trial.start(victim)));
      await disk.free();
      await trial.untilEachCommits(servers);
      // What it wrote meanwhile is in no log on disk, so only this process can tell.
      await trial.readLog();
      trial.clients.keepsBodies = false;
      return true;
    },

    async 'torn write'(trial: Trial, victim, random) {
      await tearWrite(trial, victim, random);
      await limitFileSize(victim.pid, 'unlimited');
      return true;
    },

    /** Reopening fails too. Half the time the server is killed in that state. */
    async 'failing disk'(trial: Trial, victim, random) {
      const hasFailed = trial.noteFailures([victim]);
      await limitFileSize(victim.pid, 0);
      await trial.until('a write fails', hasFailed);
      await sleep(random.below(200));
      if (random.below(2) === 0) await limitFileSize(victim.pid, 'unlimited');
      else await victim.kill().then(() => trial.start(victim));
      return true;
    },
  };
  return { servers, faults, weights: WEIGHTS };
}

async function journalBytes(dir: string) {
  const journals = (await readdir(dir)).filter((name) => name.endsWith('.log'));
  return (await stat(join(dir, journals.sort().at(-1)))).size;
}
