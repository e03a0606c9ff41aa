import { Command } from 'commander';
import type { ApiDefinition } from '../../server/api-definition.js';
import type { Terminal } from '../terminal.js';
import type { MigrateFlags } from './migrate.js';
import type { MoveFlags } from './move-to-postgres.js';
import type { RestoreFlags } from './restore.js';
import type { MaintainFlags, Site } from './site.js';

/** Each command works from outside, through the cluster's API, and loads its code only when it runs. */
export function maintainCommand(api: ApiDefinition, terminal: Terminal = process): Command {
  const maintain = new Command('maintain').description(
    'back up, restore, migrate or move an installed server, or rotate its key',
  );
  const command = (usage: string, description: string): Command =>
    maintain
      .command(usage)
      .description(description)
      .option('--kubeconfig <file>', 'how to reach the cluster; by default as kubectl does')
      .option(
        '-n, --namespace <name>',
        `where the server is installed; by default ${api.name}, or the one server of CRDs`,
      );
  const asking = (usage: string, description: string) =>
    command(usage, description).option('--yes', 'do not ask for confirmation');
  const at = async (flags: MaintainFlags, work: (site: Site) => Promise<void>) =>
    (await import('./site.js')).atSite(api, flags, terminal, work);

  command('backup', 'take a backup now, as the nightly job does').action((flags: MaintainFlags) =>
    at(flags, async (site) => (await import('./backups.js')).backUp(site)),
  );
  command('list-backups', 'list the backups, the newest first').action((flags: MaintainFlags) =>
    at(flags, async (site) => (await import('./backups.js')).listBackups(site)),
  );
  asking('restore [backup]', 'serve a backup in place of the store; by default the newest')
    .option('--file <file>', 'a backup on this machine')
    .option('--even-if-damaged', 'take a backup of a store that had damaged or lost objects')
    .action((name: string | undefined, flags: RestoreFlags) =>
      at(flags, async (site) => (await import('./restore.js')).restore(site, name, flags)),
    );
  asking('migrate', 'run "store migrate" on the store')
    .option('--accept-losses', 'stop counting the objects that the store has lost')
    .action((flags: MigrateFlags) => at(flags, async (site) => (await import('./migrate.js')).migrate(site, flags)));
  asking('move-to-postgres', 'copy a level store to an empty database, and serve from there')
    .option('--secret <name>', "a Secret in the server's namespace, with the keys url and password", 'database')
    .action((flags: MoveFlags) =>
      at(flags, async (site) => (await import('./move-to-postgres.js')).moveToPostgres(site, flags)),
    );
  command('rotate-key', 'encrypt every object with a new key, while the servers run').action((flags: MaintainFlags) =>
    at(flags, async (site) => (await import('./rotate-key.js')).rotateKey(site)),
  );
  command('resume', 'start a server that an interrupted command left stopped').action((flags: MaintainFlags) =>
    at(flags, async (site) => (await import('./resume.js')).resume(site)),
  );
  return maintain;
}
