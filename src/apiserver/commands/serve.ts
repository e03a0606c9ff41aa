import { Command } from 'commander';
import { destination, pino } from 'pino';
import type { Logger } from '../machinery/logger.js';
import type { ApiDefinition } from '../server/api-definition.js';
import type { ServerOptions } from '../server/options.js';
import { startServer } from '../server/server.js';
import { serveFlags } from './serve-flags.js';

const STDERR = 2;
const DEBUG_VERBOSITY = 2;

export function serveCommand(api: ApiDefinition): Command {
  const command = new Command('serve').description('serve the API');
  for (const flag of serveFlags()) command.addOption(flag.env(environmentName(api.name, flag.name())));
  return command.action(async () => {
    const options = command.opts<ServerOptions & { v: number }>();
    await serve(api, options, jsonLogger(options.v));
  });
}

const environmentName = (program: string, flag: string): string =>
  `${program}_${flag}`.toUpperCase().replace(/[^A-Z0-9]/g, '_');

const jsonLogger = (verbosity: number): Logger =>
  pino(
    {
      level: verbosity >= DEBUG_VERBOSITY ? 'debug' : 'info',
      base: null,
      formatters: { level: (level) => ({ level }) },
    },
    destination({ fd: STDERR, sync: true }),
  );

async function serve(api: ApiDefinition, options: ServerOptions, log: Logger): Promise<void> {
  const server = await startServer(api, options, log);
  const stopping = stopSignal();
  log.info({ address: options.bindAddress, port: server.port, version: api.version }, 'serving');
  log.info({ signal: await stopping }, 'stopping');
  await server.close();
}

/** A second signal finds no listener, and ends the process at once. */
const stopSignal = (): Promise<NodeJS.Signals> =>
  new Promise((resolve) => {
    const stop = (signal: NodeJS.Signals) => {
      process.off('SIGTERM', stop).off('SIGINT', stop);
      resolve(signal);
    };
    process.on('SIGTERM', stop).on('SIGINT', stop);
  });
