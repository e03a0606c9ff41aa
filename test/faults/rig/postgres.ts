import { readFile, rm, stat, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runOrThrow } from '../../../src/testing/programs/child.js';
import { startForwarder } from '../../e2e/resilience/forwarder.js';
import { freshStoreRecord } from '../../e2e/support/cluster.js';
import { startScratchPostgres } from '../../support/postgres.js';
import { flippedBitOnPostgres } from './damage.js';
import { smallDisk, snapshotOf } from './disk.js';
import { limitFileSize } from './file-size-limit.js';
import { killedMigrationOnPostgres } from './migration.js';
import { processFaults, snapshotPutBack } from './process-faults.js';
import { Server } from './server.js';
import type { Trial } from './trial.js';
import { until } from './until.js';

/** The limit holds for PostgreSQL's own messages too. Its write-ahead log is past this offset, or soon gets there. */
const ROOM_FOR_LAST_WORDS_BYTES = 16_384;

/** How often each comes in a long run, where that is more than once a round. The quick ones come most. */
const WEIGHTS = {
  'cut connections': 14,
  'clock jump': 6,
  'database restart': 5,
  'database kill -9': 5,
  'kill -9': 4,
  'database disk': 3,
  'full disk': 3,
  SIGSTOP: 2,
};

/** Three servers on one database, each over a link of its own, and what can go wrong with them. */
export async function onPostgres(supervisor, kubeconfig: string) {
  const { instance: database, remove } = await startScratchPostgres();
  supervisor.teardown.add(remove);
  const disk = await moveToSmallDisk(database, supervisor);
  const directUrl = await database.createDatabase();
  const url = new URL(directUrl);
  const inspector = await Server.create(supervisor, 'inspector', { kubeconfig, storage: directUrl });
  const record = await freshStoreRecord('faults');
  const links = new Map();
  for (const name of ['server-1', 'server-2', 'server-3']) {
    const link = await startForwarder(database.port);
    supervisor.teardown.add(() => link.close());
    url.port = String(link.port);
    links.set(await Server.create(supervisor, name, { kubeconfig, storage: url.href, 'store-record': record }), link);
  }
  const servers = [...links.keys()];

  const outage = (takeDown) => async (trial: Trial) => {
    const hasFailed = trial.noteFailures(servers);
    await takeDown();
    await trial.until('a write fails', hasFailed);
    await database.start();
    return true;
  };

  async function takeSnapshot() {
    await database.stop();
    const putBack = await snapshotOf(join(disk.path, 'data'), supervisor.state.path('snapshot'));
    await database.start();
    return () =>
      database
        .stop('immediate')
        .then(putBack)
        .then(() => database.start());
  }

  const faults = {
    ...processFaults,
    'snapshot put back': snapshotPutBack(takeSnapshot),
    'flipped bit': flippedBitOnPostgres({ database, url: directUrl, inspector }),
    'killed migration': killedMigrationOnPostgres(directUrl),
    'database restart': outage(() => database.stop('fast')),
    'database kill -9': outage(() => database.kill()),

    /** PostgreSQL gives up when it cannot write its log, and comes back through crash recovery. */
    'database disk': outage(async () => {
      const hasPanicked = () => /PANIC.*File too large/.test(database.log().slice(before));
      const before = database.log().length;
      await limitAllFiles(database, before + ROOM_FOR_LAST_WORDS_BYTES);
      await until('PostgreSQL cannot write its log', hasPanicked);
      await database.stop('immediate');
    }),

    /** A table that cannot grow fails the write. A write-ahead log that cannot makes PostgreSQL give up. */
    async 'full disk'(trial: Trial) {
      const hasFailed = trial.noteFailures(servers);
      const before = database.log().length;
      const hasLogged = (words: string) => database.log().includes(words, before);
      await disk.fill(0);
      await trial.until('a write finds no space', () => {
        trial.clients.hurry();
        return hasLogged('No space left on device') && hasFailed();
      });
      await disk.free();
      if (hasLogged('PANIC')) await database.stop('immediate').then(() => database.start());
      return true;
    },

    async 'cut connections'(trial: Trial, victim) {
      const hasFailed = trial.noteFailures([victim]);
      // An idle connection is replaced with no harm done, so this goes on until a busy one is hit.
      await trial.until('a write fails', () => {
        links.get(victim).cut();
        return hasFailed();
      });
      return true;
    },

    /** It must turn unready while the others serve, and ready again once they are as broken as it is. */
    async 'broken replica'(trial: Trial, victim) {
      const others = trial.othersThan(victim);
      const allAnswer = async (some: Server[], status: number) =>
        (await Promise.all(some.map((server) => server.readiness()))).every((answer) => answer === status);
      const hasFailed = trial.noteFailures([victim]);
      links.get(victim).stop();
      await trial.until('it is unready', () => allAnswer([victim], 500));
      await trial.untilEachCommits(others);
      if (!(await allAnswer(others, 200))) throw new Error('a server that can serve is unready');
      for (const server of others) links.get(server).stop();
      await trial.until('all are ready', () => allAnswer(servers, 200));
      await Promise.all([...links.values()].map((link) => link.resume()));
      return hasFailed();
    },

    /** What was held back is then either dropped, or delivered late: a commit may land after its client gave up. */
    async 'black hole'(trial: Trial, victim, random) {
      const link = links.get(victim);
      const hasFailed = trial.noteFailures([victim]);
      await sleep(random.below(50));
      link.freeze();
      await trial.until('a write fails', hasFailed);
      await trial.untilEachCommits(trial.othersThan(victim));
      if (random.below(2) === 0) link.cut();
      await link.resume();
      return true;
    },
  };
  return { servers, faults, weights: WEIGHTS };
}

async function moveToSmallDisk(database, supervisor) {
  // Or its write-ahead log alone would outgrow the disk.
  await database.query("ALTER SYSTEM SET max_wal_size = '64MB'");
  await database.query("ALTER SYSTEM SET min_wal_size = '32MB'");
  await database.stop();
  const disk = await smallDisk(supervisor, await stat(database.dataDir));
  await runOrThrow(['cp', '-Rp', database.dataDir, disk.path], {});
  await rm(database.dataDir, { recursive: true });
  await symlink(join(disk.path, 'data'), database.dataDir);
  await database.start();
  return disk;
}

async function limitAllFiles({ dataDir }, bytes: number) {
  const postmaster = parseInt(await readFile(join(dataDir, 'postmaster.pid'), 'utf8'));
  await limitFileSize(postmaster, bytes);
  const children = await runOrThrow(['ps', '-o', 'pid=', '--ppid', String(postmaster)], { env: process.env });
  // The first to fail takes the others with it, so some may be gone already.
  await Promise.allSettled(children.match(/\d+/g).map((pid) => limitFileSize(Number(pid), bytes)));
}
