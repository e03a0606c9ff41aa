import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { inCheckout } from './checkout.js';
import { runScript } from './script.js';

/** The whole suite runs in these parts, each with a control plane of its own if it needs one. The longest come first. */
const PARTS = [
  ['test/e2e', '--ignore', 'test/e2e/{crd,deployment,package}/**'],
  ['test', '--ignore', 'test/{apiserver,node}/**', '--ignore', 'test/e2e/*', '--ignore', 'test/e2e/!(package)/**'],
  ['test/apiserver'],
  ['test/e2e/crd'],
  ['test/e2e/deployment'],
];
/** Three keep two cores busy, since each part also waits on timers and disks. */
const PARTS_AT_ONCE = 3;

/** These need a cluster, run npm or the compiler, try thousands of inputs, or move many megabytes. */
const SLOW = [
  'test/{e2e,faults,node,scaffold,testing}/**',
  'test/codegen/{run,awkward-api,from-crd,unions,scale}.test.ts',
  'test/doc-examples.test.ts',
  'test/**/{roundtrip,*.property}.test.ts',
  'test/apiserver/registry/{on-disk,expiry,size-limit,write-memory}.test.ts',
  'test/apiserver/storage/model.test.ts',
  'test/apiserver/storage/backends/level/{damage,level,rebuild}.test.ts',
  'test/apiserver/commands/store/{copy,large-objects,unfinished}.test.ts',
];

/** `--fast` runs the rest. */
const FAST_PARTS = [
  ['test/apiserver/{endpoints,registry,storage}/**/*.test.ts'],
  ['test/apiserver', '--ignore', 'test/apiserver/{endpoints,registry,storage}/**'],
  ['test', '--ignore', 'test/apiserver/**'],
].map((part) => [...part, ...SLOW.flatMap((pattern) => ['--ignore', pattern])]);

const fast = process.argv.includes('--fast');

// Mocha requires what it can and imports the rest, and c8 miscounts a file that was loaded in both ways.
const loading = process.env.NODE_V8_COVERAGE ? ['--node-option', 'no-experimental-require-module'] : [];

/** The report of one that is not `live` is held back, to be printed whole. */
async function mocha(args, { live }) {
  const strictness = process.env.CI ? ['--forbid-only', ...(fast ? [] : ['--forbid-pending'])] : [];
  const program = inCheckout('node_modules/mocha/bin/mocha.js');
  const child = spawn(process.execPath, [program, ...strictness, ...loading, ...args], {
    cwd: inCheckout(),
    env: {
      // The control plane's programs then spend less time on collecting garbage.
      GOGC: '300',
      ...process.env,
      // A test that needs another program, such as PostgreSQL, skips itself.
      TEST_FAST: fast ? 'true' : undefined,
    },
    stdio: live ? 'inherit' : ['ignore', 'pipe', 'pipe'],
  });
  const output = [];
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => output.push(chunk));
  const [code] = await once(child, 'close');
  return { passed: code === 0, report: Buffer.concat(output) };
}

await runScript(async () => {
  const args = process.argv.slice(2).filter((arg) => arg !== '--fast');
  const parts = fast ? FAST_PARTS : PARTS;
  const runs = args.some((arg) => /(^|\/)test(\/|$)/.test(arg)) ? [args] : parts.map((part) => [...part, ...args]);
  const [waiting, results] = [runs.entries(), []];
  async function work() {
    for (const [index, run] of waiting) results[index] = await mocha(run, { live: index === 0 });
  }
  await Promise.all(Array.from({ length: PARTS_AT_ONCE }, work));
  for (const { report } of results) process.stdout.write(report);
  process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
});
