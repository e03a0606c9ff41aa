import { confirm, say } from '../terminal.js';
import { keysFlag } from './encryption-secret.js';
import { jobRunner } from './jobs.js';
import { whileStopped } from './servers.js';
import type { MaintainFlags, Site } from './site.js';

export interface MigrateFlags extends MaintainFlags {
  readonly acceptLosses?: boolean;
}

export async function migrate(site: Site, flags: MigrateFlags): Promise<void> {
  const { workload, terminal } = site;
  const run = await jobRunner(site);
  const args = ['store', 'migrate', ...keysFlag(workload)];
  // A CRD's conversion webhook is found with the server's rights.
  const step = {
    args: flags.acceptLosses ? [...args, '--accept-losses'] : args,
    pod: { serviceAccountName: workload.serviceAccount },
  };
  const work = async () => say(terminal.stdout, await run(step));
  if (!workload.isOnLevel) return work();
  if (!flags.yes) await confirm(terminal, 'The API is down while a level store is migrated. Migrate it?');
  await whileStopped(site, work);
}
