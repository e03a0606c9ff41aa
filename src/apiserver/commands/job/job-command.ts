import { Command, Option } from 'commander';
import { storedKinds } from '../../registry/stored/stored-kinds.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { apiFor, crdFlag, type CrdFlags } from '../crd-flag.js';
import { integerBetween, namespacedName, storageFlags, withEnvironment } from '../flags.js';
import { stopSignal } from '../stop-signal.js';
import { closing, type BackendFlags } from '../store/backend-flags.js';
import { connectAsUser } from '../store/record-flags.js';
import { say, type Terminal } from '../terminal.js';
import type { ArchiveFlags } from './archives.js';
import type { BackupJobFlags } from './backup.js';
import type { CopyJobFlags } from './copy.js';
import type { PlaceFlags } from './place.js';

interface StepFlags extends BackendFlags, ArchiveFlags, CrdFlags {
  readonly inputBytes: number;
}

/** What the chart's pods run, besides the server. `maintain` reads the last line that one prints, which is JSON. */
export function jobCommand(api: ApiDefinition, terminal: Terminal = process): Command {
  const job = new Command('job').description("the steps that the chart's own pods run");
  const step = (usage: string, description: string, flags: readonly Option[]): Command => {
    const command = job.command(usage).description(description).setOptionValue('backends', api.backends);
    for (const flag of withEnvironment(api, [...flags, new Option('--kubeconfig <file>')])) command.addOption(flag);
    return command;
  };
  // The same in every program, since a Secret supplies it.
  const onStore = (usage: string, description: string, ...flags: Option[]): Command =>
    step(usage, description, [...storageFlags(), new Option('--backup-directory <dir>'), ...flags])
      .addOption(new Option('--backup-url <url>').env('BACKUP_URL'))
      .option('--input-bytes <count>', 'how much to read from stdin', integerBetween(0, Number.MAX_SAFE_INTEGER), 0);
  const required = (usage: string): Option => new Option(usage).makeOptionMandatory();
  const answer = (value: object) => say(terminal.stdout, JSON.stringify(value));

  onStore(
    'backup',
    'take a backup, delete old ones, and report in a ConfigMap',
    required('--store-record <namespace/name>'),
    required('--backup-record <namespace/name>').argParser(namespacedName),
    required('--backup-keep <count>').argParser(integerBetween(1, 1_000_000)),
  ).action(async (flags: BackupJobFlags) => (await import('./backup.js')).backUpAndReport(flags, terminal));

  onStore('list', 'list the backups, the newest first').action(async (flags: StepFlags) => {
    const backups = await (await import('./archives.js')).listBackups(flags);
    for (const { archive, name } of backups) say(terminal.stdout, archive.locate(name));
  });

  onStore('inspect [backup]', 'check a backup, and look in it for the UIDs on stdin', crdFlag()).action(
    async (name: string | undefined, flags: StepFlags) => {
      const { resources } = await apiFor(api, flags);
      const { inspectStored } = await import('./restore.js');
      answer(await inspectStored(name, storedKinds(resources), { ...flags, resources }, inputOf(terminal, flags)));
    },
  );

  onStore('restore [backup]', "put a backup, or else stdin, in the store's place").action(
    async (name: string | undefined, flags: StepFlags) =>
      answer(await (await import('./restore.js')).restoreInPlace(name, flags, inputOf(terminal, flags))),
  );

  onStore('copy', 'copy a store into --storage', required('--from <url>'), required('--store-id <id>'))
    .option('--check', 'only try the target')
    .action(async (flags: CopyJobFlags) => (await import('./copy.js')).copyOnce(flags, terminal));

  step('place', "label the one node that a DaemonSet's server runs on", [
    required('--store-record <namespace/name>').argParser(namespacedName),
    required('--label <key>'),
    required('--node-name <name>'),
  ])
    .option('--on-control-plane', 'put a new store on a control-plane node, or fail')
    .option('--tolerate <keys...>', "taints that the server's pod tolerates, besides the control plane's")
    .option('--follow', 'go on, and label another node if that one goes')
    .action(async (flags: PlaceFlags & { follow?: boolean; kubeconfig?: string }) => {
      const { keepPlaced, place } = await import('./place.js');
      if (flags.follow) void stopSignal().then(() => process.exit());
      await closing(await connectAsUser(flags), (client) =>
        (flags.follow ? keepPlaced : place)(client, flags, terminal),
      );
    });
  return job;
}

/** A pod's stdin ends only when the sender's connection does, which can cut off what is still on its way. */
async function* inputOf({ stdin }: Terminal, { inputBytes }: StepFlags): AsyncIterable<Buffer> {
  if (inputBytes === 0) return;
  const chunks: AsyncIterable<Buffer> = stdin;
  let left = inputBytes;
  for await (const chunk of chunks) {
    yield chunk;
    if ((left -= chunk.length) <= 0) return;
  }
  throw new Error(`the input ended ${left} bytes early`);
}
