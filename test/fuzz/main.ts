// `npm run fuzz:parsers`. The fuzzing is in another thread, so that this one can stop a parser that never returns.
import { randomInt } from 'node:crypto';
import { Worker } from 'node:worker_threads';
import { judge } from './oracle.js';
import { cpuMs, Tally } from './tally.js';
import { describeInput, inputOf, TARGETS } from './targets.js';

/** Twice what CEL allows the rules of one object. */
const HANG_CPU_MS = 10_000;
/** For an input that waits for something that never comes. */
const HANG_CLOCK_MS = 120_000;
/** The stack is that of Node's main thread, where a server runs. */
const resourceLimits = { stackSizeMb: 1.2, maxOldGenerationSizeMb: 1024 };

/** A thread does not inherit the loader of TypeScript. */
const WORKER = `import('tsx/esm/api').then(({ register }) => {
  register();
  return import(${JSON.stringify(new URL('worker.ts', import.meta.url))});
})`;

const seed = process.env.FUZZ_SEED || String(randomInt(2 ** 31));
const minutes = Number(process.env.FUZZ_MINUTES || 60);
const [only, replayed] = (process.env.FUZZ_ONLY ?? '').split('/');
const names = only ? only.split(',') : Object.keys(TARGETS);

const tally = new Tally(names);
const failures = new Map();

/** Failures of one target with the same words are shown once. */
function report({ name, index, problem }) {
  const kind = `${name}: ${problem.split('\n')[0].replace(/\d+/g, 'N').slice(0, 100)}`;
  failures.set(kind, (failures.get(kind) ?? 0) + 1);
  if (failures.get(kind) === 1) console.log(`\nFAILED ${name}: ${problem}\n${describeInput(seed, name, index)}`);
}

/** Resolves to what stopped the thread early, if anything did. */
function runWorker() {
  const workerData = { seed, names, memory: tally.memory, budgetMs: minutes * 60_000 };
  const worker = new Worker(WORKER, { eval: true, execArgv: [], workerData, resourceLimits });
  let [problem, seen] = [];
  const watchdog = setInterval(() => {
    const current = JSON.stringify(tally.current);
    if (current !== seen?.current) seen = { current, cpuMs: cpuMs(), clockMs: performance.now() };
    if (cpuMs() - seen.cpuMs < HANG_CPU_MS && performance.now() - seen.clockMs < HANG_CLOCK_MS) return;
    problem = 'it hangs';
    void worker.terminate();
  }, 500);
  worker.on('message', report).on('error', (error) => (problem = `it crashed: ${error.stack}`));
  return new Promise((resolve) => worker.on('exit', () => resolve(problem))).finally(() => clearInterval(watchdog));
}

function summarize() {
  const rows = names.map((name) => {
    const { inputs, read, cpuMs, slowestMs, slowestIndex } = tally.of(name);
    const times = { 'CPU s': Math.round(cpuMs / 1000), 'slowest ms': Math.round(slowestMs) };
    return [name, { inputs, read, ...times, 'slowest input': slowestIndex }];
  });
  console.table(Object.fromEntries(rows));
  for (const [kind, count] of failures) console.log(`${count} × ${kind}`);
  const inputs = rows.reduce((sum, [, row]) => sum + row.inputs, 0);
  const cpuMinutes = (tally.totalCpuMs / 60_000).toFixed(1);
  console.log(`FUZZ_SEED=${seed}: ${inputs} inputs in ${cpuMinutes} minutes of CPU, ${failures.size} kinds of failure`);
  process.exit(failures.size > 0 ? 1 : 0);
}

if (!(minutes > 0) || !names.every((name) => Object.hasOwn(TARGETS, name)) || !/^\d+$/.test(replayed ?? '0')) {
  console.error(
    'usage: [FUZZ_SEED=N] [FUZZ_MINUTES=N] [FUZZ_ONLY=TARGET[,TARGET...]|TARGET/INPUT] npm run fuzz:parsers',
  );
  console.error(`The targets are ${Object.keys(TARGETS).join(', ')}.`);
  process.exitCode = 1;
} else if (replayed !== undefined) {
  console.log(describeInput(seed, only, replayed, Infinity));
  console.log(`It was ${await judge(TARGETS[only], inputOf(seed, only, replayed))}.`);
} else {
  console.log(`Fuzzing with FUZZ_SEED=${seed} for ${minutes} minutes of CPU`);
  process.on('SIGINT', summarize).on('SIGTERM', summarize);
  for (let problem; (problem = await runWorker()) !== undefined;) {
    if (tally.current.index < 0) throw new Error(`the fuzzer did not start: ${problem}`);
    report({ ...tally.current, problem });
    tally.end(false, HANG_CPU_MS);
  }
  summarize();
}
