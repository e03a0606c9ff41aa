import { Command } from 'commander';
import type { ApiDefinition } from '../../server/api-definition.js';
import type { Terminal } from '../store/terminal.js';
import type { DoctorFlags } from './doctor.js';

export const doctorCommand = (api: ApiDefinition, terminal: Pick<Terminal, 'stdout'> = process): Command =>
  new Command('doctor')
    .description('say which deployment fits a cluster, or check the one that is installed')
    .option('--kubeconfig <file>', 'how to reach the cluster; by default $KUBECONFIG, then ~/.kube/config')
    .option('-n, --namespace <name>', 'where the server is installed', api.name)
    .action(async (flags: DoctorFlags) => {
      const { doctor } = await import('./doctor.js');
      await doctor(api, flags, terminal.stdout);
    });
