import { Counter, type Registry } from 'prom-client';

// prom-client checks and hashes the labels of each observation, and a write makes a dozen. These are for the metrics of
// every request: the caller keeps a series, and only counts.

type Labels = Readonly<Record<string, string | number>>;

export interface Series {
  observe(seconds: number): void;
}

interface Sample {
  readonly metricName: string;
  readonly labels: Labels;
  readonly value: number;
}

/** Registers a histogram, and gives the function that starts one of its series. A series shows from then on. */
export function seriesHistogram(
  registry: Registry,
  { name, help, buckets }: { name: string; help: string; buckets: readonly number[] },
): (labels: Labels) => Series {
  const all: Buckets[] = [];
  const get = () => ({ name, help, type: 'histogram', values: all.flatMap((series) => series.samples(name)) });
  // A registry asks a metric only for `get`, but its types want one of its own classes.
  Object.assign(new Counter({ name, help, registers: [registry] }), { get });
  return (labels) => {
    const series = new Buckets(labels, buckets);
    all.push(series);
    return series;
  };
}

class Buckets implements Series {
  readonly #labels: Labels;
  readonly #buckets: { readonly bound: number; count: number }[];
  #sum = 0;

  constructor(labels: Labels, bounds: readonly number[]) {
    this.#labels = labels;
    this.#buckets = [...bounds, Infinity].map((bound) => ({ bound, count: 0 }));
  }

  observe(seconds: number): void {
    const bucket = this.#buckets.find(({ bound }) => seconds <= bound);
    if (bucket) bucket.count++;
    this.#sum += seconds;
  }

  samples(name: string): Sample[] {
    const labels = this.#labels;
    let total = 0;
    return [
      ...this.#buckets.map(({ bound, count }) => ({
        metricName: `${name}_bucket`,
        labels: { le: bound === Infinity ? '+Inf' : bound, ...labels },
        value: (total += count),
      })),
      { metricName: `${name}_sum`, labels, value: this.#sum },
      { metricName: `${name}_count`, labels, value: total },
    ];
  }
}

/** Makes what belongs to a key when that is first asked for. The keys must come from a bounded set. */
export function byKey<T>(): (key: string, make: () => T) => T {
  const known = new Map<string, T>();
  return (key, make) => {
    const value = known.get(key) ?? make();
    known.set(key, value);
    return value;
  };
}
