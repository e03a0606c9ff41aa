// The controllers' permissions follow from their code. A thread of its own loads that code, since a module can be
// imported only once in each, and since what the code opens then ends with the thread.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { Worker } from 'node:worker_threads';
import { writeManifests } from '../machinery/codec/write-yaml.js';
import type { Manifest } from '../testing/control-plane/apply.js';
import { MANIFEST_MARK, namespaceOf } from './api-manifests.js';

/** Importing takes about a second. This ends the wait for a top-level `await` that never returns. */
const IMPORT_TIMEOUT_MS = 60_000;

const IN_THREAD = `
  const { parentPort, workerData: { library, project } } = require('node:worker_threads');
  const loading = import(library);
  parentPort.once('message', async (namespace) => {
    const [{ controllerRbac }, { api }] = [await loading, await import(project)];
    if (api === undefined) throw new Error('it must export its ApiDefinition as api');
    parentPort.postMessage(controllerRbac(api, { namespace }));
  });`;

export interface ControllerRbac {
  /** None if the API has no controllers. */
  readonly objects: readonly Manifest[];
  readonly path: string;
  readonly text: string;
}

/** Starts to load the library. Call the result once, when the project has been compiled. */
export function controllerRbacReader(): (manifests: string) => Promise<ControllerRbac> {
  const workerData = {
    library: new URL('../apiserver/index.js', import.meta.url).href,
    project: pathToFileURL(resolve('dist/src/api.js')).href,
  };
  const worker = new Worker(IN_THREAD, { eval: true, workerData });
  const outcome = new Promise<Manifest[] | Error>((resolve) => {
    worker.once('message', resolve);
    worker.once('error', (cause) => resolve(new Error(`cannot load src/api.ts: ${inspect(cause)}`)));
    worker.once('exit', () => resolve(new Error('src/api.ts did not finish loading')));
  });
  worker.unref();

  return async (manifests) => {
    worker.postMessage(namespaceOf(manifests));
    const patience = setTimeout(() => void worker.terminate(), IMPORT_TIMEOUT_MS);
    const objects = await outcome;
    await worker.terminate();
    clearTimeout(patience);
    if (objects instanceof Error) throw objects;
    const text = `${MANIFEST_MARK.replace('API types', 'controllers')}\n${writeManifests(objects)}`;
    return { objects, path: join(manifests, 'controller-rbac.yaml'), text };
  };
}
