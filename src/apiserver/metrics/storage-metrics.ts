import { Counter, Gauge, Histogram, type Metric } from 'prom-client';
import type { Backend } from '../storage/backends/backend.js';
import type { BackendReader } from '../storage/backends/reader.js';

/** From a read of a warm page to the longest that a backend waits. */
const BUCKETS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];

export interface MeasuredBackend {
  readonly backend: Backend;
  /** For a registry, which is made after the store has opened. */
  readonly metrics: readonly Metric[];
}

/** Times each call to a backend, and counts those that fail. The backend must be a plain object. */
export function measured(backend: Backend): MeasuredBackend {
  const duration = new Histogram({
    name: 'apiserver_storage_operation_duration_seconds',
    help: 'How long calls to the storage backend took.',
    labelNames: ['operation'],
    buckets: BUCKETS,
    registers: [],
  });
  const errors = new Counter({
    name: 'apiserver_storage_operation_errors_total',
    help: 'Calls to the storage backend that failed.',
    labelNames: ['operation'],
    registers: [],
  });
  const freeBytes = new Gauge({
    name: 'apiserver_storage_free_bytes',
    help: "The room left on the store's disk.",
    labelNames: ['storage_cluster_id'],
    registers: [],
    collect() {
      const bytes = backend.freeBytes?.();
      if (bytes !== undefined) this.set({ storage_cluster_id: 'store-0' }, bytes);
    },
  });

  function timed<Args extends unknown[], Result>(operation: string, call: (...args: Args) => Promise<Result>) {
    const series = duration.labels(operation);
    // An alert on its increase would miss a series that first appears with the failure.
    errors.inc({ operation }, 0);
    return async (...args: Args): Promise<Result> => {
      const startedMs = performance.now();
      try {
        return await call(...args);
      } catch (error) {
        errors.inc({ operation });
        throw error;
      } finally {
        series.observe((performance.now() - startedMs) / 1000);
      }
    };
  }
  const timedReader = (reader: BackendReader): BackendReader => ({
    summary: () => reader.summary(),
    get: timed('get', reader.get.bind(reader)),
    scan: timed('scan', reader.scan.bind(reader)),
    index: timed('index', reader.index.bind(reader)),
    body: timed('body', reader.body.bind(reader)),
  });

  return {
    backend: {
      ...backend,
      reader: backend.reader && timedReader(backend.reader),
      append: timed('commit', backend.append.bind(backend)),
      read: timed('log', backend.read.bind(backend)),
      compact: timed('compact', backend.compact.bind(backend)),
    },
    metrics: [duration, errors, freeBytes],
  };
}
