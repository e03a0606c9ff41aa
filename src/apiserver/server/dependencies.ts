import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { inTime } from '../../machinery/abort.js';
import { within } from '../../machinery/errors/within.js';
import { checkDnsLabel } from '../../machinery/validation/names.js';
import type { HealthCheck } from '../endpoints/health.js';
import type { Dependency, ServerContext } from '../registry/server-context.js';
import type { Closers } from './closers.js';

/** For the `start` of a dependency. The manifests' startup probes allow for several. */
const START_TIMEOUT_MS = 60_000;
/** For the `stop` of a dependency. One that hangs must not keep the others from stopping. */
const STOP_TIMEOUT_MS = 10_000;
/** For one `ready` of a dependency. */
const CHECK_TIMEOUT_MS = 5000;
/** As often as the manifests' probes ask. A probe gets the last answer, so a flood of them costs the dependency nothing. */
const CHECK_INTERVAL_MS = 2000;

/** The server's own checks, which a dependency's must not hide. */
const RESERVED_NAMES = [
  'ping',
  'client-ca',
  'informer-sync',
  'serving-certificate',
  'namespaces',
  'shutdown',
  'storage',
  'store-identity',
];

interface Setup extends Omit<ServerContext, 'use'> {
  /** Gives up the start. */
  readonly signal: AbortSignal;
  readonly closers: Closers;
}

/** Starts them in order. `closers` stops them in reverse. */
export async function startDependencies(
  dependencies: readonly Dependency[],
  { cluster, flag, log, signal: starting, closers }: Setup,
): Promise<{ context: ServerContext; readiness: HealthCheck[] }> {
  checkNames(dependencies);
  // By name, so that a test can put a stand-in in a dependency's place.
  const started = new Map<string, unknown>();
  function use<T>({ name }: Dependency<T>): T {
    if (!started.has(name))
      throw new Error(
        `"${name}" has not been started: list it in the definition's dependencies, before any that use it`,
      );
    // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- a name stands for one dependency
    return started.get(name) as T;
  }
  const context = { cluster, flag, use, log };
  const readiness: HealthCheck[] = [];

  for (const dependency of dependencies) {
    const { name } = dependency;
    const stopping = new AbortController();
    const { signal } = stopping;
    setMaxListeners(0, signal);
    closers.add({
      async close() {
        stopping.abort(new Error('the server is stopping'));
        if (!started.has(name)) return;
        const stop = inTime(STOP_TIMEOUT_MS, undefined, () => dependency.stop?.(started.get(name)));
        await stop.catch((err: unknown) => log.error({ err, dependency: name }, 'cannot stop a dependency'));
      },
    });
    const start = () => inTime(START_TIMEOUT_MS, starting, () => dependency.start({ ...context, signal }));
    started.set(name, await within(`cannot start "${name}"`, start));
    if (dependency.ready) readiness.push(await keepChecking(dependency, context, signal));
  }
  return { context, readiness };
}

function checkNames(dependencies: readonly Dependency[]): void {
  const taken = new Set(RESERVED_NAMES);
  for (const { name } of dependencies) {
    const [problem] = taken.has(name) ? ['the name is taken'] : checkDnsLabel(name);
    if (problem !== undefined) throw new Error(`a dependency cannot be named ${JSON.stringify(name)}: ${problem}`);
    taken.add(name);
  }
}

/** Resolves after the first check, whatever its outcome. */
async function keepChecking(
  dependency: Dependency,
  { use, log }: ServerContext,
  signal: AbortSignal,
): Promise<HealthCheck> {
  const { name, staysReady = false } = dependency;
  let isReady: boolean | undefined;
  async function check(): Promise<void> {
    try {
      const answer = await inTime(CHECK_TIMEOUT_MS, signal, (limit) => dependency.ready?.(use(dependency), limit));
      if (answer === false) throw new Error('its check gave false');
      if (isReady === false) log.info({ dependency: name }, 'a dependency is ready');
      isReady = true;
    } catch (err) {
      if (isReady !== false && !signal.aborted) log.warn({ err, dependency: name }, 'a dependency is not ready');
      isReady = false;
    }
  }
  async function repeat(): Promise<void> {
    while (!(isReady && staysReady)) await sleep(CHECK_INTERVAL_MS, undefined, { signal }).then(check);
  }
  await check();
  repeat().catch(() => undefined);
  return { name, passes: () => isReady === true };
}
