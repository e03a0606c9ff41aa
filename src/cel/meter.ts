import { createContext, Script, type Context } from 'node:vm';
import { valueAt } from '../machinery/json.js';
import { CelError, CostLimitError, UnsupportedError } from './errors.js';

/** The cost of one expression, in Kubernetes' units and as in Kubernetes. */
const MAX_EXPRESSION_COST = 1_000_000;
/** How long the expressions that share a budget may run. Kubernetes' units count some long operations as 1. */
const MAX_RUNNING_MS = 5000;
/** The strings and lists that one expression may build by operations that Kubernetes' units do not count by size. */
const MAX_BUILT_BYTES = 128 * 1024 * 1024;

/** A step is about one operator, or one element of a list. */
const STEPS_PER_CLOCK_READING = 10_000;
const CHARACTERS_PER_STEP = 8;
const BYTES_PER_ELEMENT = 8;
/** Starting a watchdog costs as much as thousands of steps, so only long work gets one. */
const STEPS_WORTH_A_WATCHDOG = 20_000_000;

/** What Kubernetes charges for reading so many characters. */
export const traversalCost = (length: number): number => Math.ceil(length * 0.1);

export interface MeterOptions {
  readonly nowMs?: () => number;
  /** Multiplies the cost of one expression and the time of all. It is asked only near a limit, and then often. */
  readonly scale?: () => number;
}

/**
 * What a group of expressions has spent. Cost is counted as Kubernetes counts it, and never higher. Time and memory are
 * bounded as well, because expressions run on the server's one thread.
 */
export class Meter {
  readonly #nowMs: () => number;
  readonly #scale: () => number;
  #totalCost = 0;
  #cost = 0;
  #builtBytes = 0;
  #stepsToClock = STEPS_PER_CLOCK_READING;
  #runningMs = 0;
  #deadlineMs: number | undefined;

  constructor({ nowMs = () => performance.now(), scale = () => 1 }: MeterOptions = {}) {
    this.#nowMs = nowMs;
    this.#scale = scale;
  }

  /** The time that the expressions which have ended took. */
  get runningMs(): number {
    return this.#runningMs;
  }

  /** The cost of all the expressions that have ended, with a value or with an error that Kubernetes has too. */
  get totalCost(): number {
    return this.#totalCost;
  }

  /** Runs one expression. Another may run inside it, with a cost limit of its own. Time between calls is not counted. */
  measure<T>(work: () => T): T {
    const outerCost = this.#cost;
    const isOutermost = this.#deadlineMs === undefined;
    const leftMs = this.#leftMs();
    if (isOutermost && leftMs < 0) throw outOfTime();
    const deadlineMs = (this.#deadlineMs ??= this.#nowMs() + leftMs);
    this.#cost = 0;
    try {
      return work();
    } catch (error) {
      if (!(error instanceof CelError || error instanceof CostLimitError)) this.#cost = 0;
      throw error;
    } finally {
      this.#totalCost += this.#cost;
      this.#cost = outerCost;
      if (isOutermost) {
        this.#runningMs += leftMs - (deadlineMs - this.#nowMs());
        this.#deadlineMs = undefined;
        this.#builtBytes = 0;
      }
    }
  }

  charge(cost: number): void {
    this.#cost += cost;
    if (this.#cost > MAX_EXPRESSION_COST && this.#cost > MAX_EXPRESSION_COST * this.#scale())
      throw new CostLimitError();
    this.step();
  }

  /** Notes work, whatever it costs, so that the clock is read in time. */
  step(steps = 1): void {
    this.#stepsToClock -= steps;
    if (this.#stepsToClock > 0) return;
    this.#stepsToClock = STEPS_PER_CLOCK_READING;
    if (this.#untilDeadlineMs() < 0) throw outOfTime();
  }

  scan(characters: number): void {
    this.step(1 + Math.floor(characters / CHARACTERS_PER_STEP));
  }

  /** Call it before the text is built. */
  buildText(length: number): void {
    this.#builtBytes += length;
    if (this.#builtBytes > MAX_BUILT_BYTES) throw tooMuchData();
    this.scan(length);
  }

  buildList(size: number): void {
    this.buildText(size * BYTES_PER_ELEMENT);
  }

  /** For a list that shares its elements with others. It takes no memory until a function copies it. */
  allowList(size: number): void {
    if (size * BYTES_PER_ELEMENT > MAX_BUILT_BYTES) throw tooMuchData();
  }

  /** Runs code that cannot report its steps, and cuts it off at the deadline. */
  watch<T>(worstCaseSteps: number, work: () => T): T {
    this.step(worstCaseSteps);
    return worstCaseSteps < STEPS_WORTH_A_WATCHDOG ? work() : runWithin(this.#untilDeadlineMs(), work);
  }

  /** However great the scale, one expression gets no more time than usual. */
  #leftMs(): number {
    const scale = this.#runningMs > MAX_RUNNING_MS / 2 ? this.#scale() : 1;
    return Math.min(MAX_RUNNING_MS, MAX_RUNNING_MS * scale - this.#runningMs);
  }

  #untilDeadlineMs(): number {
    return this.#deadlineMs === undefined ? this.#leftMs() : this.#deadlineMs - this.#nowMs();
  }
}

const outOfTime = (): Error => new UnsupportedError(`evaluation took more than ${MAX_RUNNING_MS / 1000} s`);

const tooMuchData = (): Error => new UnsupportedError('the expression builds too much data');

let watchdog: { script: Script; context: Context } | undefined;

/** A script's time-out is Node's only way to interrupt synchronous code. */
function runWithin<T>(timeoutMs: number, work: () => T): T {
  const { script, context } = (watchdog ??= { script: new Script('work()'), context: createContext() });
  const results: { value: T }[] = [];
  context.work = () => results.push({ value: work() });
  try {
    script.runInContext(context, { timeout: Math.max(1, Math.ceil(timeoutMs)) });
  } catch (error) {
    if (valueAt(error, ['code']) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
  } finally {
    context.work = undefined;
  }
  if (!results[0]) throw outOfTime();
  return results[0].value;
}
