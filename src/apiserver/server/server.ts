import { namespaceLifecycle } from '../admission/plugins/namespace-lifecycle.js';
import { startDelegation } from '../auth/delegation.js';
import { connectToCluster } from '../cluster/connect.js';
import { Namespaces } from '../cluster/namespaces.js';
import { OpenWatches } from '../endpoints/open-watches.js';
import type { Logger } from '../machinery/logger.js';
import { storeCodec } from '../registry/store/store-codec.js';
import { openBackend } from '../storage/open-backend.js';
import { Store } from '../storage/store.js';
import type { ApiDefinition } from './api-definition.js';
import { apiHandler } from './api-handler.js';
import { Closers } from './closers.js';
import { listen } from './listener/listen.js';
import { loadServingCertificate } from './listener/serving-certificate.js';
import type { ServerOptions } from './options.js';

export interface RunningServer {
  readonly port: number;
  /** Ends the watches, finishes the requests in flight and closes the store. */
  close(): Promise<void>;
}

/** Resolves once the server listens. If a step fails, what was opened before it is closed again. */
export async function startServer(api: ApiDefinition, options: ServerOptions, log: Logger): Promise<RunningServer> {
  const closers = new Closers();
  try {
    const port = await start(api, options, log, closers);
    return { port, close: () => closers.close() };
  } catch (error) {
    await closers.close();
    throw error;
  }
}

async function start(api: ApiDefinition, options: ServerOptions, log: Logger, closers: Closers): Promise<number> {
  const { bindAddress, certDir, kubeconfig } = options;
  const connect = async (path = kubeconfig) => closers.add(await connectToCluster(path));
  const client = await connect();
  const authenticationCluster = await connect(options.authenticationKubeconfig);
  const authorizationCluster = await connect(options.authorizationKubeconfig);

  const files = { certFile: options.tlsCertFile, keyFile: options.tlsPrivateKeyFile };
  const certificate = await loadServingCertificate({ ...files, certDir, bindAddress });

  const codec = storeCodec(api.resources.map(({ kind }) => kind));
  const store = closers.add(await Store.open({ backend: await openBackend(options.storage), codec, log }));

  const { authenticator, authorizer, trust } = closers.add(
    startDelegation({ authenticationCluster, authorizationCluster, log }),
  );
  const watches = new OpenWatches();
  const namespaces = closers.add(new Namespaces({ client, log }));
  const admission = [namespaceLifecycle(namespaces), ...(api.admission ?? [])];
  const readiness = [
    { name: 'client-ca', passes: () => trust.isLoaded },
    { name: 'informer-sync', passes: () => namespaces.hasSynced },
  ];
  const handle = apiHandler(
    { ...api, admission },
    { store, watches, authenticator, authorizer, readiness, log, now: () => new Date() },
  );
  const listener = closers.add(
    await listen({ bindAddress, port: options.securePort, certificate, trust, log, handle }),
  );
  closers.add(watches);
  return listener.port;
}
