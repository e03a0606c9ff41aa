import { cp, readdir, rename, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { limitFileSize } from './file-size-limit.js';
import { processFaults, snapshotPutBack } from './process-faults.js';
import { Server } from './server.js';
import type { Trial } from './trial.js';

/** Less than any record, each of which holds an object with its ballast. */
const MAX_TORN_BYTES = 1_000;

/** One server on a LevelDB directory, and what can go wrong with it. */
export async function onLevel(supervisor, kubeconfig: string) {
  const dir = supervisor.state.path('level');
  const servers = [await Server.create(supervisor, 'server', { kubeconfig, storage: `level:${dir}` })];

  /** Leaves room for only the start of the next record. */
  async function fillDisk(trial: Trial, victim: Server, random) {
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

    'snapshot put back': snapshotPutBack(async () => {
      await cp(dir, `${dir}.copy`, { recursive: true, filter: (path) => !path.endsWith('.sock') });
      return () => rm(dir, { recursive: true }).then(() => rename(`${dir}.copy`, dir));
    }),

    async 'full disk'(trial: Trial, victim, random) {
      await fillDisk(trial, victim, random);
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
  return { servers, faults };
}

async function journalBytes(dir: string) {
  const journals = (await readdir(dir)).filter((name) => name.endsWith('.log'));
  return (await stat(join(dir, journals.sort().at(-1)))).size;
}
