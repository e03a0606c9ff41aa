import { Counter, exponentialBuckets, Gauge, Histogram } from 'prom-client';
import type { LoopMetrics, LoopObserver } from '../../../client/controller/reconcile-loop.js';
import { processRegistry } from '../../metrics/process-metrics.js';

// prettier-ignore
const RECONCILE_BUCKETS = [
  0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.25, 1.5, 1.75, 2,
  2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 10, 15, 20, 25, 30, 40, 50, 60,
];
const QUEUE_BUCKETS = exponentialBuckets(1e-8, 10, 12);

/** The keys of one running loop, each with the time at which it got there, in seconds. */
interface Keys {
  readonly queued: Map<string, number>;
  readonly working: Map<string, number>;
}

const now = (): number => performance.now() / 1000;

/** The `controller` command's metrics. Names, labels and buckets are controller-runtime's, so that its dashboards work. */
export class ControllerMetrics implements LoopMetrics {
  readonly registry = processRegistry();
  readonly #loops = new Map<string, Keys>();

  readonly #reconciles = new Counter(
    this.#of('controller_runtime_reconcile_total', 'Reconciles.', 'controller', 'result'),
  );
  readonly #errors = new Counter(
    this.#of('controller_runtime_reconcile_errors_total', 'Reconciles that failed.', 'controller'),
  );
  readonly #reconcileTime = new Histogram({
    ...this.#of('controller_runtime_reconcile_time_seconds', 'How long a reconcile takes.', 'controller'),
    buckets: RECONCILE_BUCKETS,
  });
  readonly #maxWorkers = new Gauge(this.#of('controller_runtime_max_concurrent_reconciles', 'Workers.', 'controller'));
  readonly #activeWorkers = new Gauge(this.#of('controller_runtime_active_workers', 'Busy workers.', 'controller'));
  readonly #adds = new Counter(this.#ofQueue('adds_total', 'Keys that were queued.'));
  readonly #retries = new Counter(this.#ofQueue('retries_total', 'Keys that were put off until later.'));
  readonly #depth = new Gauge(this.#ofQueue('depth', 'Keys that wait for a worker.'));
  readonly #waitTime = new Histogram({
    ...this.#ofQueue('queue_duration_seconds', 'How long a key waits.'),
    buckets: QUEUE_BUCKETS,
  });
  readonly #workTime = new Histogram({
    ...this.#ofQueue('work_duration_seconds', "How long a key's work takes."),
    buckets: QUEUE_BUCKETS,
  });
  readonly #unfinished = new Gauge(this.#ofQueue('unfinished_work_seconds', 'The time of all the work in progress.'));
  readonly #longest = new Gauge(
    this.#ofQueue('longest_running_processor_seconds', 'The time of the oldest work in progress.'),
  );
  readonly #leads = new Gauge(
    this.#of('leader_election_master_status', '1 while this process holds the Lease.', 'name'),
  );

  setLeading(lease: string, isLeading: boolean): void {
    this.#leads.set({ name: lease }, Number(isLeading));
  }

  observe(controller: string, workers: number): LoopObserver {
    const keys: Keys = { queued: new Map(), working: new Map() };
    const queue = { name: controller, controller };
    this.#loops.set(controller, keys);
    this.#maxWorkers.set({ controller }, workers);
    // An alert on an increase would miss a series that first appears with it.
    for (const result of ['success', 'error', 'requeue', 'requeue_after'])
      this.#reconciles.inc({ controller, result }, 0);
    this.#errors.inc({ controller }, 0);
    for (const counter of [this.#adds, this.#retries]) counter.inc(queue, 0);

    return {
      added: (key) => {
        if (keys.queued.has(key)) return;
        keys.queued.set(key, now());
        this.#adds.inc(queue);
      },
      started: (key) => {
        this.#waitTime.observe(queue, takeAge(keys.queued, key));
        keys.working.set(key, now());
      },
      finished: (key, result) => {
        const seconds = takeAge(keys.working, key);
        this.#workTime.observe(queue, seconds);
        this.#reconcileTime.observe({ controller }, seconds);
        this.#reconciles.inc({ controller, result });
        if (result === 'error') this.#errors.inc({ controller });
        if (result !== 'success') this.#retries.inc(queue);
      },
      stopped() {
        keys.queued.clear();
        keys.working.clear();
      },
    };
  }

  /** The body of `/metrics`. */
  text(): Promise<string> {
    for (const [controller, { queued, working }] of this.#loops) {
      const queue = { name: controller, controller };
      const ages = Array.from(working.values(), (since) => now() - since);
      this.#activeWorkers.set({ controller }, working.size);
      this.#depth.set(queue, queued.size);
      this.#unfinished.set(
        queue,
        ages.reduce((sum, age) => sum + age, 0),
      );
      // The oldest was put in first.
      this.#longest.set(queue, ages[0] ?? 0);
    }
    return this.registry.metrics();
  }

  #of(name: string, help: string, ...labelNames: string[]) {
    return { name, help, labelNames, registers: [this.registry] };
  }

  #ofQueue(name: string, help: string) {
    return this.#of(`workqueue_${name}`, help, 'name', 'controller');
  }
}

function takeAge(times: Map<string, number>, key: string): number {
  const since = times.get(key) ?? now();
  times.delete(key);
  return now() - since;
}
