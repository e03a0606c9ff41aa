import { readFile } from 'node:fs/promises';
import type { AdmissionPlugin } from '../../apiserver/admission/plugin.js';
import { ensureSelfSigned } from '../../apiserver/certificates/self-signed.js';
import { componentOf, rulesOf } from '../../apiserver/commands/controller/controller-rbac.js';
import { storedKinds } from '../../apiserver/registry/stored/stored-kinds.js';
import type { ApiDefinition } from '../../apiserver/server/api-definition.js';
import { readFlags, servingFlags } from '../../apiserver/server/flag-values.js';
import { adminToken } from '../../apiserver/server/hosts/admin-files.js';
import { ClusterClient } from '../../client/cluster-client.js';
import type { ClusterConfig } from '../../client/cluster-config.js';
import {
  allControllers,
  runTogether,
  type ControllerContext,
  type ControllersDefinition,
} from '../../client/controller/definition.js';
import { EventRecorder } from '../../client/controller/event-recorder.js';
import type { PolicyRule } from '../../client/controller/rules.js';
import { clientFor, clientsOf, type ClientFor } from '../../client/typed/resource-client.js';
import { Namespace } from '../../core/index.js';
import { silentLogger, type Logger } from '../../machinery/logger.js';
import { originalOf } from '../../machinery/scheme/kind.js';
import { LOOPBACK, reservePort } from '../control-plane/ports.js';
import { Teardown } from '../control-plane/teardown.js';
import {
  makeCertDir,
  refuseUnknownFlags,
  serveInProcess,
  type InProcessOptions,
  type InProcessServer,
} from '../in-process-server.js';
import { builtInResources, namespaceLifecycle } from './built-in-resources.js';
import { CONTROLLER_USER, inProcessHost } from './cluster-host.js';
import { GarbageCollector } from './garbage-collector.js';

/** An API, Kubernetes' own kinds and the API's controllers, all in this process. */
export interface InProcessCluster extends InProcessServer {
  /** A typed client of any of its kinds, as the admin. */
  readonly clientFor: ClientFor;
  /** Stops the controllers, runs `meanwhile`, and starts them with empty caches, as a new leader would. */
  restartControllers(meanwhile?: () => unknown): Promise<void>;
}

const FIRST_NAMESPACES = ['default', 'kube-system'];
const EVERYTHING: PolicyRule = { apiGroups: ['*'], resources: ['*'], verbs: ['*'] };

/** A reconcile that fails is a warning, and the test that waits for it would otherwise time out with no clue. */
const WARNINGS_AND_ERRORS: Logger = {
  ...silentLogger,
  warn: (fields, message) => console.warn(message, fields),
  error: (fields, message) => console.error(message, fields),
};

/**
 * Serves an API beside the built-in kinds, with namespaces and a garbage collector, and runs its controllers with the
 * permissions that they declare. It needs no other program. `flags` takes the controllers' flags too.
 *
 * @example
 * ```ts
 * import assert from 'node:assert/strict';
 * import { ConfigMap } from 'pizza-apiserver/core';
 * import { eventually, startInProcessCluster } from 'pizza-apiserver/testing';
 * import { api } from './api.js';
 * import { v1alpha1 } from './apis/generated/client.js';
 *
 * const cluster = await startInProcessCluster(api);
 * await cluster.clientFor(v1alpha1.Lamp).in('default').create({ metadata: { name: 'desk' }, spec: { size: 2 } });
 * const { data } = await eventually(() => cluster.clientFor(ConfigMap).in('default').get('desk'));
 * assert.deepEqual(data, { size: '2' });
 * await cluster.stop();
 * ```
 */
export function startInProcessCluster(
  api: ApiDefinition,
  { flags = {}, log = WARNINGS_AND_ERRORS, ...options }: Omit<InProcessOptions, 'cluster'> = {},
): Promise<InProcessCluster> {
  const teardown = new Teardown();
  return teardown.ifFails(async () => {
    const controllers = allControllers(api.controllers);
    const controllerFlags = controllers.flatMap((each) => each.flags ?? []);
    refuseUnknownFlags(flags, [...servingFlags(api), ...controllerFlags]);
    const flag = readFlags(api.name, controllerFlags, flags);

    // The API's own code asks the cluster that serves it, so the client comes before the server.
    const certDir = await makeCertDir(teardown);
    const port = await reservePort();
    teardown.add(() => port.release());
    const config = await adminConfig(certDir, port.number);
    const admin = await ClusterClient.open(config);
    teardown.add(() => admin.close());

    const resources = [...api.resources, ...builtInResources()];
    const stored = storedKinds(resources);
    const collector = new GarbageCollector(
      admin,
      resources.map(({ kind }) => kind),
      log,
    );
    const collected: AdmissionPlugin = {
      name: 'InProcessGarbageCollector',
      validate: ({ kind, signal }) => (stored.includes(originalOf(kind)) ? collector.follow(kind, signal) : undefined),
    };
    // A definition with a `run` of its own need not say what it does.
    const rules = controllers.every((each) => each.rules) ? rulesOf(controllers) : [EVERYTHING];
    const server = await serveInProcess(
      { ...api, resources, admission: [namespaceLifecycle, ...(api.admission ?? []), collected] },
      { ...options, flags, log, cluster: admin },
      { teardown, certDir, securePort: port.number, openHost: (setup) => inProcessHost(setup, rules) },
    );
    teardown.add(() => collector.close());
    // A transaction may write these with no admission.
    for (const { kind, home } of api.resources) if (home.type === 'store') await collector.follow(kind);
    for (const name of FIRST_NAMESPACES) {
      await clientFor(admin, Namespace).apply({ metadata: { name } }, { fieldManager: 'in-process-cluster' });
    }

    const cluster = await ClusterClient.open({ ...config, impersonate: { user: CONTROLLER_USER } });
    teardown.add(() => cluster.close());
    const events = new EventRecorder({ client: cluster, component: componentOf(api), log });
    teardown.add(() => events.close());
    const start = () => startControllers(controllers, { cluster, events, log, flag });
    let stopControllers = start();
    teardown.add(() => stopControllers());

    return {
      ...server,
      clientFor: clientsOf(admin),
      async restartControllers(meanwhile) {
        await stopControllers();
        try {
          await meanwhile?.();
        } finally {
          stopControllers = start();
        }
      },
    };
  });
}

async function adminConfig(certDir: string, port: number): Promise<ClusterConfig> {
  const { certFile } = await ensureSelfSigned(certDir, LOOPBACK);
  const credentials = { ca: await readFile(certFile, 'utf8'), token: await adminToken(certDir) };
  return { server: new URL(`https://${LOOPBACK}:${port}`), readCredentials: () => Promise.resolve(credentials) };
}

/** Gives the function that stops them. It rejects if one of them has failed. */
export function startControllers(
  controllers: readonly ControllersDefinition[],
  context: Omit<ControllerContext, 'informers' | 'signal'>,
): () => Promise<void> {
  const stopping = new AbortController();
  const running = runTogether(controllers, { ...context, signal: stopping.signal });
  running.catch((err: unknown) => context.log.error({ err }, 'a controller has failed'));
  return () => {
    stopping.abort();
    return running;
  };
}
