// What update-codegen and verify-codegen run, from the repository's root.
import { resolve } from 'node:path';
import { generateApi, generateMeta } from '../src/codegen/generate.js';
import { runGenerator } from '../src/codegen/run.js';

const runtime = resolve('src/apiserver/runtime.ts');
const client = resolve('src/client/index.ts');
const examples = ['customers', 'metrics', 'reports', 'tickets', 'workers'].map((name) => `src/examples/${name}/apis`);
const apis = ['src/restaurant/apis', ...examples, 'test/fixtures/apis', 'test/fixtures/garden/apis'];
const acceptsBreaking = process.argv.includes('--accept-breaking');
const targets = [
  () => generateMeta('src/machinery/meta'),
  ...apis.map((folder) => () => generateApi({ folder, runtime, client, acceptsBreaking })),
];

const mode = process.argv[2] === 'update' ? 'update' : 'verify';
if (!runGenerator({ mode, targets, print: console.error })) {
  if (mode === 'verify') console.error('Generated code is not up to date: run hack/update-codegen.');
  process.exitCode = 1;
}
