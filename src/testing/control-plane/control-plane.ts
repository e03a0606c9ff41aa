import { acquireProgram, type Progress } from '../programs/acquire.js';
import { programs, type Program } from '../programs/catalog.js';
import { Child, type Outcome } from '../programs/child.js';
import { startAggregatedServer, type AggregatedServer, type AggregatedServerOptions } from './aggregated-server.js';
import type { Authorities } from './authority.js';
import { startControllerManager } from './controller-manager.js';
import { startController, type ControllerOptions } from './controller.js';
import type { Daemon } from './daemon.js';
import { startEtcd } from './etcd.js';
import type { HttpsClient } from './https-client.js';
import { startKubeApiserver } from './kube-apiserver.js';
import { Supervisor } from './supervisor.js';
import { Users, type User } from './users.js';

/** Longer than the 60 s after which kube-apiserver itself gives up. */
const KUBECTL_TIMEOUT_MS = 120_000;

/** Where a control plane keeps its state, and how it reports progress and crashes. */
export interface ControlPlaneOptions {
  /** Holds the data, keys and logs. A later start in the same folder finds them again. */
  readonly dir: string;
  readonly progress?: Progress;
  /** @internal Another release of kube-apiserver than the usual one. */
  readonly kubeApiserver?: Program;
  /** @internal Turns on the storage version migrator, which Kubernetes 1.34 has behind feature gates. */
  readonly migratesStorage?: boolean;
  /** @internal Makes etcd faster, and open to every user of the machine. */
  readonly etcdWithoutTls?: boolean;
  /** Further flags of kube-apiserver, such as those that `webhooks setup` prints. */
  readonly kubeApiserverArgs?: readonly string[];
  /** Called when a process exits unexpectedly. By default that is a process warning. */
  readonly onCrash?: (error: Error) => void;
}

export interface KubectlOptions {
  readonly input?: string;
  /** The admin's, unless given. */
  readonly kubeconfig?: string;
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv;
}

/** etcd and kube-apiserver on loopback, with RBAC and the aggregator. */
export interface ControlPlane {
  /** A member of `system:masters`. */
  readonly admin: User;
  readonly users: Users;
  readonly authorities: Authorities;
  /** Requests to kube-apiserver. */
  readonly client: HttpsClient;
  /** The process: its log, and ways to stop and pause it. */
  readonly kubeApiserver: Daemon;
  readonly kubectlPath: string;
  /** Runs kubectl to its end. It does not throw on a non-zero exit code. */
  kubectl(args: readonly string[], options?: KubectlOptions): Promise<Outcome>;
  /** Like `kubectl`, but gives what was printed, with any warnings first, and throws on a failure. */
  kubectlOk(args: readonly string[], options?: KubectlOptions): Promise<string>;
  /** For commands that go on, such as `get --watch`. */
  spawnKubectl(args: readonly string[], options?: KubectlOptions): Child;
  /** Runs a server built on this library, and resolves once the aggregator serves its kinds. */
  startServer(options: AggregatedServerOptions): Promise<AggregatedServer>;
  /** Runs a controller as a user, and resolves once it is ready. */
  startController(options: ControllerOptions): Promise<Daemon>;
  /** Adds the namespace, garbage collector, resource quota and autoscaler controllers, if they are not running yet. */
  startControllerManager(): Promise<Daemon>;
  /** Ends every process that was started here. The folder stays. */
  stop(): Promise<void>;
}

/**
 * Starts etcd and kube-apiserver on loopback, after installing any program that is missing. Resolves when kube-
 * apiserver is ready.
 *
 * @example
 * ```ts
 * import { startControlPlane } from 'pizza-apiserver/testing';
 * import { scheme } from './apis/generated/index.js';
 *
 * const plane = await startControlPlane({ dir: '.control-plane' });
 * try {
 *   await plane.startServer({ name: 'lamps', scheme, command: ['node', 'dist/src/main.js'] });
 *   console.log(await plane.kubectlOk(['get', 'lamps']));
 * } finally {
 *   await plane.stop();
 * }
 * ```
 */
export async function startControlPlane(options: ControlPlaneOptions): Promise<ControlPlane> {
  const { dir, progress, onCrash = (error: Error) => process.emitWarning(error) } = options;
  const supervisor = new Supervisor(dir, onCrash);
  const { state, teardown } = supervisor;
  return teardown.ifFails(async () => {
    teardown.add(await state.lock());
    const etcdPath = await acquireProgram(programs.etcd, { progress });
    const apiserverPath = await acquireProgram(options.kubeApiserver ?? programs.kubeApiserver, { progress });
    const kubectlPath = await acquireProgram(programs.kubectl, { progress });

    progress?.('Starting etcd and kube-apiserver');
    const apiserver = await startKubeApiserver(
      supervisor,
      apiserverPath,
      await startEtcd(supervisor, etcdPath, options),
      options,
    );
    const { client, authorities } = apiserver;
    const users = new Users(state, apiserver);
    const admin = await users.admin();

    const running = new Set<Child>();
    teardown.add(() => Promise.all([...running].map((child) => child.stop('SIGKILL'))));
    const spawnKubectl = (
      args: readonly string[],
      { input, kubeconfig, env }: KubectlOptions = {},
      timeoutMs?: number,
    ) => {
      // The user's own cluster, cache and preferences stay out of it.
      const own = { KUBECONFIG: kubeconfig ?? admin.kubeconfig, KUBECACHEDIR: state.path('kubectl'), KUBERC: 'off' };
      const child = new Child([kubectlPath, ...args], { input, timeoutMs, env: { ...process.env, ...own, ...env } });
      const forget = () => running.delete(child);
      running.add(child);
      child.ended.then(forget, forget);
      return child;
    };

    let controllerManager: Promise<Daemon> | undefined;
    return {
      admin,
      users,
      authorities,
      client,
      kubeApiserver: apiserver.daemon,
      kubectlPath,
      kubectl: (args, options) => spawnKubectl(args, options, KUBECTL_TIMEOUT_MS).ended,
      async kubectlOk(args, options) {
        const { code, stdout, stderr } = await spawnKubectl(args, options, KUBECTL_TIMEOUT_MS).ended;
        if (code !== 0) throw new Error(`kubectl ${args.join(' ')} ended with ${String(code)}:\n${stderr}`);
        return (stderr + stdout).trimEnd();
      },
      spawnKubectl,
      startServer: (options) => startAggregatedServer(supervisor, { client, authorities, users, admin }, options),
      startController: (options) => startController(supervisor, options),
      async startControllerManager() {
        const daemon = await (controllerManager ??= acquireProgram(programs.kubeControllerManager, { progress }).then(
          (program) =>
            startControllerManager(
              supervisor,
              { program, kubeconfig: admin.kubeconfig, servingCa: authorities.serving },
              options,
            ),
        ));
        if (daemon.pid === undefined) await daemon.start();
        return daemon;
      },
      stop: () => teardown.run(),
    };
  });
}
