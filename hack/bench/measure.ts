import { cpuMs } from './processes.js';

export const BUSY = { inFlight: 64, seconds: 2 };
/** Node takes some thousands of requests to compile a verb's code. Until then it needs up to twice the CPU. */
export const WARM = { warmUps: 5 };

export const roundsOr = (usual: number): number => Number(process.env.BENCH_ROUNDS || usual);

export interface Measured {
  readonly name: string;
  /** The servers whose CPU is counted apart. */
  pids(): readonly (number | undefined)[];
}

export type Round = Record<'rate' | 'p50' | 'p99' | 'cpu' | 'serverCpu' | 'loadCpu', number>;
export type Summary = Round & { readonly rates: readonly number[] };

export const percentile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.min(Math.floor(values.length * share), values.length - 1)] ?? NaN;

/**
 * Keeps `inFlight` workers busy. `step(worker)` makes one request, and throws if its reply is wrong. Each worker makes
 * at least one, and the time runs until the last has ended.
 */
export async function measure(
  target: Measured,
  { inFlight, seconds }: { inFlight: number; seconds: number },
  step: (worker: number) => Promise<unknown>,
): Promise<Round> {
  const latencies: number[] = [];
  const [before, startMs] = [cpuMs(target.pids()), performance.now()];
  const work = async (_: unknown, worker: number) => {
    let nowMs = performance.now();
    do {
      await step(worker);
      latencies.push(-nowMs + (nowMs = performance.now()));
    } while (nowMs - startMs < seconds * 1000);
  };
  await Promise.all(Array.from({ length: inFlight }, work));
  const [elapsedMs, after] = [performance.now() - startMs, cpuMs(target.pids())];
  const each = (part: keyof typeof before) => (after[part] - before[part]) / latencies.length;
  return {
    rate: (latencies.length * 1000) / elapsedMs,
    p50: percentile(latencies, 0.5),
    p99: percentile(latencies, 0.99),
    cpu: each('all'),
    serverCpu: each('server'),
    loadCpu: each('load'),
  };
}

/** Each figure's median over the rounds, and the rate of every round. */
function summarize(rounds: readonly Round[]): Summary {
  const all = (figure: keyof Round) => rounds.map((round) => round[figure]);
  const median = (figure: keyof Round) => percentile(all(figure), 0.5);
  const cpu = { cpu: median('cpu'), serverCpu: median('serverCpu'), loadCpu: median('loadCpu') };
  return { rate: median('rate'), p50: median('p50'), p99: median('p99'), ...cpu, rates: all('rate') };
}

/** Measures the targets in turn, and starts each round with the next. `BENCH_ROUNDS=1` is a quick try of the code. */
export async function inRounds<Target, Result>(
  targets: readonly Target[],
  measureOne: (target: Target) => Promise<Result>,
  { rounds = roundsOr(9), warmUps = 1 } = {},
): Promise<Map<Target, Result[]>> {
  const isTrial = roundsOr(NaN) === 1;
  const results = new Map(targets.map((target) => [target, new Array<Result>()]));
  for (let round = 0; round < (isTrial ? 0 : warmUps); round++) for (const target of targets) await measureOne(target);
  for (let round = 0; round < (isTrial ? Math.min(rounds, 1) : rounds); round++) {
    const first = round % targets.length;
    for (const target of [...targets.slice(first), ...targets.slice(0, first)])
      results.get(target)?.push(await measureOne(target));
  }
  return results;
}

/** As `inRounds`, but gives a summary for each target, by its name. */
export async function alternate<Target extends Measured>(
  targets: readonly Target[],
  measureOne: (target: Target) => Promise<Round>,
  options: { rounds?: number; warmUps?: number } = {},
): Promise<Record<string, Summary>> {
  const results = await inRounds(targets, measureOne, options);
  return Object.fromEntries(Array.from(results, ([{ name }, rounds]) => [name, summarize(rounds)]));
}

export function resultOf(results: Readonly<Record<string, Summary>>, name: string): Summary {
  const result = results[name];
  if (!result) throw new Error(`${name} was not measured`);
  return result;
}

export type Ratio = Readonly<Record<'median' | 'lowest' | 'highest', number>>;

/** The ratio of two targets' medians, and the extremes of their ratios within one round. */
export function ratioOf(ours: readonly number[], theirs: readonly number[]): Ratio {
  const each = ours.map((value, round) => value / (theirs[round] ?? NaN));
  const median = percentile(ours, 0.5) / percentile(theirs, 0.5);
  return { median, lowest: Math.min(...each), highest: Math.max(...each) };
}

/** Calls `step` with each number below `count`. */
export async function forEachUpTo(count: number, step: (index: number) => Promise<unknown>, inFlight = 64) {
  let next = 0;
  const work = async () => {
    while (next < count) await step(next++);
  };
  await Promise.all(Array.from({ length: inFlight }, work));
}

/** Counts a text in a stream of chunks, also where it spans two. */
export function counterOf(text: string) {
  const needle = Buffer.from(text);
  let tail = '';
  const counter = {
    count: 0,
    add(chunk: Buffer) {
      const seam = tail + chunk.toString('latin1', 0, needle.length - 1);
      if (seam.includes(text)) counter.count++;
      for (let at = chunk.indexOf(needle); at !== -1; at = chunk.indexOf(needle, at + 1)) counter.count++;
      tail = (tail + chunk.toString('latin1', Math.max(chunk.length - needle.length, 0))).slice(1 - needle.length);
    },
  };
  return counter;
}
