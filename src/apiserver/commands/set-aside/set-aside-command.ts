import { Command } from 'commander';
import type { ApiDefinition } from '../../server/api-definition.js';
import type { Terminal } from '../store/terminal.js';
import type { SetAsideFlags } from './set-aside.js';

export function setAsideCommand(api: ApiDefinition, terminal: Terminal = process): Command {
  const parent = new Command('set-aside').description('list, adopt or drop the objects that deleted namespaces left');
  const command = (usage: string, description: string): Command =>
    parent
      .command(usage)
      .description(description)
      .option('--kubeconfig <file>', 'how to reach the cluster; by default $KUBECONFIG, then ~/.kube/config');
  const uid = ['--uid <uid>', 'which one, if several namespaces of that name left objects'] as const;
  const actions = () => import('./set-aside.js');

  command('list', 'show what each deleted namespace left').action(async (flags: SetAsideFlags) =>
    (await actions()).list(api, flags, terminal),
  );
  command('adopt <namespace>', 'serve the objects in the namespace that has the name now')
    .option(...uid)
    .action(async (name: string, flags: SetAsideFlags) => (await actions()).adopt(api, name, flags, terminal));
  command('drop <namespace>', 'delete the objects for good')
    .option(...uid)
    .option('--yes', 'do not ask for confirmation')
    .action(async (name: string, flags: SetAsideFlags) => (await actions()).drop(api, name, flags, terminal));
  return parent;
}
