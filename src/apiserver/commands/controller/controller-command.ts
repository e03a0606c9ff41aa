import { Command } from 'commander';
import { allControllers } from '../../../client/controller/definition.js';
import { writeManifests } from '../../../machinery/codec/write-yaml.js';
import type { ApiDefinition, ControllerFlag } from '../../server/api-definition.js';
import { withEnvironment } from '../flags.js';
import { exitSoon, stopSignal } from '../stop-signal.js';
import { FLAGS, toOption } from './controller-flags.js';
import { controllerRbac, type ControllerAccount } from './controller-rbac.js';

export function controllerCommand(api: ApiDefinition): Command {
  const controllers = allControllers(api.controllers);
  const command = new Command('controller').description("run the API's controllers").addCommand(rbacCommand(api));
  const flags: ControllerFlag<unknown>[] = [...Object.values(FLAGS), ...controllers.flatMap(({ flags = [] }) => flags)];
  const options = new Map(flags.map((each) => [each, toOption(each)]));
  for (const option of withEnvironment(api, [...options.values()])) command.addOption(option);

  function flag<T>(wanted: ControllerFlag<T>): T {
    const option = options.get(wanted);
    if (option === undefined) throw new Error(`${wanted.usage} is not among the controllers' flags`);
    const text: unknown = command.getOptionValue(option.attributeName());
    return wanted.parse(typeof text === 'string' ? text : wanted.default);
  }

  return command.action(async () => {
    const stopping = stopSignal();
    const { runControllers } = await import('./run-controllers.js');
    await runControllers({ api, controllers, flag, stopping }).finally(exitSoon);
  });
}

const rbacCommand = (api: ApiDefinition): Command =>
  new Command('rbac')
    .description('print the ServiceAccount, roles and bindings that the controllers need')
    .option('-n, --namespace <name>', 'where they run', api.name)
    .option('--service-account <name>', 'whom they run as', 'controller')
    .option('--lease <name>', 'what they are given as --leader-elect-resource-name, if anything')
    .action((account: ControllerAccount) => void process.stdout.write(writeManifests(controllerRbac(api, account))));
