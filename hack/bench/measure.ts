import { cpuMs } from './processes.js';

const ROUNDS = Number(process.env.BENCH_ROUNDS || 9);

export const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.min(Math.floor(values.length * share), values.length - 1)];

/**
 * Keeps `inFlight` workers busy. `step(worker)` makes one request, and throws if its reply is wrong. Each worker makes
 * at least one, and the time runs until the last has ended.
 */
export async function measure(target, { inFlight, seconds }, step) {
  const latencies = [];
  const [before, startMs] = [cpuMs(target.pids()), performance.now()];
  const work = async (_, worker) => {
    let nowMs = performance.now();
    do {
      await step(worker);
      latencies.push(-nowMs + (nowMs = performance.now()));
    } while (nowMs - startMs < seconds * 1000);
  };
  await Promise.all(Array.from({ length: inFlight }, work));
  const [elapsedMs, after] = [performance.now() - startMs, cpuMs(target.pids())];
  const each = (part) => (after[part] - before[part]) / latencies.length;
  return {
    rate: (latencies.length * 1000) / elapsedMs,
    p50: percentile(latencies, 0.5),
    p99: percentile(latencies, 0.99),
    cpu: each('all'),
    serverCpu: each('server'),
    loadCpu: each('load'),
  };
}

/** Each figure's median over the rounds, and the spread: how far apart the rates were, as a share of their median. */
function summarize(rounds) {
  const all = (figure) => rounds.map((round) => round[figure]);
  const medians = Object.fromEntries(Object.keys(rounds[0]).map((figure) => [figure, percentile(all(figure), 0.5)]));
  return { ...medians, spread: (Math.max(...all('rate')) - Math.min(...all('rate'))) / medians.rate };
}

/** Measures the targets in turn, and starts each round with the next. Gives a summary for each, by its name. */
export async function alternate(targets, measureOne, { rounds = ROUNDS, warmUps = 1 } = {}) {
  const results = new Map(targets.map((target) => [target, []]));
  for (let round = 0; round < warmUps; round++) for (const target of targets) await measureOne(target);
  for (let round = 0; round < rounds; round++) {
    for (const index of targets.keys()) {
      const target = targets[(index + round) % targets.length];
      results.get(target).push(await measureOne(target));
    }
  }
  return Object.fromEntries(Array.from(results, ([{ name }, each]) => [name, summarize(each)]));
}

/** Calls `step` with each number below `count`, 64 at a time. */
export async function forEachUpTo(count, step) {
  let next = 0;
  const work = async () => {
    while (next < count) await step(next++);
  };
  await Promise.all(Array.from({ length: 64 }, work));
}

/** Counts a text in a stream of chunks, also where it spans two. */
export function counterOf(text) {
  const needle = Buffer.from(text);
  let tail = '';
  const counter = {
    count: 0,
    add(chunk) {
      const seam = tail + chunk.toString('latin1', 0, needle.length - 1);
      if (seam.includes(text)) counter.count++;
      for (let at = chunk.indexOf(needle); at !== -1; at = chunk.indexOf(needle, at + 1)) counter.count++;
      tail = (tail + chunk.toString('latin1', Math.max(chunk.length - needle.length, 0))).slice(1 - needle.length);
    },
  };
  return counter;
}
