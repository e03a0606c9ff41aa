import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { stringAt, stringsAt } from '../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import { storedKinds } from '../../registry/stored/stored-kinds.js';
import { backupFile, refuseStream } from '../../storage/backup/backup-file.js';
import { NO_ENCRYPTION } from '../../storage/encryption/encryption.js';
import { parseStoreRecord, readRecord } from '../../store-identity/record.js';
import { recordSuccessor } from '../../store-identity/take-over.js';
import { inspectBackup, type Inspection, type Restored } from '../job/restore.js';
import { refuseIfShort, RESTORE_WARNING } from '../store/restore.js';
import { listLosses } from '../store/take-over.js';
import { confirm, counted, say } from '../terminal.js';
import { keysFlag, keysIn, readEncryptionSecret } from './encryption-secret.js';
import { jobRunner, type RunJob, type Step } from './jobs.js';
import { restart, whileStopped } from './servers.js';
import type { MaintainFlags, Site } from './site.js';

export interface RestoreFlags extends MaintainFlags {
  readonly file?: string;
  readonly evenIfDamaged?: boolean;
}

/** The server is stopped only once the backup has been checked, and the user has seen what will be lost. */
export async function restore(site: Site, name: string | undefined, flags: RestoreFlags): Promise<void> {
  const { installation, workload, storeRecord, terminal } = site;
  const { client } = installation;
  if (name !== undefined && flags.file !== undefined) throw new Error("give a backup's name or --file, not both");
  const run = await jobRunner(site);
  const backup = flags.file === undefined ? storedBackup(site, run, name) : await localBackup(site, flags.file);

  let inspection: Inspection | undefined;
  async function search(uids: ReadonlySet<string>) {
    const { missing, unreadable } = (inspection = await backup.inspect(uids));
    const absent = new Set(missing);
    return { found: new Set([...uids].filter((uid) => !absent.has(uid))), unreadable };
  }
  const recorded = parseStoreRecord(await readRecord(client, storeRecord));
  await listLosses(client, storedKinds(installation.api.resources), { search }, terminal);
  const { location, objects, shortcomings, unreadable } = inspection ?? (await backup.inspect(new Set()));
  const locked = unreadable > 0 ? `holds ${counted(unreadable)} that the server's keys do not open` : undefined;
  refuseIfShort(location, shortcomings ?? locked, flags, terminal);
  say(terminal.stderr, RESTORE_WARNING);
  if (!flags.yes) await confirm(terminal, `Restore the ${counted(objects)} of ${location}?`);

  async function restoreAndRecord(): Promise<void> {
    const { id, replaced } = restoredIn(await run(backup.restoring(location)));
    await recordSuccessor(client, storeRecord, recorded?.id, { takeId: () => Promise.resolve(id) });
    say(terminal.stdout, `Restored ${counted(objects)} from ${location}.`);
    if (replaced) say(terminal.stdout, `The store that was there is kept on its volume, as ${replaced}.`);
  }
  if (workload.isOnLevel) return whileStopped(site, restoreAndRecord);
  await restoreAndRecord();
  await restart(site);
}

interface Backup {
  inspect(uids: ReadonlySet<string>): Promise<Inspection>;
  restoring(location: string): Step;
}

function storedBackup({ workload }: Site, run: RunJob, asked: string | undefined): Backup {
  const command = ['job', 'inspect', ...keysFlag(workload)];
  let name = asked;
  return {
    async inspect(uids) {
      const list = Buffer.from([...uids].join('\n'));
      const args = name === undefined ? command : [...command, name];
      const inspection = inspectionIn(await run({ args, input: { bytes: list.length, chunks: [list] } }));
      // A newer one may be taken meanwhile.
      name = inspection.location;
      return inspection;
    },
    restoring: (location) => ({ args: ['job', 'restore', location] }),
  };
}

async function localBackup(site: Site, file: string): Promise<Backup> {
  await refuseStream(file);
  const [{ size: bytes }, secret] = [await stat(file), await readEncryptionSecret(site)];
  const encryption = secret ? keysIn(site, secret) : NO_ENCRYPTION;
  return {
    inspect: (uids) => inspectBackup({ location: file, source: backupFile(file) }, encryption, uids),
    restoring: () => ({ args: ['job', 'restore'], input: { bytes, chunks: createReadStream(file) } }),
  };
}

const answerIn = (output: string): unknown =>
  JSON.parse(output.split('\n').findLast((line) => line.startsWith('{')) ?? '');

function inspectionIn(output: string): Inspection {
  const answer = answerIn(output);
  return {
    location: stringAt(answer, 'location'),
    objects: Number(valueAt(answer, ['objects'])),
    shortcomings: stringAt(answer, 'shortcomings') || undefined,
    missing: stringsAt(answer, 'missing'),
    unreadable: Number(valueAt(answer, ['unreadable'])),
  };
}

function restoredIn(output: string): Restored {
  const answer = answerIn(output);
  return { id: stringAt(answer, 'id'), replaced: stringAt(answer, 'replaced') };
}
