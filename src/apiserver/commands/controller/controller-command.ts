import { Command } from 'commander';
import type { ApiDefinition, ControllerFlag, ControllersDefinition } from '../../server/api-definition.js';
import { withEnvironment } from '../flags.js';
import { exitSoon, stopSignal } from '../stop-signal.js';
import { FLAGS, toOption } from './controller-flags.js';

export function controllerCommand(api: ApiDefinition, controllers: ControllersDefinition): Command {
  const command = new Command('controller').description("run the API's controllers");
  const flags: ControllerFlag<unknown>[] = [...Object.values(FLAGS), ...(controllers.flags ?? [])];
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
