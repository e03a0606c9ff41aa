import { Command } from 'commander';
import { messageOf } from '../../machinery/errors/message-of.js';
import type { ApiDefinition } from '../server/api-definition.js';
import { controllerCommand } from './controller/controller-command.js';
import { crdCommand } from './crd/crd-command.js';
import { crdFlag } from './crd-flag.js';
import type { DoctorFlags } from './doctor/doctor.js';
import { jobCommand } from './job/job-command.js';
import { maintainCommand } from './maintain/maintain-command.js';
import { guardPasswords, hidePasswords } from './passwords.js';
import { serveCommand } from './serve.js';
import { setAsideCommand } from './set-aside.js';
import { storeCommand } from './store/store-command.js';
import type { Terminal } from './terminal.js';
import { webhooksCommand } from './webhooks.js';

export function commandLine(api: ApiDefinition): Command {
  const program = new Command(api.name).version(api.version);
  const others = [
    ...(api.webhooks?.length ? [webhooksCommand(api)] : []),
    ...(api.controllers ? [controllerCommand(api)] : []),
  ];
  // A program of webhooks or controllers alone has no store to serve or look after.
  const isServer = api.resources.length > 0 || others.length === 0;
  const ofServer = isServer
    ? [
        serveCommand(api),
        storeCommand(api),
        maintainCommand(api),
        setAsideCommand(api),
        crdCommand(),
        doctorCommand(api),
      ]
    : [];
  for (const [index, command] of [...ofServer, ...others].entries())
    program.addCommand(command, { isDefault: index === 0 });
  if (isServer) program.addCommand(jobCommand(api), { hidden: true });
  for (const own of api.commands ?? []) {
    const command = program.command(own.name).description(own.description);
    command
      .helpOption(false)
      .allowUnknownOption()
      .allowExcessArguments()
      .action(() => own.run(command.args));
  }
  return guardPasswords(program);
}

/**
 * Runs the program for an API, with the process's arguments. A failure is one line on stderr and exit code 1.
 *
 * @example
 * ```ts
 * import { defineResource, runCommandLine } from 'pizza-apiserver';
 * import { kinds } from './apis/generated/index.js';
 *
 * await runCommandLine({ name: 'lamps', version: '0.1.0', resources: [defineResource(kinds.Lamp)] });
 * ```
 */
export async function runCommandLine(api: ApiDefinition): Promise<void> {
  try {
    await commandLine(api).parseAsync();
  } catch (error) {
    process.stderr.write(`error: ${hidePasswords(messageOf(error))}\n`);
    process.exitCode = 1;
  }
}

export const doctorCommand = (api: ApiDefinition, terminal: Pick<Terminal, 'stdout'> = process): Command =>
  new Command('doctor')
    .description('say which deployment fits a cluster, or check the one that is installed')
    .option('--kubeconfig <file>', 'how to reach the cluster; by default $KUBECONFIG, then ~/.kube/config')
    .option('-n, --namespace <name>', `where the server is installed; by default ${api.name}, and each server of CRDs`)
    .addOption(crdFlag())
    .action(async (flags: DoctorFlags) => {
      const { doctor } = await import('./doctor/doctor.js');
      await doctor(api, flags, terminal.stdout);
    });
