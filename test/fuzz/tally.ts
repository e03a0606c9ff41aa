/** Of the whole process. Unlike the clock, it does not run on while a busy machine does other work. */
export function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

const COLUMNS = 5;
const [INPUTS, READ, CPU_MS, SLOWEST_MS, SLOWEST_INDEX] = Array(COLUMNS).keys();

/** What each target has run, in memory that two threads share. The last cell says which target is running. */
export class Tally {
  #names;
  #cells;

  constructor(names, memory = new SharedArrayBuffer(8 * (names.length * COLUMNS + 1))) {
    this.#names = names;
    this.#cells = new Float64Array(memory);
  }

  get memory() {
    return this.#cells.buffer;
  }

  get totalCpuMs() {
    return this.#names.reduce((sum, name) => sum + this.of(name).cpuMs, 0);
  }

  /** The input that was begun last. */
  get current() {
    const name = this.#names[this.#cells.at(-1)];
    return { name, index: this.of(name).inputs - 1 };
  }

  of(name) {
    const [inputs, read, cpuMs, slowestMs, slowestIndex] = this.#row(this.#names.indexOf(name));
    return { inputs, read, cpuMs, slowestMs, slowestIndex };
  }

  /** Gives the index of the target's next input. */
  begin(name) {
    this.#cells[this.#cells.length - 1] = this.#names.indexOf(name);
    return this.#row()[INPUTS]++;
  }

  end(wasRead, tookMs) {
    const row = this.#row();
    row[READ] += Number(wasRead);
    row[CPU_MS] += tookMs;
    if (tookMs > row[SLOWEST_MS]) [row[SLOWEST_MS], row[SLOWEST_INDEX]] = [tookMs, row[INPUTS] - 1];
  }

  #row(at = this.#cells.at(-1)) {
    return this.#cells.subarray(at * COLUMNS, (at + 1) * COLUMNS);
  }
}
