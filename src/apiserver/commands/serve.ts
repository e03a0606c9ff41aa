import { Command } from 'commander';
import { openServerLog } from '../logging/server-log.js';
import type { ApiDefinition } from '../server/api-definition.js';
import type { ServerOptions } from '../server/options.js';
import { startServer } from '../server/server.js';
import { apiFor } from './crd-flag.js';
import { withEnvironment } from './flags.js';
import { serveFlags } from './serve-flags.js';
import { exitSoon, stopSignal } from './stop-signal.js';

export function serveCommand(api: ApiDefinition): Command {
  const command = new Command('serve').description('serve the API');
  for (const flag of withEnvironment(api, serveFlags())) command.addOption(flag);
  return command.action(async (options: ServerOptions) => {
    const wantsLoopback = options.standalone && command.getOptionValueSource('bindAddress') === 'default';
    return serve(api, wantsLoopback ? { ...options, bindAddress: '127.0.0.1' } : options);
  });
}

async function serve(api: ApiDefinition, options: ServerOptions): Promise<void> {
  const serverLog = openServerLog({ verbosity: options.verbosity, keepRecent: options.enableLogsHandler });
  const { log } = serverLog;
  // Before the start: as a container's first process, this one ignores a signal that has no listener.
  const stopping = stopSignal();
  const starting = new AbortController();
  void stopping.then((signal) => starting.abort(new Error(`stopped by ${signal} while starting`)));
  const server = await startServer(await apiFor(api, options, log), options, { ...serverLog, signal: starting.signal });
  log.info({ address: options.bindAddress, port: server.port, version: api.version }, 'serving');
  log.info({ signal: await stopping }, 'stopping');
  await server.close();
  exitSoon();
}
