// What the chart must know of an API follows from its code. A thread of its own loads that code, since a module can be
// imported only once in each, and since what the code opens then ends with the thread.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { Worker } from 'node:worker_threads';
import { Option } from 'commander';
import type { Api } from '../codegen/model.js';
import { writeManifests } from '../machinery/codec/write-yaml.js';
import type { Manifest } from '../testing/control-plane/apply.js';
import { userRules } from './api-manifests.js';

/** Importing takes about a second. This ends the wait for a top-level `await` that never returns. */
const IMPORT_TIMEOUT_MS = 60_000;

const IN_THREAD = `
  const { parentPort, workerData: { library, project } } = require('node:worker_threads');
  const loading = import(library);
  parentPort.once('message', async (namespace) => {
    const [{ describeApi }, { api }] = [await loading, await import(project)];
    if (api === undefined) throw new Error('it must export its ApiDefinition as api');
    parentPort.postMessage(describeApi(api, namespace));
  });`;

export const valuesOption = (): Option =>
  new Option('--values <file>', "where to write the chart's value api").default('deployment/api.yaml');

export interface ChartValues {
  readonly text: string;
  /** The controllers' account and roles, in the namespace that was asked for. None if the API has no controllers. */
  readonly controllerRbac: readonly Manifest[];
}

/** Starts to load the library. Call the result once, when the project has been compiled. */
export function chartValuesReader(): (apis: readonly Api[], namespace?: string) => Promise<ChartValues> {
  const workerData = {
    library: new URL('describe-api.js', import.meta.url).href,
    project: pathToFileURL(resolve('dist/src/api.js')).href,
  };
  const worker = new Worker(IN_THREAD, { eval: true, workerData });
  const outcome = new Promise<{ values: object; rbac: Manifest[] } | Error>((resolve) => {
    worker.once('message', resolve);
    worker.once('error', (cause) => resolve(new Error(`cannot load src/api.ts: ${inspect(cause)}`)));
    worker.once('exit', () => resolve(new Error('src/api.ts did not finish loading')));
  });
  worker.unref();

  return async (apis, namespace) => {
    worker.postMessage(namespace);
    const patience = setTimeout(() => void worker.terminate(), IMPORT_TIMEOUT_MS);
    const described = await outcome;
    await worker.terminate();
    clearTimeout(patience);
    if (described instanceof Error) throw described;
    const api = { ...described.values, userRules: userRules(apis) };
    const text = `# Code generated from the API. DO NOT EDIT.\n${writeManifests([{ api }]).replace(/^---\n/, '')}`;
    return { text, controllerRbac: described.rbac };
  };
}
