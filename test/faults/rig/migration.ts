// The store is turned back into format 1, with all that the clients wrote. The server that upgrades it is killed.
import pg from 'pg';
import { levelToFormat1, postgresToFormat1 } from './format-1.js';
import type { Server } from './server.js';
import type { Trial } from './trial.js';

/** The start and the end of each of the upgrade's writes: the witnesses, the counters, and the head with the version. */
const STEPS_ON_LEVEL = 6;

/** With the first, the upgrade waits before it counts the objects. With the second, before its last statement. */
const LOCKS = ['apiserver_objects IN ACCESS EXCLUSIVE MODE', 'apiserver_head IN SHARE MODE'];

/** `interrupt` says whether its kill fell within the upgrade. */
const killedMigration = (interrupt) => async (trial: Trial, victim: Server, random) => {
  const { servers, recorder } = trial;
  let from, hasBitten;
  await trial.acrossLostLog(async () => {
    from = recorder.listed.at(-1);
    await Promise.all(servers.map((server) => server.kill()));
    hasBitten = await interrupt(trial, victim, random);
    await Promise.all(servers.map((server) => trial.start(server)));
  });
  // The migration ends in the background, among the clients' writes.
  trial.clients.hurry();
  await trial.until('the objects are indexed', () =>
    servers.some(({ log }) => log.includes('brought the index up to date')),
  );
  recorder.history.reindexed.push({ from, to: await trial.listAll() });
  return hasBitten;
};

export const killedMigrationOnLevel = (dir: string) =>
  killedMigration(async (_trial, victim: Server, random) => {
    await levelToFormat1(dir);
    const { code, stderr } = await victim.spawn({ DIE_AT_WRITE: String(1 + random.below(STEPS_ON_LEVEL)) }).ended;
    if (code !== 'SIGKILL') throw new Error(`the upgrade ended with ${code}: ${stderr}`);
    return true;
  });

export const killedMigrationOnPostgres = (url: string) =>
  killedMigration(async (trial: Trial, victim: Server, random) => {
    const client = new pg.Client({ connectionString: url, ssl: false });
    await client.connect();
    try {
      await postgresToFormat1(url, client);
      await client.query(`BEGIN; LOCK ${random.pick(LOCKS)}`);
      let hasEnded = false;
      void victim.spawn().ended.then(() => (hasEnded = true));
      // It has a transaction id once it has locked the head.
      const waiting =
        "SELECT FROM pg_locks WHERE NOT granted AND pid IN (SELECT pid FROM pg_locks WHERE locktype = 'transactionid')";
      await trial.until('the upgrade waits', async () => hasEnded || (await client.query(waiting)).rowCount > 0);
      const hasBitten = !hasEnded;
      await victim.kill();
      return hasBitten;
    } finally {
      await client.end();
    }
  });
