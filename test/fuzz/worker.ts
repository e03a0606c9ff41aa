// The thread that fuzzes. It keeps its counts in shared memory, where they outlive a hang or a crash.
import { setImmediate } from 'node:timers/promises';
import { inspect } from 'node:util';
import { parentPort, workerData } from 'node:worker_threads';
import { judge } from './oracle.js';
import { cpuMs, Tally } from './tally.js';
import { inputOf, TARGETS } from './targets.js';

/** Long enough for a target's code to stay hot. */
const SLICE_MS = 200;

const { seed, names, memory, budgetMs } = workerData;
const tally = new Tally(names, memory);
const share = (name) => tally.of(name).cpuMs / (TARGETS[name].weight ?? 1);

while (tally.totalCpuMs < budgetMs) {
  const name = names.reduce((a, b) => (share(b) < share(a) ? b : a));
  const sliceEndMs = tally.of(name).cpuMs + SLICE_MS;
  while (tally.of(name).cpuMs < sliceEndMs) {
    const [index, startMs] = [tally.begin(name), cpuMs()];
    const outcome = await judge(TARGETS[name], inputOf(seed, name, index)).catch((error) => {
      parentPort.postMessage({ name, index, problem: inspect(error, { maxStringLength: 300 }) });
    });
    tally.end(outcome === 'read', cpuMs() - startMs);
  }
  await setImmediate();
}
