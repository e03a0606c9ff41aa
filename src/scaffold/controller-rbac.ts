// The controllers' permissions follow from their code. A thread of its own loads that code, since a module can be
// imported only once in each, and since what the code opens then ends with the thread.
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { writeManifests } from '../machinery/codec/write-yaml.js';
import type { Manifest } from '../testing/control-plane/apply.js';
import { MANIFEST_MARK, namespaceOf } from './api-manifests.js';

/** Importing takes about a second. This ends the wait for a top-level `await` that never returns. */
const IMPORT_TIMEOUT_MS = 60_000;

const IN_THREAD = `
  const { parentPort, workerData: { library, project, namespace } } = require('node:worker_threads');
  Promise.all([import(library), import(project)]).then(([{ controllerRbac }, { api }]) => {
    if (api === undefined) throw new Error('src/api.ts must export its ApiDefinition as api');
    parentPort.postMessage(controllerRbac(api, { namespace }));
  });`;

export interface ControllerRbac {
  /** None if the API has no controllers. */
  readonly objects: readonly Manifest[];
  readonly path: string;
  readonly text: string;
}

/** For the project as it was last compiled. */
export async function readControllerRbac(manifests: string): Promise<ControllerRbac> {
  const workerData = {
    library: new URL('../apiserver/index.js', import.meta.url).href,
    project: pathToFileURL(resolve('dist/src/api.js')).href,
    namespace: namespaceOf(manifests),
  };
  const worker = new Worker(IN_THREAD, { eval: true, workerData });
  const patience = setTimeout(() => void worker.terminate(), IMPORT_TIMEOUT_MS);
  try {
    const objects = await new Promise<Manifest[]>((resolve, reject) => {
      worker.once('message', resolve);
      worker.once('error', (cause) => reject(new Error(`cannot load src/api.ts: ${cause.stack ?? cause.message}`)));
      worker.once('exit', () => reject(new Error('src/api.ts did not finish loading')));
    });
    const text = `${MANIFEST_MARK.replace('API types', 'controllers')}\n${writeManifests(objects)}`;
    return { objects, path: join(manifests, 'controller-rbac.yaml'), text };
  } finally {
    clearTimeout(patience);
    await worker.terminate();
  }
}
