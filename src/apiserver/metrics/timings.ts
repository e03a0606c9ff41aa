interface Definition {
  readonly name: string;
  readonly help: string;
  /** Their upper bounds in seconds, rising. */
  readonly buckets: readonly number[];
}

export type Observe = (seconds: number) => void;

const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

/**
 * A Prometheus histogram whose series are looked up once and then kept. prom-client checks and hashes the labels at
 * every observation, and a write makes a dozen.
 */
export class Timings {
  readonly #definition: Definition;
  /** By their labels as text. `counts` has one more than the buckets, for what is above them all. */
  readonly #series = new Map<string, { readonly counts: number[]; sum: number }>();

  constructor(definition: Definition) {
    this.#definition = definition;
  }

  /** The series is shown from its first observation on. */
  series(labels: Readonly<Record<string, string>>): Observe {
    const { buckets } = this.#definition;
    const key = Object.entries(labels)
      .map(([name, value]) => `${name}=${quoted(value)}`)
      .join();
    const series = this.#series.get(key) ?? { counts: [...buckets, Infinity].map(() => 0), sum: 0 };
    this.#series.set(key, series);
    return (seconds) => {
      let bucket = 0;
      while (seconds > (buckets[bucket] ?? Infinity)) bucket++;
      series.counts[bucket] = (series.counts[bucket] ?? 0) + 1;
      series.sum += seconds;
    };
  }

  /** In Prometheus' text format. */
  text(): string {
    const { name, help, buckets } = this.#definition;
    let text = `# HELP ${name} ${help}\n# TYPE ${name} histogram\n`;
    for (const [labels, { counts, sum }] of this.#series) {
      if (counts.every((count) => count === 0)) continue;
      let total = 0;
      for (const [bucket, count] of counts.entries()) {
        total += count;
        text += `${name}_bucket{le="${buckets[bucket] ?? '+Inf'}",${labels}} ${total}\n`;
      }
      text += `${name}_sum{${labels}} ${sum}\n${name}_count{${labels}} ${total}\n`;
    }
    return text;
  }
}
