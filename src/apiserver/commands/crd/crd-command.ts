import { constants } from 'node:os';
import { Command, InvalidArgumentError } from 'commander';
import { parseNamespacedName } from '../../../machinery/meta/namespaced-name.js';
import { checkDnsSubdomain } from '../../../machinery/validation/names.js';
import { connectToCluster } from '../../cluster/connect.js';
import type { ServerAddress } from '../../move/api-services.js';
import { findKubeconfig } from '../doctor/find-kubeconfig.js';
import { byteCount, durationMsFrom, integerBetween } from '../flags.js';
import { say, type Terminal } from '../terminal.js';
import type { MoveFlags, Session } from './session.js';

export function crdCommand(terminal: Terminal = process): Command {
  const parent = new Command('crd').description('move a group of CRDs between etcd and a server, while it is in use');

  /** `load` gives the command's work, so that `serve` does not load it. */
  const moveCommand = (name: string, description: string, load: () => Promise<(session: Session) => Promise<void>>) =>
    parent
      .command(name)
      .description(description)
      .argument('<group>', 'the API group', groupName)
      .option('--service <namespace/name:port>', "the server's Service; by default the installed one's", serviceAddress)
      .option('--ca-file <file>', "the CAs of the server's certificate; by default the installed one's")
      .option('--kubeconfig <file>', 'how to reach the cluster; by default $KUBECONFIG, then ~/.kube/config')
      .option('--dry-run', 'show the plan and the checks, and move nothing')
      .option('--yes', 'do not ask for confirmation')
      .option('--abandon', 'give up a move that was interrupted, and remove what it left')
      .action(async (group: string, flags: MoveFlags) => {
        const run = await load();
        const client = await connectToCluster(flags.kubeconfig ?? (await findKubeconfig(process.env)));
        function interrupt(): void {
          say(terminal.stderr, 'Interrupted. A move that has begun is unfinished: run this again, or with --abandon.');
          process.exit(128 + constants.signals.SIGINT);
        }
        process.once('SIGINT', interrupt);
        await run({ client, group, flags, terminal }).finally(() => {
          process.off('SIGINT', interrupt);
          client.close();
        });
      });

  moveCommand(
    'move-in',
    'move a group from etcd to a server that runs with its CRDs',
    async () => (await import('./move-in/move-in.js')).moveIn,
  ).option('--discard-conflicts', "keep the server's state of objects that were also written in etcd after the switch");
  moveCommand(
    'move-out',
    'move a group from a server back to its CRDs in etcd',
    async () => (await import('./move-out/move-out.js')).moveOut,
  )
    .option('--etcd-request-size <size>', "etcd's --max-request-bytes; by default 1536Ki", byteCount)
    .option('--etcd-quota <size>', "etcd's --quota-backend-bytes; by default 2Gi", byteCount)
    .option(
      '--settle <duration>',
      'how long after the switch to look out for old UIDs; by default 1m',
      durationMsFrom(0),
    );
  return parent;
}

function groupName(text: string): string {
  if (checkDnsSubdomain(text).length === 0 && text.includes('.')) return text;
  throw new InvalidArgumentError('It must be an API group, such as example.com.');
}

function serviceAddress(text: string): ServerAddress['service'] {
  const [qualified = '', port = '443', ...rest] = text.split(':');
  const name = parseNamespacedName(qualified);
  if (name === undefined || rest.length > 0) throw new InvalidArgumentError('It must be NAMESPACE/NAME:PORT.');
  return { ...name, port: integerBetween(1, 65535)(port, 0) };
}
