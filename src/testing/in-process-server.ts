import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { selfSignedFiles } from '../apiserver/certificates/self-signed.js';
import type { ApiDefinition } from '../apiserver/server/api-definition.js';
import { flagName, servingFlags, type FlagTexts } from '../apiserver/server/flag-values.js';
import { adminKubeconfigIn, adminToken } from '../apiserver/server/hosts/admin-files.js';
import type { Host, HostSetup } from '../apiserver/server/hosts/host.js';
import { DEFAULT_OPTIONS } from '../apiserver/server/options.js';
import { startServer } from '../apiserver/server/server.js';
import type { ClusterClient } from '../client/cluster-client.js';
import type { Flag } from '../machinery/flag.js';
import { silentLogger, type Logger } from '../machinery/logger.js';
import { HttpsClient } from './control-plane/https-client.js';
import { LOOPBACK } from './control-plane/ports.js';
import { Teardown } from './control-plane/teardown.js';

/** A standalone server in this process. */
export interface InProcessServer {
  /** Requests as the admin. */
  readonly client: HttpsClient;
  /** The file that leads kubectl, or a typed client, to it. */
  readonly kubeconfig: string;
  /** Closes it, and removes its certificate and kubeconfig. */
  stop(): Promise<void>;
}

/** How to run an in-process server. */
export interface InProcessOptions {
  /** A storage URL, by default `memory:`. */
  readonly storage?: string;
  /** As `--max-object-size`, in bytes. By default each kind has its own limit. */
  readonly maxObjectBytes?: number;
  /** The definition's own flags, as in `{ '--database-url': url }`. The environment is not read. */
  readonly flags?: FlagTexts;
  /** What the API's code gets as its `cluster`, such as a client of another in-process server. */
  readonly cluster?: ClusterClient;
  /** By default errors, such as what a strategy throws, go to the console, and the rest is dropped. */
  readonly log?: Logger;
}

const ERRORS_ONLY: Logger = { ...silentLogger, error: (fields, message) => console.error(message, fields) };

/**
 * Serves an API on a free port of loopback, with no cluster.
 *
 * @example
 * ```ts
 * import { startInProcessServer } from 'pizza-apiserver/testing';
 * import { api } from './api.js';
 *
 * const server = await startInProcessServer(api);
 * const { status } = await server.client.request('/apis/lamps.example.com/v1alpha1/namespaces/default/lamps', {
 *   body: { metadata: { name: 'desk' }, spec: { size: 2 } },
 * });
 * console.log(status); // 201
 * await server.stop();
 * ```
 */
export function startInProcessServer(api: ApiDefinition, options: InProcessOptions = {}): Promise<InProcessServer> {
  const teardown = new Teardown();
  return teardown.ifFails(async () => {
    refuseUnknownFlags(options.flags ?? {}, servingFlags(api));
    return serveInProcess(api, options, { teardown, certDir: await makeCertDir(teardown), securePort: 0 });
  });
}

export function refuseUnknownFlags(given: FlagTexts, flags: readonly Flag<unknown>[]): void {
  const unknown = Object.keys(given).find((name) => !flags.map(flagName).includes(name));
  if (unknown !== undefined) throw new Error(`${unknown} is not among the definition's flags`);
}

export async function makeCertDir(teardown: Teardown): Promise<string> {
  const certDir = await mkdtemp(join(tmpdir(), 'apiserver-'));
  teardown.add(() => rm(certDir, { recursive: true, force: true }));
  return certDir;
}

interface Place {
  readonly teardown: Teardown;
  readonly certDir: string;
  readonly securePort: number;
  readonly openHost?: (setup: HostSetup) => Promise<Host>;
}

export async function serveInProcess(
  api: ApiDefinition,
  { storage = 'memory:', maxObjectBytes, flags = {}, cluster, log = ERRORS_ONLY }: InProcessOptions,
  { teardown, certDir, securePort, openHost }: Place,
): Promise<InProcessServer> {
  const options = { ...DEFAULT_OPTIONS, standalone: true, bindAddress: LOOPBACK, securePort, certDir, storage };
  const { signal } = new AbortController();
  const within = { log, recent: undefined, signal, standIn: cluster, openHost };
  const server = await startServer(api, { ...options, maxObjectBytes, flags }, within);
  teardown.add(() => server.close());

  const ca = await readFile(selfSignedFiles(certDir).certFile, 'utf8');
  const client = new HttpsClient({ port: server.port, ca, admin: { token: await adminToken(certDir) } });
  return { client, kubeconfig: adminKubeconfigIn(certDir), stop: () => teardown.run() };
}
