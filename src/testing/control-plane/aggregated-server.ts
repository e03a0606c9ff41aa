import { messageOf } from '../../machinery/errors/message-of.js';
import type { Scheme } from '../../machinery/scheme/scheme.js';
import {
  discoveredVersions,
  register,
  servedVersions,
  unregister,
  versionsRegisteredIn,
  type ServedVersion,
} from './api-services.js';
import type { Authorities } from './authority.js';
import type { Daemon } from './daemon.js';
import { HttpsClient } from './https-client.js';
import { LOOPBACK } from './ports.js';
import { createServerIdentity } from './server-identity.js';
import { flags, type Supervisor } from './supervisor.js';
import type { User, Users } from './users.js';

const SERVICE = 'api';

/** The program to put behind the aggregator. */
export interface AggregatedServerOptions {
  /** Names its namespace, its log and its data folder. */
  readonly name: string;
  /** The kinds to register. By default, all that the server has each time that it starts. */
  readonly scheme?: Pick<Scheme, 'kinds'>;
  /** Runs the server's command line, as in `['node', 'dist/main.js']`. `serve` and its flags are appended. */
  readonly command: readonly string[];
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
  /** @internal In place of its log file. */
  readonly logsToTerminal?: boolean;
  /** @internal The first `restart` starts it. */
  readonly startsLater?: boolean;
}

/** A server process behind the aggregator, on level. Its port and its data last across restarts. */
export interface AggregatedServer {
  readonly port: number;
  /** @internal Its `--storage`. */
  readonly storage: string;
  /** Requests straight to the server, past the aggregator. */
  readonly client: HttpsClient;
  /** The ServiceAccount that it runs as. */
  readonly account: User;
  /** The process: its log, and ways to stop, kill and pause it. */
  readonly process: Daemon;
  /** Stops it if it runs, and starts it with these flags after the usual ones. Resolves once it is served again. */
  restart(extraArgs?: readonly string[], signal?: AbortSignal): Promise<void>;
  /** Deletes its APIServices, which would otherwise hold up every namespace's deletion, and stops it. */
  remove(): Promise<void>;
}

export async function startAggregatedServer(
  supervisor: Supervisor,
  plane: { client: HttpsClient; authorities: Authorities; users: Users; admin: User },
  { name, scheme, command, env, logsToTerminal, startsLater }: AggregatedServerOptions,
): Promise<AggregatedServer> {
  let versions = scheme ? servedVersions(scheme) : [];
  await unregister(plane.client, scheme ? versions : await versionsRegisteredIn(plane.client, name));
  const account = await createServerIdentity(plane.client, plane.users, name);

  const ca = plane.authorities.serving;
  const hosts = [`${SERVICE}.${name}.svc`, 'localhost', LOOPBACK];
  const serving = await supervisor.state.writeKeyPair(`servers/${name}`, await ca.issue({ commonName: name, hosts }));
  const port = await supervisor.port();
  const client = new HttpsClient({ port, ca: ca.cert, admin: plane.admin });
  const storage = `level:${supervisor.state.path(`servers/${name}`)}`;
  const args = flags({
    'bind-address': LOOPBACK,
    'secure-port': port,
    'tls-cert-file': serving.certFile,
    'tls-private-key-file': serving.keyFile,
    storage,
    kubeconfig: account.kubeconfig,
  });
  const probe = { client, path: '/readyz' };
  const daemon = supervisor.daemon({
    name,
    command: [...command, 'serve', ...args],
    env: { ...process.env, ...env },
    probe,
    logsToTerminal,
    holdsData: true,
  });

  async function restart(extraArgs: readonly string[] = [], signal?: AbortSignal): Promise<void> {
    await daemon.stop();
    await daemon.start(extraArgs, signal);
    try {
      if (!scheme) {
        const before = versions;
        versions = await discoveredVersions(client);
        const isGone = (old: ServedVersion) =>
          !versions.some(({ group, version }) => group === old.group && version === old.version);
        await unregister(plane.client, before.filter(isGone));
      }
      await register(plane.client, versions, { namespace: name, name: SERVICE, port, ca: ca.cert }, signal);
    } catch (error) {
      throw daemon.failure(`is not served through the aggregator: ${messageOf(error)}`);
    }
  }
  async function remove(): Promise<void> {
    await unregister(plane.client, versions);
    await daemon.stop();
  }
  if (!startsLater) await restart();
  return { port, storage, client, account, process: daemon, restart, remove };
}
