import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { messageOf } from '../machinery/errors/message-of.js';
import type { AggregatedServer } from '../testing/control-plane/aggregated-server.js';
import { apply } from '../testing/control-plane/apply.js';
import { startControlPlane, type ControlPlane } from '../testing/control-plane/control-plane.js';
import type { Daemon } from '../testing/control-plane/daemon.js';
import { applyOnce, printWayIn, stateDirOf } from '../testing/local-cluster.js';
import { chartValuesReader, valuesOption } from './chart-values.js';
import { foldersArgument, generate } from './generate.js';
import { library, readJsonObject } from './library.js';
import { nextSave } from './saves.js';

const PROGRAM = [
  process.execPath,
  `--import=${new URL('standby.js', import.meta.url).href}`,
  resolve('dist/src/main.js'),
];
const EXAMPLES = 'examples';

export const devCommand = (): Command =>
  new Command(`${library.name} dev`)
    .description('Runs the project behind a local control plane, and generates, compiles and restarts it on each save.')
    .addArgument(foldersArgument())
    .addOption(valuesOption())
    .action(dev);

interface Session {
  readonly folders: readonly string[];
  readonly values: string;
  /** Of the project's namespace here, and of its folder of data. */
  readonly name: string;
  readonly plane: ControlPlane;
  readonly server: AggregatedServer;
  controller?: Daemon;
}

async function dev(folders: readonly string[], { values }: { values: string }): Promise<void> {
  const name = String(readJsonObject('package.json').name)
    .replace(/^@/, '')
    .replace(/[^a-z0-9]+/g, '-');
  const ended = new AbortController();
  let isClusterUp = () => false;
  const plane = await startControlPlane({
    dir: stateDirOf(name),
    progress: console.error,
    onCrash(error) {
      console.error(`error: ${error.message}`);
      // A save cures a crash of the project's own programs.
      if (isClusterUp()) return;
      process.exitCode = 1;
      ended.abort();
    },
  });
  isClusterUp = () => plane.kubeApiserver.pid !== undefined;
  try {
    const server = await plane.startServer({ name, command: PROGRAM, logsToTerminal: true, startsLater: true });
    // Until here a signal ends this process at once, and its children with it. `on`, as npm repeats the terminal's.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => ended.abort());
    printWayIn(plane, stateDirOf(name));
    await Promise.race([once(ended.signal, 'abort'), followSaves({ folders, values, name, plane, server })]);
  } finally {
    await plane.stop();
  }
  // A restart may be under way. What it has started dies with this process.
  process.exit();
}

async function followSaves(session: Session): Promise<never> {
  const { folders, values, name, plane, server } = session;
  const { ProjectCompiler, writeIfChanged } = await import('./compile.js');
  const compiler = new ProjectCompiler();
  const standBy = () => {
    server.process.standBy();
    session.controller?.standBy();
    return chartValuesReader();
  };
  let readValues = standBy();
  for (;;) {
    const [saved, started] = [nextSave(() => compiler.inputs), performance.now()];
    const elapsed = () => `${((performance.now() - started) / 1000).toFixed(1)} s`;
    let isBuilt = false;
    try {
      const apis = await generate(folders, { isWhole: true });
      compiler.compile({ onlyServer: true });
      isBuilt = true;

      await session.controller?.stop();
      // A graceful stop takes a second to hand the aggregator's connection over. No acknowledged write is lost without it.
      await server.process.kill();
      // Both settle first, so that no start is still under way at the next save.
      const restarted = server.restart([], saved).then(() => console.log(`Serving the new build after ${elapsed()}`));
      const reading = readValues(apis, name);
      await Promise.allSettled([restarted, reading]);
      await restarted;
      const { controllerRbac: objects, text } = await reading;
      writeIfChanged(values, text);
      for (const object of objects) await apply(plane.client, object);
      if (objects.length > 0) await startController(session, saved);

      if (existsSync(EXAMPLES)) await applyOnce(plane, EXAMPLES, stateDirOf(name));
      console.log(`Ready after ${elapsed()}. Waiting for a save.`);
    } catch (error) {
      const old = !isBuilt && server.process.pid !== undefined ? 'The last good build is still running. ' : '';
      if (!saved.aborted) console.error(`error: ${messageOf(error)}\n${old}Waiting for a save.`);
    }
    if (isBuilt) readValues = standBy();
    if (!saved.aborted) await once(saved, 'abort');
  }
}

/** It has the permissions that the chart gives it, and no others. */
async function startController(session: Session, signal: AbortSignal): Promise<void> {
  const { name, plane, controller } = session;
  if (controller) return controller.start([], signal);
  session.controller = await plane.startController({
    name: `${name}-controller`,
    command: [...PROGRAM, 'controller', `--leader-elect-resource-namespace=${name}`],
    user: await plane.users.serviceAccount(name, 'controller'),
    logsToTerminal: true,
  });
}
