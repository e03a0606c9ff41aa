import { Command, Option } from 'commander';
import type { Kind } from '../../../machinery/scheme/kind.js';
import { storedKinds } from '../../registry/stored/stored-kinds.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { directoryArchive } from '../../storage/backup/directory-archive.js';
import { apiFor, crdFlag, type CrdFlags } from '../crd-flag.js';
import { integerBetween, regularExpression, storageFlags, withEnvironment } from '../flags.js';
import type { Terminal } from '../terminal.js';
import type { BackendFlags } from './backend-flags.js';
import { backup, type BackupFlags } from './backup.js';
import { copy, type CopyFlags } from './copy.js';
import { migrate, type MigrateFlags } from './migrate.js';
import { prune, type PruneFlags } from './prune.js';
import { restore, type RestoreFlags } from './restore.js';
import { takeOver, type TakeOverFlags } from './take-over.js';
import { verifyBackend, verifyBackup } from './verify.js';

export function storeCommand(api: ApiDefinition, terminal: Terminal = process): Command {
  const store = new Command('store').description('back up, restore, copy, verify, migrate and take over the store');
  const onStore = (usage: string, description: string): Command => {
    const command = store.command(usage).description(description);
    for (const flag of withEnvironment(api, [...storageFlags(), crdFlag()])) command.addOption(flag);
    return command;
  };
  /** A backup and a restore need no kinds, so they do not depend on the CRDs being in order. */
  async function withKinds<F extends CrdFlags>(flags: F): Promise<[kinds: Kind[], flags: F]> {
    const { resources } = await apiFor(api, flags);
    return [storedKinds(resources), { ...flags, resources }];
  }
  const evenIfRetired = (): Option => new Option('--even-if-retired', 'read a store that "store copy" has retired');
  const storeRecord = (meaning: string): Option => new Option('--store-record <namespace/name>', meaning);
  const withCluster = (command: Command, record: Option): void => {
    const meaning = "how to reach the cluster; by default as kubectl does, or as the pod's account";
    for (const flag of withEnvironment(api, [record, new Option('--kubeconfig <file>', meaning)]))
      command.addOption(flag);
  };

  const backingUp = onStore(
    'backup <file>',
    'write all objects, as they are at one revision, to a file or to - for stdout',
  )
    .addOption(evenIfRetired())
    .option('--even-if-refused', 'read a store that is not the recorded one')
    .option('--even-if-unfinished', 'read an unfinished copy')
    .action((file: string, flags: BackupFlags) => backup(file, flags, terminal));
  withCluster(backingUp, storeRecord('fail unless this ConfigMap records the store'));

  store
    .command('prune <directory>')
    .description('delete old backups, but never the last one that has an object which is now damaged')
    .requiredOption(
      '--keep <count>',
      'required: how many complete backups stay, the newest by revision',
      integerBetween(1, 1_000_000),
    )
    .requiredOption(
      '--match <pattern>',
      "required: a regular expression for the backups' file names",
      regularExpression,
    )
    .action((directory: string, flags: PruneFlags) => prune(directoryArchive(directory), flags, terminal));

  onStore('restore <file>', 'fill an empty store from a backup')
    .option('--yes', 'do not ask for confirmation')
    .option('--even-if-unfinished', 'take a backup of an unfinished copy')
    .option('--even-if-damaged', 'take a backup of a store that had damaged or lost objects')
    .action((file: string, flags: RestoreFlags) => restore(file, flags, terminal));

  store
    .command('copy')
    .description('move all objects to an empty store, and retire the one that they came from')
    .requiredOption('--from <url>', 'the store to copy and retire')
    .requiredOption('--to <url>', 'the store to fill')
    .option('--from-password-file <file>', "holds the password of the source's database")
    .option('--to-password-file <file>', "holds the password of the target's database")
    .action((flags: CopyFlags) => copy(flags, terminal));

  onStore('verify [file]', 'check a backup, from a file or - for stdin; with no file, check the store')
    .addOption(evenIfRetired())
    .action(async (file: string | undefined, flags: BackendFlags) => {
      const reading = await withKinds(flags);
      return file === undefined ? verifyBackend(...reading, terminal) : verifyBackup(file, ...reading, terminal);
    });

  onStore('migrate', 'rewrite what is in an old format or version, or under an old key; recount and reindex')
    .option('--accept-losses', 'stop counting the objects that the store has lost')
    .option(
      '--kubeconfig <file>',
      "how to find a CRD's conversion webhook; by default as kubectl does, or as the pod's account",
    )
    .action(async (flags: MigrateFlags) => migrate(...(await withKinds(flags)), terminal));

  const takingOver = onStore('take-over', 'make the cluster record this store in place of the one that it has')
    .option('--identity <identity>', "from a refusing server's log, when its store is out of reach; replaces --storage")
    .option('--backup <file>', 'with --identity: a backup of that store, to tell which owners it holds')
    .option('--yes', 'do not ask for confirmation')
    .action(async (flags: TakeOverFlags) => takeOver(...(await withKinds(flags)), terminal));
  withCluster(takingOver, storeRecord('the ConfigMap that records the store').makeOptionMandatory());
  for (const command of store.commands) command.setOptionValue('backends', api.backends);
  return store;
}
