import { Command } from 'commander';
import { allControllers } from '../../../client/controller/definition.js';
import { writeManifests } from '../../../machinery/codec/write-yaml.js';
import type { ApiDefinition } from '../../server/api-definition.js';
import { hidingSecrets, readFlags } from '../../server/flag-values.js';
import { addFlags } from '../own-flags.js';
import { failingWithout } from '../passwords.js';
import { exitSoon, stopSignal } from '../stop-signal.js';
import { FLAGS } from './controller-flags.js';
import { controllerRbac, type ControllerAccount } from './controller-rbac.js';

export function controllerCommand(api: ApiDefinition): Command {
  const controllers = allControllers(api.controllers);
  const command = new Command('controller').description("run the API's controllers").addCommand(rbacCommand(api));
  const flags = [...Object.values(FLAGS), ...new Set(controllers.flatMap(({ flags = [] }) => flags))];
  const given = addFlags(command, api.name, flags);

  return command.action(async () => {
    const [flag, hide] = [readFlags(api.name, flags, given()), hidingSecrets(flags, given())];
    const stopping = stopSignal();
    const { runControllers } = await import('./run-controllers.js');
    await runControllers({ api, controllers, flag, hide, stopping }).catch(failingWithout(hide)).finally(exitSoon);
  });
}

const rbacCommand = (api: ApiDefinition): Command =>
  new Command('rbac')
    .description('print the ServiceAccount, roles and bindings that the controllers need')
    .option('-n, --namespace <name>', 'where they run', api.name)
    .option('--service-account <name>', 'whom they run as', 'controller')
    .option('--lease <name>', 'what they are given as --leader-elect-resource-name, if anything')
    .action((account: ControllerAccount) => {
      if (allControllers(api.controllers).some(({ rules }) => rules === undefined)) {
        process.stderr.write(
          'warning: a controller with a run of its own states no rules, so what it needs is left out\n',
        );
      }
      process.stdout.write(writeManifests(controllerRbac(api, account)));
    });
