import { existsSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import type { AggregatedServerOptions } from './control-plane/aggregated-server.js';
import { startControlPlane, type ControlPlane } from './control-plane/control-plane.js';

/** The server to run, and what to show of it. */
export interface LocalClusterOptions extends AggregatedServerOptions {
  /** Holds the data and logs. By default `name`, in the user's state folder. */
  readonly dir?: string;
  /** A file or folder of objects, applied at the first start only. */
  readonly examples: string;
  /** The resource to list once all is running. */
  readonly show: string;
  /** Starts what else belongs to the API, such as its controller. */
  readonly alongside?: (plane: ControlPlane) => Promise<unknown>;
  /** Printed at the end. */
  readonly hint?: string;
}

const progress = (line: string): void => console.error(line);

/**
 * For `npm start`: runs a control plane with the server behind it, tells how to reach it, and waits for Ctrl-C.
 *
 * @example
 * ```ts
 * import { runLocalCluster } from 'pizza-apiserver/testing';
 *
 * const command = ['node', 'dist/src/main.js'];
 * await runLocalCluster({ name: 'lamps', command, examples: 'examples', show: 'lamps' });
 * ```
 */
export async function runLocalCluster(options: LocalClusterOptions): Promise<void> {
  const { name, dir = stateDirOf(name), examples, alongside, hint } = options;
  if (process.platform === 'win32') throw new Error('the local control plane needs Linux or macOS; use WSL');

  let end: (crash?: Error) => void = () => undefined;
  const ended = new Promise<Error | undefined>((resolve) => (end = resolve));
  const plane = await startControlPlane({ dir, progress, onCrash: end });
  try {
    progress(`Starting ${name}`);
    // Every group that the server has, even one that the scheme lacks.
    await plane.startServer({ ...options, scheme: undefined });
    await Promise.all([alongside?.(plane), applyOnce(plane, examples, dir)]);
    await show(plane, ['get', options.show]);

    // Until here a signal ends this process at once, and its children with it. `on`, as npm repeats the terminal's.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => end());
    printWayIn(plane, dir, hint);
    const crash = await ended;
    if (crash) throw crash;
    progress('\nStopping');
  } finally {
    await plane.stop();
  }
}

export function stateDirOf(name: string): string {
  const { XDG_STATE_HOME = '' } = process.env;
  return join(isAbsolute(XDG_STATE_HOME) ? XDG_STATE_HOME : join(homedir(), '.local/state'), name);
}

export function printWayIn(plane: ControlPlane, dir: string, hint?: string): void {
  console.log(`\nTo use kubectl in another terminal:\n\n  ${exportLine(plane)}\n`);
  if (hint) console.log(`${hint}\n`);
  console.log(`Data and logs are in ${dir}. Press Ctrl-C to stop.`);
}

/** A second time would undo what the user has done to them since. */
export async function applyOnce(plane: ControlPlane, examples: string, dir: string): Promise<void> {
  const marker = join(dir, 'examples-applied');
  if (existsSync(marker)) return;
  await show(plane, ['apply', '-f', examples]);
  writeFileSync(marker, '');
}

async function show(plane: ControlPlane, args: readonly string[]): Promise<void> {
  console.log(`\n$ kubectl ${args.join(' ')}\n${await plane.kubectlOk(args)}`);
}

/** It adds the kubectl in use to PATH, unless that is the one that the user's shell finds anyway. */
function exportLine({ admin, kubectlPath }: ControlPlane): string {
  const binDir = dirname(kubectlPath);
  const usersOwn = process.env.PATH?.split(delimiter).find((entry) => existsSync(join(entry, 'kubectl')));
  return `export KUBECONFIG=${quote(admin.kubeconfig)}${usersOwn === binDir ? '' : ` PATH=${quote(binDir)}:"$PATH"`}`;
}

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
