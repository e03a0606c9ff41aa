import { orAbsent } from '../../../client/api-error.js';
import { listAt, stringAt } from '../../../client/fields.js';
import { valueAt } from '../../../machinery/json.js';
import { variableFor } from '../../server/flag-values.js';
import { parseStoreRecord, readRecord } from '../../store-identity/record.js';
import { corePath } from '../doctor/installation.js';
import { confirm, say } from '../terminal.js';
import { backupCronJob, jobRunner } from './jobs.js';
import { startAgain, whileStopped } from './servers.js';
import { STRATEGIC_MERGE, type MaintainFlags, type Site } from './site.js';

const MOUNT_PATH = '/etc/database';

export interface MoveFlags extends MaintainFlags {
  readonly secret: string;
}

/** The database is tried first, from a pod, so that a wrong URL or a missing CA costs no outage. */
export async function moveToPostgres(site: Site, flags: MoveFlags): Promise<void> {
  const { installation, workload, storeRecord, terminal, send } = site;
  const { namespace, client, api } = installation;
  const from = workload.flag('storage');
  // An earlier run was interrupted just before its last step.
  if (!workload.isOnLevel && workload.isStopped) return startAgain(site);
  if (!workload.isOnLevel || from === undefined) throw new Error(`${workload.reference} is not on level`);
  const secret = await orAbsent(send('GET', corePath(namespace, 'secrets', flags.secret)));
  if (!stringAt(secret, 'data', 'url') || valueAt(secret, ['data', 'password']) === undefined) {
    throw new Error(`first create the Secret ${namespace}/${flags.secret}, with the keys url and password`);
  }
  const recorded = parseStoreRecord(await readRecord(client, storeRecord));
  if (!recorded) throw new Error('the cluster records no store, so there is nothing to move');

  const volumes = [{ name: 'database', secret: { secretName: flags.secret } }];
  const container = {
    volumeMounts: [{ name: 'database', mountPath: MOUNT_PATH }],
    env: [
      {
        name: variableFor(api.name, 'storage'),
        value: null,
        valueFrom: { secretKeyRef: { name: flags.secret, key: 'url' } },
      },
      { name: variableFor(api.name, 'storage-password-file'), value: `${MOUNT_PATH}/password` },
    ],
  };
  const podPatch = (name: string) => ({
    spec: { template: { spec: { volumes, containers: [{ name, ...container }] } } },
  });
  const run = await jobRunner(site);
  const copy = (...more: string[]) =>
    run({ args: ['job', 'copy', `--from=${from}`, `--store-id=${recorded.id}`, ...more], pod: { volumes }, container });

  await copy('--check');
  if (!flags.yes)
    await confirm(terminal, 'The database answers. The API is down while the store is copied to it. Move it?');
  await whileStopped(site, async () => {
    say(terminal.stdout, await copy());
    const server = stringAt(listAt(workload.podSpec, 'containers')[0], 'name');
    await send('PATCH', backupCronJob(namespace), {
      contentType: STRATEGIC_MERGE,
      body: { spec: { jobTemplate: podPatch('backup') } },
    });
    await send('PATCH', workload.path, { contentType: STRATEGIC_MERGE, body: podPatch(server) });
  });
  say(
    terminal.stdout,
    'The server runs on PostgreSQL. From now on, apply a variant for PostgreSQL, or give Helm storage.type=postgres.',
  );
}
