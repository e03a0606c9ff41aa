import { Command } from 'commander';
import { openServerLog, type ServerLog } from '../logging/server-log.js';
import type { ApiDefinition } from '../server/api-definition.js';
import { hidingSecrets, servingFlags } from '../server/flag-values.js';
import type { ServerOptions } from '../server/options.js';
import { startServer, type RunningServer } from '../server/server.js';
import { apiFor } from './crd-flag.js';
import { withEnvironment } from './flags.js';
import { addFlags } from './own-flags.js';
import { failingWithout } from './passwords.js';
import { serveFlags } from './serve-flags.js';
import { exitSoon, logCrashes, stopSignal } from './stop-signal.js';

export function serveCommand(api: ApiDefinition): Command {
  const command = new Command('serve').description('serve the API');
  for (const flag of withEnvironment(api, serveFlags())) command.addOption(flag);
  const given = addFlags(command, api.name, servingFlags(api));
  return command.action((parsed: ServerOptions) => {
    const wantsLoopback = parsed.standalone && command.getOptionValueSource('bindAddress') === 'default';
    const options = { ...parsed, bindAddress: wantsLoopback ? '127.0.0.1' : parsed.bindAddress, flags: given() };
    return serveUntilStopped(api, options, async (within) =>
      startServer(await apiFor(api, options, within.log), options, within),
    );
  });
}

/** Runs a server as the process's one job. */
export async function serveUntilStopped(
  api: ApiDefinition,
  options: ServerOptions,
  start: (within: ServerLog & { signal: AbortSignal }) => Promise<RunningServer>,
): Promise<void> {
  const hide = hidingSecrets(servingFlags(api), options.flags);
  const serverLog = openServerLog({
    verbosity: options.verbosity,
    keepRecent: options.enableLogsHandler,
    hide,
  });
  const { log } = serverLog;
  logCrashes(log);
  // Before the start: as a container's first process, this one ignores a signal that has no listener.
  const stopping = stopSignal();
  const starting = new AbortController();
  void stopping.then((signal) => starting.abort(new Error(`stopped by ${signal} while starting`)));
  try {
    const server = await start({ ...serverLog, signal: starting.signal }).catch(failingWithout(hide));
    log.info({ address: options.bindAddress, port: server.port, version: api.version }, 'serving');
    log.info({ signal: await stopping }, 'stopping');
    await server.close();
  } finally {
    exitSoon();
  }
}
